"""The numbers that judges and monitors go by. They are part of the run's settings."""

from typing import Any

from pydantic import Field

from moot.core.base import Record


def _share(default: float, description: str) -> Any:
    return Field(default=default, ge=0, le=1, description=description)


def _count(default: int, description: str, least: int = 1) -> Any:
    return Field(default=default, ge=least, le=1000, description=description)


class Thresholds(Record):
    responsiveness_claims: int = _count(3, "Most opposing claims put to a member in one turn.")
    responsiveness_floor: float = _share(0.5, "Below this score, missed claims are put again.")

    consensus_members: int = _count(2, "Fewest members that can make a consensus.", least=2)
    consensus_confidence: float = _share(0.6, "Confidence that every member must reach.")
    consensus_evidence: float = _share(0.3, "Mean evidence strength that a consensus must pass.")

    dissent_window: int = _count(0, "Latest speakers whose sides count; 0 for all.", least=0)
    dissent_quorum: int = _count(3, "Other speakers with a side that a majority needs.")
    dissent_majority: float = _share(2 / 3, "Share of those speakers that a majority holds.")
    dissent_lead: int = _count(2, "Speakers by which a majority leads the next side.")
    dissent_answers: int = _count(2, "Answers that a dissent asks for.")
    dissent_answers_blocking: int = _count(3, "Answers for a dissent with a blocking objection.")
    dissent_answers_unsure: int = _count(1, "Answers for a dissent of low confidence.")
    dissent_unsure_below: float = _share(0.5, "A dissent's confidence is low under this.")
    dissent_retries: int = _count(1, "Further tries for a speaker who paid lip service.", least=0)
    dissent_max_wait: int = _count(10, "Turns or rounds after which a dissent ends unanswered.")

    stagnation_from: int = _count(4, "Statements before stagnation is first checked.", least=2)
    stagnation_idle: int = _count(2, "Statements in a row that must add nothing.", least=2)
    stagnation_overlap: float = _share(0.7, "Word overlap above which statements are similar.")
    stagnation_late_from: int = _count(8, "Statements before a talk can wind down or be one-sided.")
    stagnation_late_window: int = _count(4, "Latest statements that those two checks look at.")
    stagnation_short_characters: int = _count(60, "Mean length under which a talk winds down.")
    stagnation_one_sided_points: int = _count(1, "Most new points in a one-sided talk.", least=0)

    meta_share: float = _share(0.7, "Share of meta statements that sounds the alarm.")
    meta_window: int = _count(10, "Statements that the alarm looks at.")
    meta_window_rounds: int = _count(2, "Rounds that it looks at, if those are fewer statements.")
    meta_min_window: int = _count(6, "Fewest statements that it looks at.")
    meta_phrases: int = _count(2, "Phrases that make a statement meta for the rules judge.")

    judge_key_points: int = _count(6, "Most key points taken from a statement without claims.")
    judge_restated_overlap: float = _share(0.6, "Word overlap above which a point is restated.")
    judge_substance_characters: int = _count(
        100, "Length under which a statement without key points has no substance."
    )
    judge_restated_novelty: float = _share(
        0.5, "Novelty under which the local judge calls a point restated."
    )
