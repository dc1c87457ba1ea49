"""What a run would do, for a person to approve."""

from collections import Counter

from moot.engine.plan import Plan
from moot.reports.blocks import Block, Heading, Paragraph, Table, section
from moot.reports.wording import counted, dollars, stage_title


def plan_sentence(plan: Plan) -> str:
    calls = counted(plan.calls, "call")
    if plan.fewest_calls < plan.calls:
        calls = f"{plan.fewest_calls:,} to {calls}"
    return f"{calls}, likely cost {dollars(plan.likely_cost)}."


def _between(fewest: int, most: int) -> str:
    return str(most) if fewest == most else f"{fewest or 'up'} to {most}"


def plan_blocks(plan: Plan) -> list[Block]:
    fewest: Counter[str] = Counter()
    most: Counter[str] = Counter()
    for stage in plan.stages:
        fewest[stage.name] += stage.calls * stage.certain
        most[stage.name] += stage.calls
    stages = [[stage_title(name), _between(fewest[name], calls)] for name, calls in most.items()]
    seats = [
        [seat.member, seat.model, seat.destination, str(seat.calls), dollars(seat.likely_cost)]
        for seat in plan.seats
    ]
    away = dict.fromkeys(seat.destination for seat in plan.seats if not seat.on_this_machine)
    return [
        Heading(f"Dry run: {plan.protocol}", 1),
        Paragraph(plan_sentence(plan), "good"),
        Paragraph(
            f"The text would go to: {', '.join(away)}."
            if away
            else "The text stays on this machine."
        ),
        Table(["Stage", "Calls"], stages),
        Table(["Member", "Model", "Text goes to", "Calls", "Likely cost"], seats),
        Paragraph("Repairs of bad replies, and a model's hidden reasoning, add to this.", "quiet"),
        *section("Notes", plan.notices),
    ]
