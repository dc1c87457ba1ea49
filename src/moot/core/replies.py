"""Finds the named fields in a reply: JSON, bare or fenced, or labelled lines of Markdown."""

import json
import re
from collections.abc import Collection
from typing import NoReturn

from pydantic_core import from_json

from moot.core.answers import Unreadable, bare
from moot.core.base import storable

_ALIASES = {
    "text": ("final response", "response", "reasoning", "explanation"),
    "position": ("final answer", "answer", "final position", "stance", "vote", "estimate"),
    "ranking": ("final ranking",),
    "objection": ("blocking objection",),
}
_SPANS_LINES = ("unacceptable", "objection", "justification", "conditions", "claims")
_LONGEST_BARE_ANSWER = 120
_OPENING = re.compile(r"\{\s*[\"']")
_STATED_ANSWER = re.compile(r"\b(?:the|my) (?:final )?answer is:?(.{1,300})$", re.I | re.M)
# A reply with more to it than an answer, such as "No, I cannot say", is not a bare answer.
_MORE_THAN_AN_ANSWER = re.compile(r"[,;]\s|\w\w\.\s+\S|\bI\b|(?:\S+\s+){8}\S")


def find_fields(reply: str, names: Collection[str]) -> dict[str, object]:
    """The fields that the reply gives. Unlabelled prose is its `text`."""
    spellings = {
        spelling: name
        for name in names
        for spelling in (*_ALIASES.get(name, ()), name.replace("_", " "))
    }
    if (fields := _from_json(reply, spellings)) is not None:
        return fields
    fields = _from_labels(reply, spellings)
    if "position" in names and "position" not in fields:
        stated = _STATED_ANSWER.findall(reply)
        if len({bare(answer) for answer in stated}) == 1:
            fields["position"] = stated[0]
        elif len(reply) < _LONGEST_BARE_ANSWER and not _MORE_THAN_AN_ANSWER.search(reply):
            fields["position"] = reply
    return fields


def _from_json(reply: str, spellings: dict[str, str]) -> dict[str, object] | None:
    decoder = json.JSONDecoder(strict=False, parse_constant=_refuse, object_pairs_hook=_unique)
    objects, end = [], 0
    while opening := _OPENING.search(reply, end):
        try:
            found, end = decoder.raw_decode(reply, opening.start())
        except Unreadable:
            raise
        except (ValueError, RecursionError):
            keys = "|".join(spellings).replace(" ", "[ _]")
            if not opening.start() or re.search(rf"[\"'](?:{keys})[\"']\s*:", reply, re.I):
                raise Unreadable("its JSON is broken or has no end") from None
            return None  # It is prose, with a piece of code in it.
        given = {key.casefold().replace("_", " "): value for key, value in found.items()}
        # A field's own name comes last in `spellings`, so it wins over an alias.
        fields = {name: given[key] for key, name in spellings.items() if key in given}
        if fields and fields not in objects:
            objects.append(fields)
    if len(objects) > 1:
        raise Unreadable("it holds more than one JSON answer")
    return objects[0] if objects else None


def _refuse(constant: str) -> NoReturn:
    raise Unreadable(f"{constant} is not a number")


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        value = storable(value) if isinstance(value, str) else value
        if found.setdefault(key, value) != value:
            raise Unreadable(f"it gives `{key}` twice")
    return found


def _from_labels(reply: str, spellings: dict[str, str]) -> dict[str, object]:
    labels = "|".join(sorted(map(re.escape, spellings), key=len, reverse=True))
    label = re.compile(rf"^[ \t#*_-]{{0,12}}({labels})[*_ ]{{0,4}}(?::[*_]{{0,3}}|$)", re.I | re.M)
    preamble, *parts = label.split(re.sub(r"\n\s*\n", "\n\n", reply.replace("\r\n", "\n")))
    fields: dict[str, object] = {}
    prose = [preamble]
    for spelling, body in zip(parts[::2], parts[1::2], strict=True):
        name = spellings[spelling.casefold()]
        if name == "text":
            prose.append(body)
            continue
        value, _, rest = body.strip().partition("\n\n" if name in _SPANS_LINES else "\n")
        if name == "ranking":
            value, rest = re.sub(r"\n\n(?=\W{0,8}\d)", "\n", body.strip()), ""
        prose.append(rest)
        if bare(fields.setdefault(name, value)) != bare(value):
            raise Unreadable(f"it gives `{name}` twice")
    text = "\n".join(part.strip() for part in prose if part.strip())
    if text or "position" in fields:
        fields["text"] = text or reply.strip()
    return fields


def prose_so_far(partial: str) -> str:
    """The readable part of a reply that is still arriving."""
    start = re.match(r"\s*(?:`{1,3}(?:j(?:s(?:on?)?)?)?)?\s*(?=\{|$)", partial)
    if not start:
        return partial
    body = partial[start.end() :].rstrip("`\n")
    try:
        fields = from_json(storable(body), allow_partial="trailing-strings")
    except ValueError:
        return ""
    text = fields.get("text") if isinstance(fields, dict) else None
    return text if isinstance(text, str) else ""
