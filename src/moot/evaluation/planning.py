"""What an evaluation would call and cost."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from moot.engine.plan import Plan, PlannedSeat


def plan_for_rows(
    plans: Sequence[Plan], rows: int, notices: Sequence[str], cap: int | None = None
) -> Plan:
    """`plans` are for one row, and each is carried out for every row."""
    seats: defaultdict[tuple[str, str], list[PlannedSeat]] = defaultdict(list)
    for seat in (seat for plan in plans for seat in plan.seats):
        seats[seat.member, seat.model].append(seat)
    calls = rows * sum(plan.calls for plan in plans)
    notices = [*notices, *(notice for plan in plans for notice in plan.notices)]
    if cap and cap < calls:
        notices.append(f"The cap of {cap:,} calls may leave rows out.")

    def total(costs: Iterable[float | None]) -> float | None:
        listed = list(costs)
        return None if None in listed else rows * sum(cost or 0 for cost in listed)

    return Plan(
        protocol="evaluation",
        calls=calls,
        fewest_calls=rows * sum(plan.fewest_calls for plan in plans),
        likely_cost=total(plan.likely_cost for plan in plans),
        stages=tuple(
            stage.model_copy(update={"calls": rows * stage.calls})
            for plan in plans
            for stage in plan.stages
        ),
        seats=tuple(
            alike[0].model_copy(
                update={
                    "calls": rows * sum(seat.calls for seat in alike),
                    "likely_cost": total(seat.likely_cost for seat in alike),
                }
            )
            for alike in seats.values()
        ),
        notices=tuple(dict.fromkeys(notices)),
    )
