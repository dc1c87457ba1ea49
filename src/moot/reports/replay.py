"""Where other settings would have stopped a run, for a person."""

from collections.abc import Iterator, Mapping

from moot.core.summaries import votes_in_words
from moot.evaluation.replay import Replay, ReplayedTalk, Stop
from moot.reports.blocks import Block, Bullets, Heading, Paragraph, section
from moot.reports.stability import RESULT_COLUMNS, differences, opening, result_cells, table
from moot.reports.wording import cost, counted


def replay_blocks(found: Replay) -> list[Block]:
    blocks = opening("Replay", found.run_id, found.question, found.verdict)
    for talk in (talk for talk in found.talks if talk.others):
        title = talk.question if len(found.talks) > 1 else "Where it would have stopped"
        blocks += [Heading(title), *_talk(talk)]
    if found.counts:
        rows = [[_named(each.changes), *result_cells(each.result)[:2]] for each in found.counts]
        details = [
            f"{_named(each.changes)}: {told}"
            for each in found.counts
            for told in differences(found.verdict, each.result)
        ]
        blocks += [Heading("Counted by other rules"), table(["With", *RESULT_COLUMNS[:2]], rows)]
        blocks += [Bullets(details)] if details else []
    return [*blocks, *section("Notes", found.notes)]


def _talk(talk: ReplayedTalk) -> list[Block]:
    real = talk.as_run
    plain = real.model_dump(exclude={"changes"})
    idle = [stop for stop in talk.others if stop.model_dump(exclude={"changes"}) == plain]
    shown = [stop for stop in talk.others if stop not in idle]
    columns = ["With", f"Ends after {talk.unit}", "Why", "Vote then", "Saves", "Points lost"]
    blocks: list[Block] = [table(columns, [_row(stop, real) for stop in (real, *shown)])]
    if talk.final_vote:
        blocks.append(Paragraph(f"The final vote was {votes_in_words(talk.final_vote)}."))
    remarks = [f"{_named(s.changes)}: {told}" for s in shown if (told := " ".join(_on(s, talk)))]
    if idle:
        remarks.append(f"No difference: {'; '.join(_named(stop.changes) for stop in idle)}.")
    return [*blocks, *([Bullets(remarks)] if remarks else [])]


def _row(stop: Stop, real: Stop) -> list[str]:
    name = _named(stop.changes) or "its own settings"
    if stop.ends == "later":
        return [name, f"more than {real.at}", "unknown", "unknown" if real.votes else "", "", ""]
    saves = f"{counted(stop.saved.calls, 'call')}, {cost(stop.saved)}" if stop.saved.calls else ""
    lost = str(stop.points_lost or "")
    return [name, str(stop.at), stop.reason or "", votes_in_words(stop.votes or {}), saves, lost]


def _on(stop: Stop, talk: ReplayedTalk) -> Iterator[str]:
    if stop.ends != "later" and stop.reason != "limit" and stop.detail != talk.as_run.detail:
        yield stop.detail
    if stop.steered_otherwise:
        yield (
            f"The moderator would have asked something else of {talk.unit} "
            f"{stop.steered_otherwise}, so from there on this is a guess."
        )
    if stop.unasked_chair:
        yield (
            f"In round {stop.unasked_chair[0]} the chair would have been asked whether there was "
            "a consensus, and a yes would have ended it."
        )


def _named(changes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in changes.items())
