"""Council: members answer alone, rank each other's answers, and a chair writes up."""

from moot.core.events import RunStarted
from moot.core.verdict import Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.protocols.counting import count
from moot.protocols.opening import answer_alone
from moot.protocols.ranking import rank
from moot.protocols.write_up import write_up


def stages(start: RunStarted) -> list[Stage]:
    members = start.panel.members
    ranking = [Stage("rank", members, reads=len(members) - 1)] if len(members) > 1 else []
    closing = Stage("write_up", [start.panel.chair], reads=len(members))
    return [Stage("answer", members), *ranking, closing]


@planned(stages)
async def council(chamber: Chamber) -> Verdict:
    """Members answer alone, rank each other's answers blind, and a chair writes up."""
    with chamber.within_budget():
        await answer_alone(chamber)
        await rank(chamber)
    return await write_up(chamber, await count(chamber))
