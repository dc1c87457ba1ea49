"""Questions with gold answers, from JSON Lines or a sheet. Every bad row is reported at once."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from moot.core.base import storable
from moot.core.calibration import category_key
from moot.core.errors import InputError
from moot.core.labelled import Labelled, Shown
from moot.core.panel import MAX_SEATS
from moot.core.question import Question
from moot.core.voting import format_number
from moot.inputs.gold import Form, Gold, find_gold
from moot.inputs.json_data import json_values
from moot.inputs.numbers import read_number
from moot.inputs.tables import TABLE_FORMATS, Row, Table, column_name, read_table
from moot.inputs.text import NotTextError, decode, read_bytes, unfenced
from moot.inputs.validation import validated

MAX_PROBLEMS_SHOWN = 50

_LONGEST_CATEGORY = 300
_OPTIONS = [f"option_{letter}" for letter in ascii_lowercase]
_COLUMNS = {
    "id": "id",
    **dict.fromkeys(("gold_answer", "correct_answer"), "gold"),
    **{
        spelling: column
        for number, column in enumerate(_OPTIONS, 1)
        for spelling in (column, f"choice_{column[-1]}", f"option_{number}")
    },
}


@dataclass(frozen=True)
class _Draft:
    """A row whose gold answer may yet need the other rows to settle it."""

    id: Shown | None
    question: Question
    gold: Gold | float
    numeric: bool
    category: str
    recorded: Mapping[str, object] | None = None


def read_labelled(path: str | Path) -> list[Labelled]:
    rows = _sheet(path) if Path(path).suffix.lower() in TABLE_FORMATS else _json(path)
    drafts: dict[int, tuple[str, _Draft]] = {}
    problems: list[tuple[int, str]] = []
    for number, (where, read) in enumerate(rows, 1):
        try:
            drafts[number] = (where, read())
        except InputError as error:
            problems.append((number, _placed(where, error)))
    forms = {d.gold.form for _, d in drafts.values() if isinstance(d.gold, Gold)} - {None}
    usual = forms.pop() if len(forms) == 1 else None
    recorded = any(draft.recorded for _, draft in drafts.values())
    numbered = all(draft.id is None for _, draft in drafts.values())
    found: dict[str, Labelled] = {}
    for number, (where, draft) in drafts.items():
        id = draft.id if draft.id is not None else number if numbered else f"row {number}"
        try:
            if earlier := found.get(str(id)):
                place = earlier.where.removeprefix(f"{path}, ")
                raise InputError(f"the id {id!r} is a duplicate of that on {place}. Change one.")
            found[str(id)] = _settled(id, where, draft, usual)
            _check_answers(draft, recorded)
        except InputError as error:
            problems.append((number, _placed(where, error)))
    if problems:
        raise _refusal([text for _, text in sorted(problems)])
    if not found:
        raise InputError(f"{path} is empty. It should hold questions with gold answers.")
    if len(recorded_models(list(found.values()))) > MAX_SEATS:
        raise InputError(f"{path} records more than the limit of {MAX_SEATS} models.")
    return list(found.values())


def recorded_models(rows: Sequence[Labelled]) -> list[str]:
    """By name, since the order of an object's keys, or of the rows, must not say who is asked."""
    return sorted({model for row in rows for model in row.recorded or ()})


def _placed(where: str, error: InputError) -> str:
    return str(error) if str(error).startswith(where) else f"{where}: {error}"


def _refusal(problems: list[str]) -> InputError:
    if (hidden := len(problems) - MAX_PROBLEMS_SHOWN) > 0:
        problems[MAX_PROBLEMS_SHOWN:] = [f"And {hidden:,} more."]
    return InputError("\n".join(problems))


def _settled(id: Shown, where: str, draft: _Draft, usual: Form | None) -> Labelled:
    labels = options = draft.question.options
    if isinstance(draft.gold, Gold):
        form, place = draft.gold.settle(usual)
        labels = tuple(ascii_uppercase[: len(options)]) if form == "letter" else options
        gold = labels[place]
    else:
        gold = format_number(draft.gold)
    category = category_key(draft.category)[:_LONGEST_CATEGORY]
    return Labelled(
        id, where, draft.question, labels, gold, draft.numeric, draft.recorded, category
    )


def _check_answers(draft: _Draft, recorded: bool) -> None:
    if not recorded:
        validated(Question, dict(draft.question))  # It will be put to a panel.
    elif draft.recorded is None:
        raise InputError(
            'the row has no "answers", though others do. Add them, or put it in a file of its own.'
        )


