"""How firm a verdict is, for a person."""

from moot.core.summaries import votes_in_words
from moot.core.text import shorten
from moot.evaluation.recount import Result
from moot.evaluation.stability import Reruns, Stability
from moot.reports.blocks import Block, Heading, Paragraph, Table, section
from moot.reports.wording import cost, counted

_LONGEST = 200
_HOLDS = {True: "holds", False: "CHANGES", None: "unknown"}
RESULT_COLUMNS = ("Status", "Answer", "Votes")


def stability_blocks(found: Stability) -> list[Block]:
    rows = [[row.member, _HOLDS[row.holds], *result_cells(row.result)] for row in found.left_out]
    details = [
        f"Without {row.member}: {told}"
        for row in found.left_out
        for told in differences(found.verdict, row.result)
    ]
    return [
        *opening("Stability", found.run_id, found.question, found.verdict),
        _headline(found),
        *([table(["Without", "Verdict", *RESULT_COLUMNS], rows)] if rows else []),
        *section("What differs", details),
        *(_seeds(found.seeds) if found.seeds else ()),
        *section("Notes", [*found.notes, *(found.seeds.notes if found.seeds else ())]),
    ]


def opening(title: str, run_id: str, question: str, verdict: Result) -> list[Block]:
    status, answer, votes = result_cells(verdict)
    return [
        Heading(f"{title} of run {run_id}", 1),
        Paragraph(shorten(question, _LONGEST), "quiet"),
        Paragraph(f"Status: {status}. Answer: {answer}.{f' Votes: {votes}.' if votes else ''}"),
    ]


def result_cells(result: Result) -> list[str]:
    if result.would_ask:
        return ["unknown", "unknown", votes_in_words(result.votes)]
    answer = "none" if result.answer is None else shorten(str(result.answer), _LONGEST)
    answer = f"{result.author}'s" if result.author else answer
    return [result.status, answer, votes_in_words(result.votes)]


def differences(before: Result, after: Result) -> list[str]:
    """Why a person is now needed, and which further answers moved."""
    if after.would_ask:
        return [
            f"The vote is not settled, and {', '.join(after.would_ask)} never got the question."
        ]
    return [
        *(after.escalations if after.status != before.status else ()),
        *(
            f"“{question}” gets {answer or 'no answer'}, "
            f"in place of {before.further.get(question) or 'none'}."
            for question, answer in after.further.items()
            if answer != before.further.get(question)
        ),
    ]


def table(columns: list[str], rows: list[list[str]]) -> Table:
    """Without the columns that are empty throughout."""
    used = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    return Table([columns[place] for place in used], [[row[p] for p in used] for row in rows])


def _headline(found: Stability) -> Paragraph:
    if not found.left_out:
        return Paragraph("The panel has one member, so the verdict is theirs alone.", "warning")
    if found.survives:
        return Paragraph("The verdict survives leaving out any one member.", "good")
    if found.survives is None:
        return Paragraph(
            "Without some members, the verdict would be up to unasked seats.", "warning"
        )
    pivotal = [row.member for row in found.left_out if row.holds is False]
    who = pivotal[0] if len(pivotal) == 1 else f"any one of {', '.join(pivotal)}"
    return Paragraph(f"The verdict changes without {who}.", "warning")


def _seeds(seeds: Reruns) -> list[Block]:
    told = "No rerun could be counted."
    if share := seeds.share:
        told = (
            f"The verdict held in {seeds.held} of {counted(seeds.counted, 'rerun')}: "
            f"{share.value:.0%} (95% interval {share.low:.0%} to {share.high:.0%})."
        )
    rows = [
        [run.run_id or "", _HOLDS[run.holds], *result_cells(run.result)]
        for run in seeds.runs
        if run.result
    ]
    left = [
        f"{run.run_id or f'Seed {run.seed}'}: {run.not_counted}"
        for run in seeds.runs
        if run.not_counted
    ]
    return [
        Heading("Under other seeds"),
        Paragraph(told, "good" if share and seeds.held == seeds.counted else "warning"),
        *([table(["Run", "Verdict", *RESULT_COLUMNS], rows)] if rows else []),
        Paragraph(f"{counted(seeds.usage.calls, 'call')}, cost {cost(seeds.usage)}.", "quiet"),
        *section("Not counted", left),
    ]
