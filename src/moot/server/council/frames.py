"""A run as the frames of llm-council's stream."""

from collections.abc import AsyncIterator, Iterator

from moot.core.events import Event, Passing, StageStarted
from moot.core.history import verdict_of
from moot.server.council.stages import Stages
from moot.server.replies import has_answer, why_no_answer

Frame = dict[str, object]
_STAGES = {"answer": "stage1", "reflect": "stage1_5", "rank": "stage2", "write_up": "stage3"}


async def frames_of(
    happening: AsyncIterator[Event | Passing], title: str | None
) -> AsyncIterator[Frame]:
    """Every stage starts and completes once, in order, even one that the run had no need of."""
    events: list[Event] = []
    current = "stage1"
    yield {"type": "stage1_start"}
    async for event in happening:
        if not isinstance(event, Passing):
            events.append(event)
        if isinstance(event, StageStarted) and _STAGES.get(event.stage, current) > current:
            for frame in _advance(Stages(events), current, _STAGES[event.stage]):
                yield frame
            current = _STAGES[event.stage]
    verdict, stages = verdict_of(events), Stages(events)
    if not has_answer(verdict):
        yield {"type": "error", "message": why_no_answer(verdict)}
        return
    for frame in _advance(stages, current, "stage3"):
        yield frame
    yield {"type": "stage3_complete", "data": stages.synthesis(verdict)}
    if title:
        yield {"type": "title_complete", "data": {"title": title}}
    yield {"type": "complete"}


def _advance(stages: Stages, current: str, goal: str) -> Iterator[Frame]:
    order = [name for name in _STAGES.values() if name != "stage1_5" or stages.is_delphi]
    for place in range(order.index(current), order.index(goal)):
        yield {"type": f"{order[place]}_complete", **_results(stages, order[place])}
        yield {"type": f"{order[place + 1]}_start"}


def _results(stages: Stages, name: str) -> Frame:
    if name == "stage1":
        return {"data": stages.answers()}
    if name == "stage2":
        return {"data": stages.reviews(), "metadata": stages.metadata()}
    reflections = stages.reflections()
    objected = any(each.has_material_disagreement for each in reflections)
    return {"data": reflections, "metadata": {"needs_human_review": objected}}
