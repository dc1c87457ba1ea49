"""Transcripts that Moot did not write: JSON Lines, chat histories, tables and "Name: text"."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from moot.core.errors import InputError
from moot.inputs.json_data import json_values
from moot.inputs.numbers import read_number
from moot.inputs.tables import TABLE_FORMATS, Table, column_name, parse_table
from moot.inputs.text import NotTextError, decode, read_bytes, tidy, unfenced
from moot.inputs.validation import validated
from moot.moderator.talk import Talk, Turn, question_for

_JSON = (".json", ".jsonl", ".ndjson")
_LISTS = ("turns", "messages", "chat_history", "history", "conversation", "conversations")
_SPEAKER = ("speaker", "name", "source", "author", "sender", "from", "agent", "participant", "role")
_TEXT = ("text", "content", "message", "utterance", "statement", "value")
_COLUMNS = {
    **dict.fromkeys(_TEXT[:-1], "text"),
    **dict.fromkeys(("position", "stance"), "position"),
    **dict.fromkeys(("question", "topic"), "question"),
    **dict.fromkeys(("transcript", "transcript_id", "conversation_id"), "transcript"),
    **{name: name for name in (*_SPEAKER, "id", "confidence", "objection")},
}
_NOT_SPEECH = ("system", "developer", "tool", "function")
_STARTS_AS_JSON = re.compile(r'\s*(?:\{|\[\s*[\[\]{"])')
_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:\s?[AaPp][Mm])?[\])]?"
_SPOKEN_LINE = re.compile(
    rf"\s*(?:{_TIME}\s+)?\**(?P<name>[^\W\d][\w.'’-]*(?: [\w.'’-]+){{0,4}})\**+"
    r"(?: ?[\[(](?P<aside>[^\])]{1,60})[\])])?\**\s?(?::\**(?!//)|：)\s*(?P<text>.*)"
)
_LABELS = {"note", "answer", "example", "reason", "summary", "conclusion", "source", "ps", "pros"}
_LABELS |= {"cons", "final answer", "evidence", "recommendation", "date", "title"}


def read_talks(path: str | Path, question: str | None = None) -> list[Talk]:
    """Every transcript in a file. `question` serves those that carry none."""
    return parse_talks(str(path), read_bytes(path), question)


def parse_talks(name: str, data: bytes, question: str | None = None) -> list[Talk]:
    suffix = Path(name).suffix.lower()
    if suffix in TABLE_FORMATS:
        return _from_table(name, data, question)
    try:
        text = unfenced(decode(data, name))
    except NotTextError:
        raise InputError(
            f"{name} is not text. Save the transcript as plain text in UTF-8, JSON or a sheet."
        ) from None
    if not text.strip():
        raise InputError(f"{name} is empty. It should hold a transcript.")
    if suffix in _JSON or _STARTS_AS_JSON.match(text):
        return _from_json(name, text, question)
    return [_from_lines(name, text, question)]


def turn_from_message(message: Any, where: str, unnamed: str) -> Turn | None:
    """A turn or a chat message. None for what nobody said: instructions, tool calls and results."""
    if not isinstance(message, Mapping):
        raise InputError(f'{where}: a turn must be an object such as {{"speaker": …, "text": …}}.')
    fields = {column_name(str(key)): value for key, value in message.items()}
    text = tidy(_text(_first(fields, _TEXT), where)).strip()
    calls = any(fields.get(key) for key in ("tool_calls", "function_call"))
    role, kind = str(fields.get("role")).lower(), str(fields.get("type")).lower()
    if role in _NOT_SPEECH or kind.startswith(("tool", "function")) or (calls and not text):
        return None
    if not fields.keys() & _TEXT:
        raise InputError(f'{where}: the turn has no "text" or "content".')
    turn = {
        "speaker": _scalar(_first(fields, _SPEAKER), "speaker", where) or unnamed,
        "text": text,
        "position": _scalar(_first(fields, ("position", "stance")), "position", where),
        "confidence": fields.get("confidence"),
        "objection": _scalar(fields.get("objection") or None, "objection", where),
        "round": fields.get("round") if "speaker" in fields else None,
    }
    return validated(Turn, turn, where)


def _first(fields: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)


def _scalar(value: Any, field: str, where: str) -> str | None:
    if isinstance(value, list | dict):
        raise InputError(f"{where}: the {field} must be text, not a list or an object.")
    return None if value is None else tidy(str(value)).strip() or None


def _text(content: Any, where: str) -> str:
    """Content may be null, text, or a list of parts, of which only the text is kept."""
    if not isinstance(content, list | dict):
        return "" if content is None else str(content)
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    if isinstance(content, dict) and "type" not in content and not isinstance(texts[0], str):
        raise InputError(f"{where}: the content must be text, null or a list of parts.")
    return "\n".join(text for text in texts if isinstance(text, str))


def _from_json(name: str, text: str, question: str | None) -> list[Talk]:
    values = list(json_values(text, name))
    if len(values) == 1 and isinstance(values[0][1], list):
        line, items = values[0]
        if items and all(isinstance(item, list) or _turn_list(item) for item in items):
            values = [(line, item) for item in items]
    if all(isinstance(value, dict) and _is_message(value) for _, value in values):
        messages = [(f"{name}, line {line}", value) for line, value in values]
        return [_talk({"id": Path(name).stem}, messages, name, question)]
    talks = []
    for number, (line, value) in enumerate(values, 1):
        where = f"{name}, line {line}"
        record = {"messages": value} if isinstance(value, list) else value
        key = _turn_list(record)
        if key is None or not isinstance(record[key], list):
            raise InputError(f'{where}: a transcript needs a list named "turns" or "messages".')
        messages = [(f"{where}, turn {n}", message) for n, message in enumerate(record[key])]
        default_id = Path(name).stem if len(values) == 1 else str(number)
        talks.append(_talk({"id": default_id, **_filled(record)}, messages, where, question))
    return talks


def _filled(record: Mapping[str, Any]) -> dict[str, Any]:
    return {column_name(key): value for key, value in record.items() if value not in (None, "")}


def _turn_list(record: Any) -> str | None:
    keys = record if isinstance(record, dict) else ()
    return next((key for key in keys if column_name(key) in _LISTS), None)


def _is_message(value: Mapping[str, Any]) -> bool:
    return not _turn_list(value) and any(column_name(key) in (*_TEXT, "role") for key in value)


def _talk(
    record: Mapping[str, Any], messages: Sequence[tuple[str, Any]], where: str, question: str | None
) -> Talk:
    turns, unnamed = list[Turn](), 0
    question = _scalar(_first(record, ("question", "topic")), "question", where) or question
    notes = []
    for place, message in messages:
        stand_in = f"Unnamed {len(turns)}"
        if turn := turn_from_message(message, place, stand_in):
            if not turns and not question and turn.text and "content" in message:
                question = turn.text
                notes.append("The first message was taken as the question.")
            unnamed += turn.speaker == stand_in
            turns.append(turn)
    if skipped := len(messages) - len(turns):
        notes.append(f"System and tool messages were left out of the turns: {skipped}.")
    if unnamed:
        notes.append(f"Turns without a speaker count as different speakers: {unnamed}.")
    fields = {"id": record["id"], "question": question, "options": record.get("options", ())}
    talk = validated(Talk, {**fields, "turns": turns, "notes": notes}, where)
    try:
        question_for(talk.question, talk.options)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"{where}: {cause}") from None
    return talk


def _from_table(name: str, data: bytes, question: str | None) -> list[Talk]:
    table = parse_table(name, data, required=["text"], aliases=_COLUMNS)
    by = "id" if "transcript" not in table.columns and _ids_name_talks(table) else "transcript"
    groups: dict[str, list[tuple[str, dict[str, Any]]]] = {}
    current = Path(name).stem
    for row in table.rows:
        cells: dict[str, Any] = {key: row.cells[key] for key in row.cells.keys() & _COLUMNS.keys()}
        cells["confidence"] = None
        if given := row.cells.get("confidence"):
            percent = given.endswith("%")
            where = f"{table.where(row)}, column 'confidence'"
            cells["confidence"] = (
                read_number(given[:-1].strip(), where, None) / 100
                if percent
                else table.number(row, "confidence")
            )
        current = cells.get(by) or current
        groups.setdefault(current, []).append((table.where(row), cells))
    talks = []
    for key, rows in groups.items():
        asked = next((cells["question"] for _, cells in rows if cells.get("question")), None)
        talks.append(_talk({"id": key, "question": asked}, rows, name, question))
    return talks


def _ids_name_talks(table: Table) -> bool:
    """An "id" column may number the rows or the speakers instead. A talk has several speakers."""
    speakers: dict[str, set[str | int]] = {}
    current = ""
    for row in table.rows:
        current = row.cells.get("id") or current
        speakers.setdefault(current, set()).add(_first(row.cells, _SPEAKER) or row.line)
    return 2 * sum(len(names) > 1 for names in speakers.values()) >= len(speakers)


def _from_lines(name: str, text: str, question: str | None) -> Talk:
    """A line that names no speaker continues the turn before it."""
    record: dict[str, Any] = {"id": Path(name).stem}
    turns: list[tuple[str, dict[str, Any]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        match = _SPOKEN_LINE.fullmatch(line)
        if match and not turns and match["name"].casefold() in ("question", "topic", "motion"):
            record["question"] = match["text"].strip()
        elif match and _is_name(match["name"]):
            aside = match["aside"] or ""
            stated = aside.upper() in ("FOR", "AGAINST", "CONDITIONAL", "NEUTRAL")
            turn = {"speaker": match["name"], "position": aside if stated else None}
            turns.append((f"{name}, line {number}", {**turn, "lines": [match["text"].rstrip()]}))
        elif turns:
            turns[-1][1]["lines"].append(line.rstrip())
    if not turns:
        raise InputError(
            f'{name}, line 1: no line has the form "Name: text". A transcript can also be JSON, '
            "JSON Lines, or a table whose name ends in .csv, .tsv or .xlsx."
        )
    for _, fields in turns:
        fields["text"] = "\n".join(fields.pop("lines")).strip()
    return _talk(record, turns, name, question)


def _is_name(label: str) -> bool:
    """One word, or words that don't start in lower case: not "My point is this"."""
    first, *rest = label.split()
    particles = ("de", "van", "von", "der", "da", "bin", "al", "of", "the", "and")
    capitalised = not any(word[0].islower() and word not in particles for word in rest)
    numbered = first.casefold() in ("step", "option", "phase") and bool(rest)
    return capitalised and not numbered and label.casefold() not in _LABELS
