"""What a run would take: its calls, their likely cost, and who would get the text."""

from fastapi import APIRouter

from moot.engine.plan import Plan
from moot.server.errors import problems
from moot.server.requests import JuryRequest, RunRequest
from moot.server.routes.shared import Serving

router = APIRouter(prefix="/v1/plans", tags=["plans"])


@router.post("/run", responses=problems(404))
async def plan_run(body: RunRequest, service: Serving) -> Plan:
    """The calls and their likely cost. Nothing is started."""
    return await service.plan(body)


@router.post("/jury")
async def plan_jury(body: JuryRequest, service: Serving) -> Plan:
    """The calls and their likely cost. Nothing is started."""
    return await service.plan(body)
