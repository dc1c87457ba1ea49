"""Auto: asks only as many members as it takes, and deliberates only if the vote stays close."""

from dataclasses import replace

from moot.core.events import RunStarted
from moot.core.question import CONDITIONAL, NEUTRAL
from moot.core.verdict import Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.protocols import delphi
from moot.protocols.counting import count, rule_of, unasked
from moot.protocols.opening import answer_alone
from moot.protocols.ranking import rank
from moot.protocols.write_up import write_up, write_up_by_code


def stages(start: RunStarted) -> list[Stage]:
    opening, *later = delphi.stages(start)
    if start.question.kind == "open":
        return [opening, *(replace(stage, certain=stage.name != "reflect") for stage in later)]
    names = rule_of(start).next_members({})
    first = [member for member in opening.members if member.name in names]
    rest = [member for member in opening.members if member.name not in names]
    return [
        Stage("answer", first),
        *([Stage("answer", rest, certain=False)] if rest else []),
        *(replace(stage, certain=False) for stage in later if stage.name != "rank"),
    ]


@planned(stages)
async def auto(chamber: Chamber) -> Verdict:
    """A vote that stops early; Delphi if it stays close; and a person if that fails too."""
    if chamber.question.kind == "open":
        return await _in_free_text(chamber)
    rule = rule_of(chamber.start)
    with chamber.within_budget(write_up=False):
        while names := rule.next_members(_votes(chamber)):
            await answer_alone(chamber, names)
    verdict = await count(chamber)
    if chamber.out_of_budget or not _is_close(chamber, verdict):
        spared = verdict.unasked and not chamber.out_of_budget
        detail = f"The vote was settled without asking {', '.join(verdict.unasked)}."
        return write_up_by_code(chamber, await count(chamber, detail) if spared else verdict)
    detail = ""
    with chamber.within_budget():
        if rest := unasked(chamber):
            await answer_alone(chamber, rest)
        detail = await delphi.deliberate(chamber)
    detail = f"The vote stayed close, so the panel deliberated. {detail}".strip()
    return await write_up(chamber, await count(chamber, "" if chamber.out_of_budget else detail))


async def _in_free_text(chamber: Chamber) -> Verdict:
    """Such answers can't be counted as they come, so all are heard, and then ranked."""
    detail = ""
    with chamber.within_budget():
        await answer_alone(chamber)
        if not await delphi.all_agree(chamber):
            detail = await delphi.deliberate(chamber)
        await rank(chamber)
    return await write_up(chamber, await count(chamber, detail))


def _votes(chamber: Chamber) -> dict[str, str | None]:
    """Those asked so far. A stance that can't win outright settles nothing."""
    idle = (NEUTRAL, CONDITIONAL) if chamber.question.kind == "motion" else ()
    return {failure.member: None for failure in chamber.failures} | {
        name: None if said.position in idle else said.position
        for name, said in chamber.latest.items()
    }


def _is_close(chamber: Chamber, verdict: Verdict) -> bool:
    """A clear vote that only falls short of the error bound goes straight to a person."""
    causes = {escalation.cause for escalation in verdict.escalations}
    unsure = "confidence" in causes and (verdict.confidence or 0) < chamber.settings.min_confidence
    return ("split" in causes or unsure) and len(verdict.final_vote) > 1
