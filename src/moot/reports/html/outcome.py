"""The top of a run's page: the answer, the two votes, and what is still in dispute."""

from dataclasses import dataclass

from moot.core.cases import CAVEAT
from moot.core.summaries import HEADLINE, confidence_sentence, outcome_sentence, summary
from moot.core.verdict import Verdict
from moot.core.voting import format_number
from moot.reports.advice import without_flags
from moot.reports.verdict import VoteRow, vote_rows

STATUS_TITLES = {
    "running": "Running",
    "paused": "Paused",
    "decided": "Decided",
    "needs_human": "Human decision required",
    "failed": "Failed",
    "cancelled": "Cancelled",
}


@dataclass(frozen=True)
class Outcome:
    answer: str
    """Short enough for a headline, or empty."""
    count: str
    confidence: str
    write_up: str
    long_answer: str
    """An open question's answer, where the write-up is not that already."""
    votes: list[VoteRow]
    moved: list[str]
    split: bool
    caveat: str
    notices: list[str]


def outcome_of(verdict: Verdict) -> Outcome:
    reported = verdict.status in ("decided", "needs_human")
    # In character the summary opens with the count. After a decision `answer` is the person's.
    counted = reported and not (verdict.decision or verdict.roundtable or verdict.jury)
    has_count = verdict.final_vote or verdict.ranking or verdict.estimate
    count = outcome_sentence(verdict, verdict.seats) if counted and has_count else ""
    return Outcome(
        answer=short_answer(verdict),
        count=count,
        confidence=confidence_sentence(verdict),
        write_up=_write_up(verdict).removeprefix(count).strip(),
        long_answer=_long_answer(verdict),
        votes=[] if verdict.estimate else vote_rows(verdict),
        moved=[
            journey.final.member
            for journey in verdict.members
            if journey.moved or journey.first.position != journey.final.position
        ],
        split=any(each.cause in ("split", "hung") for each in verdict.escalations)
        or bool(verdict.roundtable and len(verdict.final_vote) > 1),
        caveat=CAVEAT if CAVEAT in verdict.notices else "",
        notices=[without_flags(notice) for notice in verdict.notices if notice != CAVEAT],
    )


def short_answer(verdict: Verdict) -> str:
    if verdict.decision:
        return verdict.decision.choice
    if verdict.answer is None or verdict.kind == "open" or verdict.status != "decided":
        return ""
    return verdict.answer if isinstance(verdict.answer, str) else format_number(verdict.answer)


def _long_answer(verdict: Verdict) -> str:
    if verdict.kind != "open" or verdict.decision or verdict.answer is None:
        return ""
    return "" if str(verdict.answer) in verdict.summary else str(verdict.answer)


def _write_up(verdict: Verdict) -> str:
    """The summary, less the parts that the page lays out for itself."""
    before, _, after = summary("\0", verdict.escalations, verdict.decision_options).partition("\0")
    text = verdict.summary.removesuffix(CAVEAT).rstrip().removeprefix(before).removesuffix(after)
    return text.removeprefix(HEADLINE).strip()
