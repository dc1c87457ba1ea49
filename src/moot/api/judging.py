"""The judge for work outside a run, such as an audit."""

from moot.api.desk import Desk
from moot.api.options import Options, arrange
from moot.core.calls import Completion, ModelError, Request
from moot.core.panel import JUDGE
from moot.core.settings import Settings
from moot.engine.budget import Budget, OutOfBudget, worst_case
from moot.engine.seats import check_budget, take_seat
from moot.judges import OFFLINE_JUDGES, Judge, OnNotice
from moot.judges.model import ModelJudge


async def judge_for(
    desk: Desk, options: Options, on_notice: OnNotice
) -> tuple[Judge | str, Settings]:
    """A chat model is held to --local-only, --budget and --max-calls, as in a run."""
    panel, settings = arrange(options, desk.config)
    if panel.judge in OFFLINE_JUDGES:
        return panel.judge, settings
    seat = await take_seat(panel.judge_member, settings, desk.models)
    check_budget({JUDGE: seat}, settings)
    model, budget = desk.models.get(seat), Budget(settings, ())
    await model.prepare()

    async def call(_turn: int, request: Request) -> Completion:
        held = worst_case(request, seat.price)
        try:
            budget.hold("judge", [held])
        except OutOfBudget:
            raise ModelError("credit", "The budget left no room for the judge's calls.") from None
        completion = await model.complete(request)
        budget.settle(held, held if completion.cost is None else completion.cost)
        return completion

    judge = ModelJudge(panel.judge, call, small=seat.small, settings=settings, on_notice=on_notice)
    return judge, settings
