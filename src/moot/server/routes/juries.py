"""Juries, studies, and questions to a persona. Each starts a run like any other."""

from fastapi import APIRouter, Response

from moot.core.verdict import Verdict
from moot.server.errors import problems
from moot.server.requests import InterviewRequest, JuryRequest
from moot.server.routes.shared import IdempotencyKey, Serving, located

router = APIRouter(prefix="/v1", tags=["juries"])


@router.post("/juries", status_code=202, responses=problems(429))
async def start_jury(
    body: JuryRequest, service: Serving, response: Response, idempotency_key: IdempotencyKey = None
) -> Verdict:
    """Try a case before one jury or, with `juries` or a comparison, before many."""
    return located(await service.start(body, key=idempotency_key), response)


@router.post("/interviews", status_code=202, responses=problems(404, 429))
async def start_interview(
    body: InterviewRequest,
    service: Serving,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Verdict:
    """Question one persona or juror of a finished run."""
    return located(await service.start(body, key=idempotency_key), response)
