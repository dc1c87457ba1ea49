"""What a comparison shows, in plain sentences."""

from collections.abc import Sequence

from moot.core.evaluations import Method
from moot.core.intervals import Interval


def conclusions(methods: Sequence[Method], best_single: str, max_error: float | None) -> list[str]:
    best = next(m for m in methods if m.kind == "single" and m.name == best_single)
    panels = [method for method in methods if method.kind != "single"]
    found = [_buy(best, panels)]
    for method in panels:
        if method.kind != "vote":
            found.append(f"The {method.name} {_versus(method.against_vote, 'the plain vote')}")
        found.append(f"The {method.name} {_versus(method.against_best_single, best.name)}")
    adaptive = next(method for method in panels if method.kind == "adaptive")
    return [*found, _decided(adaptive, max_error)]


def _buy(best: Method, panels: Sequence[Method]) -> str:
    named = f"the best single model, {best.name}"
    if winners := [method for method in panels if (method.against_best_single.low or 0) > 0]:
        cheapest = min(winners, key=lambda method: (method.cost or 0, method.calls))
        return (
            f"The panel is worth it if accuracy is what counts: the {cheapest.name} beats {named}, "
            f"by more than noise, for {_times(cheapest, best)}."
        )
    # A dear model can cost more than the cheap ones that an adaptive vote gets by with.
    level = [m for m in panels if (m.against_best_single.high or 0) >= 0]
    if best.cost and (cheaper := [m for m in level if m.cost is not None and m.cost < best.cost]):
        return (
            f"The {cheaper[0].name} is the better buy: it is within noise of {named}, "
            f"for {_times(cheaper[0], best)}."
        )
    told = f"On these questions, {named}, is the better buy: no panel beats it by more than noise."
    most = max(method.against_best_single.high or 0 for method in panels)
    return f"{told} A gain of up to {most * 100:.1f} points is not ruled out." if most > 0 else told


def _times(method: Method, best: Method) -> str:
    if method.cost is not None and best.cost:
        ratio, of = method.cost / best.cost, "cost"
    else:
        ratio, of = method.calls / best.calls, "calls"
    return f"{ratio:{',.0f' if ratio >= 10 else '.2g'}} times the {of}"


def _versus(difference: Interval, other: str) -> str:
    low, high, points = difference.low or 0, difference.high or 0, abs(difference.value) * 100
    side = "ahead of" if difference.value > 0 else "behind"
    place = f"{points:.1f} points {side}" if difference.value else "level with"
    noise = "within noise" if low <= 0 <= high else "more than noise"
    return f"is {place} {other}, which is {noise} ({low * 100:+.1f} to {high * 100:+.1f})."


def _decided(adaptive: Method, max_error: float | None) -> str:
    error = adaptive.decided_error
    if not error:
        return "The adaptive vote would leave every question to a person."
    told = (
        f"The adaptive vote would decide {adaptive.decided:.1%} of the questions without a person, "
        f"and {error.value:.1%} of those wrongly ({error.low:.1%} to {error.high:.1%})."
    )
    if max_error is None:
        return told
    if error.value <= max_error:
        return f"{told} That is within the bound of {max_error:g}."
    cause = "within noise" if (error.low or 0) <= max_error else "by more than noise"
    return f"{told} That is over the bound of {max_error:g}, {cause}."
