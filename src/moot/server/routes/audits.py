"""Audits of discussions that were held elsewhere."""

from fastapi import APIRouter

from moot.api.audit import Audit
from moot.server.errors import problems
from moot.server.requests import AuditRequest
from moot.server.routes.shared import Serving

router = APIRouter(tags=["audits"])


@router.post("/v1/audits", responses=problems(429))
async def audit_transcripts(body: AuditRequest, service: Serving) -> list[Audit]:
    """Who repeated, conceded, dissented or was ignored. Nothing is stored."""
    return await service.audit("transcript", body.transcript.encode(), body.question)
