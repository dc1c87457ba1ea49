"""Counting: votes, rankings and estimates."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, permutations

from moot.core.base import Record, Text


class Ballot(Record):
    """One member's view of the others' answers, each named by its author."""

    member: Text
    text: Text = ""
    ranking: tuple[Text, ...] = ()
    unacceptable: tuple[Text, ...] = ()
    objection: Text | None = None
    labels: dict[str, Text]
    """The label under which this member saw each author's answer."""


class Place(Record):
    """Where one member's answer stands. Tied answers share a place."""

    member: Text
    place: int
    tied: bool
    mean_rank: float | None
    ballots: int
    accepted_by: tuple[Text, ...]


class Estimate(Record):
    median: float
    lower_quartile: float
    upper_quartile: float
    lowest: float
    highest: float
    count: int


def count_votes(positions: Iterable[str | None]) -> dict[str, int]:
    """Seats for each position, most first, in an order that owes nothing to the seats'."""
    votes = Counter(position for position in positions if position is not None)
    return dict(sorted(votes.items(), key=lambda vote: (-vote[1], vote[0])))


def holds(share: float, members: Iterable[str], weights: Mapping[str, float]) -> bool:
    """Whether these members make up the share of all seats, lost ones included."""
    return sum(weights[member] for member in members) >= share * sum(weights.values()) - 1e-9


def schulze(
    candidates: Sequence[str], rankings: Iterable[tuple[Sequence[str], float]]
) -> list[list[str]]:
    """Candidates in tiers, best first, from weighted rankings.

    A ranking says nothing about a candidate that it leaves out, such as the voter's own answer.
    """
    prefer: dict[tuple[str, str], float] = defaultdict(float)
    for ranking, weight in rankings:
        for pair in combinations(ranking, 2):
            prefer[pair] += weight
    # Rounding keeps the order of float additions from breaking a tie.
    votes = {pair: round(prefer[pair[0], pair[1]], 9) for pair in permutations(candidates, 2)}
    path = {(a, b): n if n > votes[b, a] else 0 for (a, b), n in votes.items()}
    for via in candidates:
        for a, b in path:
            if via not in (a, b):
                path[a, b] = max(path[a, b], min(path[a, via], path[via, b]))
    tiers, left = [], list(candidates)
    while left:
        tier = [a for a in left if not any(path[b, a] > path[a, b] for b in left if b != a)]
        tiers.append(tier)
        left = [a for a in left if a not in tier]
    return tiers


def rank_answers(
    authors: Sequence[str], ballots: Sequence[Ballot], weights: Mapping[str, float]
) -> tuple[Place, ...]:
    """The answers in Schulze order. Within a tie, the more widely accepted is listed first."""

    def standing(author: str, place: int, tied: bool) -> Place:
        ranks = [b.ranking.index(author) + 1 for b in ballots if author in b.ranking]
        readers = [b for b in ballots if author in b.labels.values()]
        return Place(
            member=author,
            place=place,
            tied=tied,
            mean_rank=statistics.fmean(ranks) if ranks else None,
            ballots=len(ranks),
            accepted_by=(author, *(b.member for b in readers if author not in b.unacceptable)),
        )

    places: list[Place] = []
    for tier in schulze(authors, [(b.ranking, weights[b.member]) for b in ballots]):
        tied = [standing(author, len(places) + 1, len(tier) > 1) for author in tier]
        places += sorted(tied, key=lambda p: -sum(weights[name] for name in p.accepted_by))
    return tuple(places)


def estimate(values: Sequence[float]) -> Estimate:
    """Median and quartiles, interpolated as in a spreadsheet's QUARTILE."""
    sample = values if len(values) > 1 else [*values, *values]
    lower, median, upper = (
        float(f"{cut:.15g}") for cut in statistics.quantiles(sample, n=4, method="inclusive")
    )
    return Estimate(
        median=median,
        lower_quartile=lower,
        upper_quartile=upper,
        lowest=min(values),
        highest=max(values),
        count=len(values),
    )


def format_number(value: float) -> str:
    return f"{value + 0.0:.15g}"  # Adding zero turns -0 into 0.
