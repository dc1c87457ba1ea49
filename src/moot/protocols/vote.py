"""Vote: the cheapest protocol, and the one that the others have to beat."""

from moot.core.events import RunStarted
from moot.core.verdict import Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.protocols import council
from moot.protocols.counting import count
from moot.protocols.opening import answer_alone
from moot.protocols.ranking import rank
from moot.protocols.write_up import write_up_by_code


def stages(start: RunStarted) -> list[Stage]:
    kept = ("answer", "rank") if start.question.kind == "open" else ("answer",)
    return [stage for stage in council.stages(start) if stage.name in kept]


@planned(stages)
async def vote(chamber: Chamber) -> Verdict:
    """Members answer alone and code counts the answers. No discussion, and no chair."""
    with chamber.within_budget(write_up=False):
        await answer_alone(chamber)
        if chamber.question.kind == "open":
            # Free text can't be counted, so the members vote on each other's answers.
            await rank(chamber)
    return write_up_by_code(chamber, await count(chamber))
