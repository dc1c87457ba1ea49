"""A debate's claims on a grid of rounds and members, with an arrow for each reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap
from unicodedata import east_asian_width

from moot.core.findings import Quote
from moot.core.reading import Reading
from moot.core.statement import Claim, Statement
from moot.core.text import shorten
from moot.reports.html.flow import Said
from moot.reports.html.stances import Step

WIDTH, HEAD, LINE, PADDING = 300, 36, 17, 9
_GUTTER, _GAP = 40, 56
_LINES, _LINE_CHARACTERS, _TITLE_CHARACTERS = 3, 38, 26
_LANES, _LANE = 4, 7
_MOST_ARROWS = 6


@dataclass(frozen=True)
class Node:
    claim: Claim
    quote: Quote | None
    lines: list[str]
    x: int
    y: int

    @property
    def height(self) -> int:
        return 2 * PADDING + LINE * (len(self.lines) + bool(self.quote or self.claim.evidence))


@dataclass(frozen=True)
class Arrow:
    path: str
    claim: int
    concedes: bool


@dataclass(frozen=True)
class Card:
    statement: Statement
    title: str
    step: str
    x: int
    y: int
    height: int
    nodes: list[Node]
    arrows: list[Arrow]
    """Its concessions and its latest replies: more would be a tangle."""
    replies: str
    """All of them in words, since several speakers' arrows share the gaps."""


@dataclass(frozen=True)
class ArgumentMap:
    cards: list[Card]
    width: int
    height: int


def map_arguments(
    steps: Sequence[Step], members: Sequence[str], readings: Mapping[int, Reading]
) -> ArgumentMap | None:
    cards: list[Card] = []
    placed: dict[int, Node] = {}
    top = 2
    for step in (step for step in steps if step.stage == "debate"):
        row = []
        for column, name in enumerate(members):
            if said := step.said.get(name):
                statement, x = said.statement, _GUTTER + column * (WIDTH + _GUTTER)
                answered, conceded = _replies(statement, readings.get(statement.turn))
                drawn = [claim for claim in (*conceded, *answered[::-1]) if claim in placed]
                arrows = [
                    Arrow(_path(x, top, placed[claim], column), claim, claim in conceded)
                    for claim in drawn[:_MOST_ARROWS]
                ]
                replies = _in_words(answered, conceded)
                head = HEAD + (LINE if replies else 0)
                nodes = _nodes(said, x, top + head)
                title = " · ".join(filter(None, (name, statement.position)))
                title = shorten(title, _fitting(title, _TITLE_CHARACTERS))
                height = head + sum(node.height for node in nodes)
                row.append(
                    Card(statement, title, step.title, x, top, height, nodes, arrows, replies)
                )
        placed |= {node.claim.id: node for card in row for node in card.nodes}
        top += max((card.height for card in row), default=0) + _GAP
        cards += row
    width = len(members) * (WIDTH + _GUTTER) + 2
    return ArgumentMap(cards, width, top - _GAP + 2) if placed else None


def _nodes(said: Said, x: int, y: int) -> list[Node]:
    quotes = {remark.quote.claim: remark.quote for remark in said.remarks if remark.quote}
    nodes = []
    for claim in said.statement.claims:
        width = _fitting(claim.text, _LINE_CHARACTERS)
        lines = wrap(claim.text, width, max_lines=_LINES, placeholder="…")
        nodes.append(Node(claim, quotes.get(claim.id), lines, x, y))
        y += nodes[-1].height
    return nodes


def _in_words(answered: Sequence[int], conceded: Sequence[int]) -> str:
    def listed(claims: Sequence[int]) -> str:
        return (
            f"{len(claims)} claims" if len(claims) > _MOST_ARROWS else ", ".join(map(str, claims))
        )

    told = [
        f"{verb} {listed(claims)}"
        for verb, claims in (("concedes", conceded), ("answers", answered))
        if claims
    ]
    return shorten("; ".join(told).capitalize(), _LINE_CHARACTERS)


def _fitting(text: str, characters: int) -> int:
    """SVG does not wrap text, and some scripts are twice as wide."""
    wide = not text.isascii() and any(east_asian_width(each) == "W" for each in text)
    return characters // 2 if wide else characters


def _replies(statement: Statement, reading: Reading | None) -> tuple[list[int], list[int]]:
    """The claims that it answers, and those that it concedes. The judge overrules the speaker."""
    judged = reading.answered_claims if reading else None
    conceded = {each.claim for each in (reading and reading.concessions) or () if each.claim}
    answered = statement.replies_to if judged is None else judged
    return sorted(set(answered) - conceded), sorted(conceded)


def _path(x: int, y: int, to: Node, column: int) -> str:
    """Along the gaps between cards, in a lane for each speaker, so that it crosses no text."""
    lane = _LANE * (column % _LANES)
    return f"M{x + WIDTH // 2} {y}V{y - 16 - lane}H{to.x - 14 - lane}V{to.y + 17}H{to.x - 1}"
