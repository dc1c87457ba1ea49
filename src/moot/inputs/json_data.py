"""JSON and JSON Lines, without what Python's parser lets by: repeated keys and NaN."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from moot.core.errors import InputError
from moot.inputs.syntax import MAX_DEPTH, TOO_DEEP, depth, likely_cause

_NOT_SPACE = re.compile(r"\S")


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each value in the text with its first line, whether it fills one line or many."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_constant)
    end, line, counted = 0, 1, 0
    while found := _NOT_SPACE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
            if depth(value) > MAX_DEPTH:
                raise RecursionError
        except json.JSONDecodeError as error:
            raise _invalid(error, name, line) from None
        except RecursionError:
            raise InputError(f"{name}, line {line}: {TOO_DEEP}.") from None
        except ValueError as error:
            raise InputError(f"{name}, in the value from line {line}: {error}") from None
        yield line, value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {key!r} is given twice. Remove one.")
    return value


def _constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number that JSON allows.")


def _invalid(error: json.JSONDecodeError, name: str, first_line: int) -> InputError:
    text, place = error.doc, error.pos
    cause = likely_cause(text, place) or error.msg.removesuffix(" at")
    if text.startswith(("/", "#"), place):
        cause = "It allows no comments"
    # Python 3.13 points at the comma, and earlier versions at the bracket.
    elif re.match(r",\s*[\]}]", text[len(text[: place + 1].rstrip("]} \t\n")) - 1 :]):
        cause = "It allows no comma after the last item"
    # An unfinished line of JSON Lines is only noticed at the start of the next.
    unfinished = error.lineno == first_line + 1 and error.colno == 1
    return InputError(
        f"{name}, line {first_line if unfinished else error.lineno}: not valid JSON. {cause}."
    )
