"""What a Delphi member is told of the others: positions and reasons, and no names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from moot.core.panel import Member
from moot.core.statement import Claim
from moot.core.text import STOP_WORDS, conclusion, key_sentences, sentences, shorten, words
from moot.core.voting import Estimate, count_votes, estimate
from moot.engine.chamber import Chamber

_THEMES = 5
_SMALL_MODEL_CLAIMS = 2
_LONGEST_CLAIM = 600


@dataclass(frozen=True)
class Peer:
    label: str
    position: str | None
    conclusion: str
    claims: Sequence[Claim]
    objection: str | None
    own_themes: Sequence[str]


@dataclass(frozen=True)
class Digest:
    peers: Sequence[Peer]
    votes: dict[str, int]
    estimate: Estimate | None
    shared_themes: Sequence[str]

    @property
    def claims(self) -> list[tuple[str | None, Claim]]:
        return [(peer.position, claim) for peer in self.peers for claim in peer.claims]


def digest_for(chamber: Chamber, reader: Member, round: int) -> Digest:
    scrub, asked = chamber.scrub, set(words(chamber.question.text))
    others = chamber.anonymous(reader, "digest", round)
    texts = {label: scrub(statement.text) for label, statement in others.items()}
    themes = {label: _themes(text, asked) for label, text in texts.items()}
    own = _themes(scrub(chamber.latest[reader.name].text), asked)
    raised_by = Counter(theme for found in (own, *themes.values()) for theme in found)
    uses = sum(themes.values(), own)

    def peer(label: str) -> Peer:
        statement = others[label]
        claims = statement.claims
        if chamber.is_small(reader):
            kept = key_sentences("\n".join(claim.text for claim in claims), _SMALL_MODEL_CLAIMS)
            claims = tuple(c for c in claims if c.text in kept) or claims[:_SMALL_MODEL_CLAIMS]
        return Peer(
            label=label,
            position=statement.position,
            conclusion=shorten(
                scrub(statement.conditions or conclusion(statement.text)), _LONGEST_CLAIM
            ),
            claims=[Claim(id=c.id, text=shorten(scrub(c.text), _LONGEST_CLAIM)) for c in claims],
            objection=statement.objection and scrub(statement.objection),
            own_themes=_top([t for t in themes[label] if raised_by[t] == 1], uses),
        )

    positions = [statement.position for statement in others.values() if statement.position]
    numeric = chamber.question.kind == "number"
    return Digest(
        peers=[peer(label) for label in others],
        votes={} if numeric else count_votes(positions),
        estimate=estimate([float(position) for position in positions]) if numeric else None,
        shared_themes=_top([theme for theme, n in raised_by.items() if n > 1], uses),
    )


def _themes(text: str, asked: set[str]) -> Counter[str]:
    """Words and pairs of words that the question did not supply."""
    found: Counter[str] = Counter()
    for sentence in sentences(text.replace("a panel member", "")):
        kept = [w if len(w) > 3 and w not in STOP_WORDS else "" for w in words(sentence)]
        found.update(word for word in kept if word and word not in asked)
        found.update(f"{a} {b}" for a, b in pairwise(kept) if a and b and not {a, b} <= asked)
    return found


def _top(themes: Sequence[str], uses: Counter[str]) -> list[str]:
    """The most used, with a phrase before a word, and no word twice."""
    chosen: list[str] = []
    for theme in sorted(themes, key=lambda t: (-uses[t] * len(t.split()), t)):
        if len(chosen) < _THEMES and not set(theme.split()) & set(" ".join(chosen).split()):
            chosen.append(theme)
    return chosen
