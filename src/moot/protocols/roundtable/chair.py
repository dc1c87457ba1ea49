"""The findings that take judgment. The chair proposes them, and code checks their citations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from moot.core.answers import bare
from moot.core.panel import Member
from moot.core.room import Discussion, Finding, Topic
from moot.core.schemas import INTEGER, STRING, array, object_schema, one_of
from moot.core.text import shorten, terms
from moot.core.transcript import Entry
from moot.engine.asking import Ask
from moot.engine.forms import Field, Form
from moot.protocols import fields
from moot.protocols.prompting import PROMPTS
from moot.protocols.roundtable.findings import MOST_ITEMS
from moot.protocols.roundtable.table import Table
from moot.protocols.write_up import first_writer

_CONCERNS = "concerns"
_TOPICS = (*get_args(Topic), _CONCERNS)
_STATEMENTS_READ = 64
_LONGEST_STATEMENT = 600


@dataclass(frozen=True)
class Proposal:
    text: str
    findings: Sequence[tuple[str, Finding]] = ()


async def sum_up(table: Table, discussion: Discussion, round: int = 0) -> Discussion:
    """A small chair is not asked: it can't cite, so code's findings stand alone."""
    chamber = table.chamber
    if chamber.is_small(chamber.panel.chair):
        return discussion
    shown = _sample(table.transcript.entries)
    hide = chamber.hide_models
    variables = {
        "outcome": discussion.summary,
        "said": [(e, shorten(hide(e.statement.text), _LONGEST_STATEMENT)) for e in shown.values()],
    }
    schema = {"topic": one_of(_TOPICS), "text": STRING, "turns": array(INTEGER)}
    listed = Field(
        "findings",
        array(object_schema(schema)),
        f"each with a `topic` ({', '.join(_TOPICS)}), one sentence of `text`, and the `turns` "
        "that show it.",
        lambda value: _checked(value, shown),
    )
    form = Form([fields.text("your summary."), listed], Proposal)

    def task(writer: Member) -> Ask[Proposal]:
        return Ask(writer, PROMPTS["sum_up"], form, variables)

    if not (written := await first_writer(chamber, task, round)):
        return discussion
    return _merged(discussion, *written)


def _sample(entries: Sequence[Entry]) -> dict[int, Entry]:
    """By turn. Of a long talk: its start, its end, and an even spread of what lies between."""
    third = _STATEMENTS_READ // 3
    if len(entries) > _STATEMENTS_READ:
        middle = entries[third:-third]
        spread = [middle[step * len(middle) // third] for step in range(third)]
        entries = [*entries[:third], *spread, *entries[-third:]]
    return {entry.turn: entry for entry in entries}


def _checked(value: object, shown: Mapping[int, Entry]) -> list[tuple[str, Finding]]:
    """An item stands only if it cites turns that it was shown, and shares words with them."""
    kept = []
    for item in value if isinstance(value, list) else ():
        try:
            topic = bare(item["topic"]).replace(" ", "_")
            finding = Finding(text=item["text"], turns=item["turns"], by="chair")
            cited = " ".join(shown[turn].statement.text for turn in finding.turns)
        except (KeyError, TypeError, ValueError):
            continue
        names = terms(" ".join(entry.speaker for entry in shown.values()))
        if topic in _TOPICS and terms(finding.text) & terms(cited) - names:
            kept.append((topic, finding))
    return kept


def _merged(discussion: Discussion, proposal: Proposal, writer: str) -> Discussion:
    def on(topic: str) -> list[Finding]:
        return [finding for about, finding in proposal.findings if about == topic]

    room = {topic: (*on(topic)[:MOST_ITEMS], *own) for topic, own in discussion.room.items()}
    personas = []
    for persona in discussion.personas:
        # A concern is a persona's only as far as their own turns show it.
        theirs = [
            finding.model_copy(update={"turns": turns})
            for finding in on(_CONCERNS)
            if (turns := tuple(turn for turn in finding.turns if turn in persona.turns))
        ]
        concerns = (*theirs[:MOST_ITEMS], *persona.concerns)
        personas.append(persona.model_copy(update={"concerns": concerns}))
    return discussion.model_copy(
        update={
            "summary": f"{discussion.summary}\n\n{proposal.text}",
            "written_by": writer,
            "room": room,
            "personas": tuple(personas),
        }
    )
