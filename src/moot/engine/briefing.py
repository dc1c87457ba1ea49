"""The start of every prompt: the question, what came before it, and its documents."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from moot.core.documents import Passage
from moot.core.events import PassagesSelected
from moot.core.history import of_type
from moot.core.personas import IN_CHARACTER
from moot.core.question import Exchange, Question
from moot.core.text import shorten
from moot.engine.minutes import Minutes
from moot.engine.seats import Seat
from moot.engine.templates import Template

BRIEF = Template.load(Path(__file__).with_name("prompts") / "brief.j2")


def brief(question: Question, seat: Seat, passages: Iterable[Passage]) -> str:
    return seat.template(BRIEF).render(
        question=question,
        passages=passages,
        history=_recent(question.history, seat.document_characters),
        small=seat.small,
        in_character=seat.settings.protocol in IN_CHARACTER,
    )


async def select_passages(question: Question, seat: Seat, minutes: Minutes) -> tuple[Passage, ...]:
    """What fits this seat's prompt. The choice is journalled, and made once for each size."""
    if not question.documents:
        return ()
    room = seat.document_characters
    for earlier in of_type(PassagesSelected, minutes.journal.events):
        if earlier.characters == room:
            return earlier.passages
    from moot.judges import retrieval

    queries = [question.text, *question.options, *(later.text for later in question.then)]
    chosen = await asyncio.to_thread(retrieval.select_passages, question.documents, queries, room)
    if chosen.notice:
        minutes.notify(chosen.notice)
    minutes.journal.append(PassagesSelected(characters=room, passages=chosen.passages))
    return chosen.passages


def _recent(history: tuple[Exchange, ...], room: int) -> list[Exchange]:
    """The latest exchanges that fit, and always some of the last."""
    kept: list[Exchange] = []
    for exchange in reversed(history):
        if kept and len(exchange.question) + len(exchange.answer) > room:
            break
        question = shorten(exchange.question, max(room // 2, room - len(exchange.answer)))
        answer = shorten(exchange.answer, room - len(question))
        kept.insert(0, Exchange(question=question, answer=answer))
        room -= len(question) + len(answer)
    return kept
