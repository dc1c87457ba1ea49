"""A run as CSV: a row for each thing that was said, cast or decided."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from moot.core import events
from moot.core.cases import answer_in_words
from moot.core.history import start_of, verdict_of
from moot.reports.blocks import printable

COLUMNS = (
    *("run", "kind", "stage", "round", "turn", "member", "model"),
    *("position", "confidence", "text", "objection"),
)
Row = dict[str, str | float | None]

# A spreadsheet would run these as formulas, or turn them into numbers, dates or truth values.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_VALUE = re.compile(r"(?=.*\d)[\d\s.,:/%$€£()eE+-]+|true|false", re.I | re.S)
_NUMBER = re.compile(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?")
_BYTE_ORDER_MARK = "\ufeff"  # Without it Excel does not read UTF-8.


def to_csv(run: Sequence[events.Event]) -> str:
    start = start_of(run)
    models = {member.name: member.model for member in (*start.panel.members, start.panel.chair)}
    rows = [row for event in run for row in _rows(event)]
    if (verdict := verdict_of(run)).finished:
        found = {"stage": verdict.status, "position": verdict.answer, "text": verdict.summary}
        rows.append({"kind": "verdict", "member": verdict.written_by, **found})
    out = io.StringIO()
    writer = csv.DictWriter(out, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in rows:
        position = row.get("position")
        if start.question.kind == "number" and _NUMBER.fullmatch(str(position)):
            row["position"] = float(str(position).replace(",", ""))
        row = {"run": start.run_id, "model": models.get(str(row.get("member"))), **row}
        writer.writerow({name: _as_text(cell) for name, cell in row.items()})
    return _BYTE_ORDER_MARK + out.getvalue()


def _rows(event: events.Event) -> Iterator[Row]:
    match event:
        case events.RunStarted():
            yield {"kind": "question", "text": event.question.text}
        case events.QuestionTakenUp():
            yield {"kind": "question", "text": event.text}
        case events.StatementMade(statement=said):
            fields = said.model_dump(include=set(COLUMNS))
            yield {"kind": "statement", "member": said.speaker, **fields}
        case events.MemberReflected():
            fields = event.model_dump(include={"member", "round", "turn", "position"})
            yield {"kind": event.decision.lower(), "text": event.justification, **fields}
        case events.BallotCast(ballot=ballot):
            fields = ballot.model_dump(include=set(COLUMNS))
            yield {"kind": "ranking", "position": " > ".join(ballot.ranking), **fields}
        case events.JuryPolled(poll=poll):
            for cast in poll.ballots:
                for question, answer in cast.answers.items():
                    yield {
                        "kind": "ballot",
                        "stage": f"{poll.moment}: {question}",
                        "member": cast.member,
                        "position": answer_in_words(answer) if isinstance(answer, dict) else answer,
                        "text": cast.reason,
                    }
        case events.PartReported():
            yield {
                "run": event.part,
                "kind": "sitting",
                "stage": event.stop_reason or event.status,
                "round": event.number,
                "position": event.answer,
            }
        case events.MemberFailed(failure=failure):
            fields = failure.model_dump(include=set(COLUMNS))
            yield {"kind": "failure", "text": failure.error, **fields}
        case events.PersonSpoke():
            yield {"kind": "message", "stage": event.kind, "text": event.text}
        case events.DecisionRecorded(decision=made):
            yield {
                "kind": "decision",
                "member": made.by,
                "position": made.choice,
                "text": made.reason,
            }


def _as_text(cell: str | float | None) -> str | float | None:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if _FORMULA.match(text) or _VALUE.fullmatch(text) else text
