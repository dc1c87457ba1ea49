"""What a persona has in mind of the talk. Its size is bounded, however long the talk runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from moot.core.statement import Claim
from moot.core.text import shorten, terms
from moot.core.transcript import Entry
from moot.protocols.roundtable.table import Table, cut_to_words

_LONGEST_POINT = 180
_OWN_WORDS = 45
_RECALLED_SHARE = 12


@dataclass(frozen=True)
class Remark:
    speaker: str
    position: str | None
    text: str


@dataclass(frozen=True)
class Note:
    """One numbered point, which a speaker can cite."""

    id: int
    speaker: str
    text: str


@dataclass(frozen=True)
class Memory:
    notes: Sequence[Note]
    own: Remark | None
    """The reader's last statement, unless it is among the latest."""
    latest: list[Remark]


def lead_point(entry: Entry) -> Claim | None:
    """The newest and fullest thing that a statement says."""
    novelty = {point.claim: point.novelty for point in entry.reading.points or ()}
    return max(
        entry.points,
        key=lambda claim: (round(novelty.get(claim.id, 1), 1), len(terms(claim.text))),
        default=None,
    )


def remark(table: Table, entry: Entry) -> Remark:
    position = None if table.foreperson else entry.reading.stance
    return Remark(entry.speaker, position, table.chamber.hide_models(entry.statement.text))


def notes(table: Table, claims: Iterable[Claim]) -> list[Note]:
    hide, source = table.chamber.hide_models, table.transcript.source
    return [
        Note(claim.id, source(claim.id).speaker, shorten(hide(claim.text), _LONGEST_POINT))
        for claim in claims
    ]


def memory_of(table: Table, reader: str) -> Memory:
    transcript, settings = table.transcript, table.chamber.settings
    latest = transcript.entries[
        len(transcript) - min(len(table.turns), settings.statements_shown) :
    ]
    own = transcript.latest[reader]
    return Memory(
        notes(table, _ledger(table, settings.table_points)),
        None if own in latest else _in_brief(table, own),
        [remark(table, entry) for entry in latest],
    )


def standings_of(table: Table, reader: str) -> Memory:
    """For a ballot: the last point that each of the others made."""
    last = {e.speaker: lead for e in table.transcript.entries if (lead := _fresh_point(e))}
    others = sorted((last[name] for name in last if name != reader), key=lambda claim: claim.id)
    return Memory(notes(table, others), _in_brief(table, table.transcript.latest[reader]), [])


def _in_brief(table: Table, entry: Entry) -> Remark:
    whole = remark(table, entry)
    return replace(whole, text=cut_to_words(whole.text, _OWN_WORDS))


def _fresh_point(entry: Entry) -> Claim | None:
    return None if entry.reading.repeats else lead_point(entry)


def _ledger(table: Table, room: int) -> list[Claim]:
    """The first points always, then those that the last speaker touched on, then the latest.

    A few places go round all the others, so that no point is out of reach for good.
    """
    entries = table.transcript.entries
    leads = [lead for entry in entries if (lead := _fresh_point(entry))]
    others = [p.claim for entry in entries for p in entry.reading.new_points]
    few = room // _RECALLED_SHARE
    last = entries[-1]
    related = [c for c in table.transcript.claims_like(last.statement.text) if c not in last.points]
    said = terms(last.statement.text)
    related.sort(key=lambda claim: -len(terms(claim.text) & said))
    start = len(table.turns) * few
    in_turn = [others[(start + step) % len(others)] for step in range(few if others else 0)]
    wanted = [claim.id for claim in (*leads[: 2 * room // 3], *related[:few])]
    wanted += [*in_turn, *(claim.id for claim in reversed(leads))]
    return [table.transcript.claims[claim] for claim in sorted(list(dict.fromkeys(wanted))[:room])]