def _question(text: str, options: Sequence[str]) -> Question:
    if not text.strip():
        raise InputError("the question is missing.")
    if len(options) == 1 or len(options) > len(ascii_uppercase):
        raise InputError(f"a choice needs 2 to 26 options, and this has {len(options)}.")
    return Question.model_construct(
        text=storable(text.strip()),
        kind="choice" if options else "number",
        options=tuple(map(storable, options)),
    )


def _gold(given: str, question: Question, number: Callable[[], float]) -> Gold | float:
    if not given:
        raise InputError("the gold answer is missing.")
    if question.options:
        return find_gold(storable(given), question.options)
    if not re.search(r"\d", given):
        raise InputError(
            f"the gold answer {given[:60]!r} is not a number, and the row has no options. "
            'Give them as option_a, option_b and so on or, in JSON, as "options".'
        )
    return number()


def _sheet(path: str | Path) -> Iterator[tuple[str, Callable[[], _Draft]]]:
    table = read_table(path, ("question", "gold"), _COLUMNS)
    present = [column for column in _OPTIONS if column in table.columns]
    if absent := [column for column in _OPTIONS[: len(present)] if column not in present]:
        raise InputError(f"{path}: the header has {present[-1]} but no column {absent[0]}. Add it.")
    if not present and {"options", "choices"} & set(table.columns):
        raise InputError(f"{path}: give each option a column: option_a, option_b and so on.")
    for row in table.rows:
        yield table.where(row), partial(_from_cells, table, row, present)


def _from_cells(table: Table, row: Row, columns: Sequence[str]) -> _Draft:
    options = [row.cells[column] for column in columns]
    while options and not options[-1]:
        options.pop()
    if "" in options:
        raise InputError(
            f"{columns[options.index('')]} is empty, and a later option is not. "
            "Fill it, or move the others up and check the gold letter."
        )
    question = _question(row.cells["question"], options)
    gold = _gold(row.cells["gold"], question, partial(table.number, row, "gold"))
    return _Draft(
        row.cells.get("id") or None, question, gold, not options, row.cells.get("category", "")
    )


def _json(path: str | Path) -> Iterator[tuple[str, Callable[[], _Draft]]]:
    for line, value in _json_values(path):
        where = f"{path}, line {line}"
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield f"{path}, row {number}", partial(_from_json, item, f"{path}, row {number}")
        else:
            yield where, partial(_from_json, value, where)


def _json_values(path: str | Path) -> Iterator[tuple[int, Any]]:
    """A file under any name may hold JSON. If it doesn't, it is more likely the wrong file."""
    data = read_bytes(path)
    try:
        yield from json_values(unfenced(decode(data, str(path))), str(path))
    except InputError as error:
        if Path(path).suffix.lower() in ("", ".json", ".jsonl", ".ndjson"):
            raise
        cause = f"{path} is not text." if isinstance(error, NotTextError) else error
        raise InputError(
            f"{cause} Give labelled questions as JSON Lines, or as a sheet named .csv or .xlsx."
        ) from None


def _from_json(value: Any, where: str) -> _Draft:
    if not isinstance(value, dict):
        raise InputError('a row must be an object such as {"id", "question", "options", "gold"}.')
    fields = {column_name(key): item for key, item in value.items()}
    options, id, recorded = fields.get("options") or [], fields.get("id"), fields.get("answers")
    if not isinstance(options, list):
        raise InputError('"options" must be a list.')
    if not isinstance(recorded, dict | None) or not all(map(str.strip, recorded or ())):
        raise InputError('"answers" must map each model\'s name to its letter, or to null.')
    texts = [_text(option, "an option") for option in options]
    question = _question(_text(fields.get("question"), "the question"), texts)
    gold = fields.get("gold")
    given, numeric = _text(gold, "the gold answer"), type(gold) in (int, float)
    number = partial(read_number, given, where, "." if numeric else None)
    return _Draft(
        id=id if type(id) in (int, float) else _text(id, "the id") or None,
        question=question,
        gold=_gold(given, question, number),
        numeric=numeric,
        category=_text(fields.get("category"), "the category"),
        recorded=recorded and {storable(model): answer for model, answer in recorded.items()},
    )


def _text(value: object, what: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{what} must be text or a number, and not a list or an object.")
    return "" if value is None else storable(str(value).strip())
