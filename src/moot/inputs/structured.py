"""YAML, TOML and JSON files as plain data, and plain data as checked records."""

import re
import tomllib
from itertools import islice
from pathlib import Path
from typing import Any

from moot.core.errors import InputError
from moot.inputs.json_data import json_values
from moot.inputs.syntax import BACKSLASH, MAX_DEPTH, TOO_DEEP, depth, likely_cause
from moot.inputs.text import MEGABYTE, NotTextError, check_size, read_text, unfenced
from moot.inputs.validation import validated

__all__ = ["DATA_FORMATS", "parse_data", "read_data", "validated"]

DATA_FORMATS = (".yaml", ".yml", ".toml", ".json")
MAX_HAND_WRITTEN_BYTES = 2 * MEGABYTE
"""For YAML and TOML, whose parsers are slow. JSON has the limit of any text."""

# The parser's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(
    rf"""(?:^|[\[{{,])(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){{{MAX_DEPTH + 1}}}""",
    re.MULTILINE,
)


def read_data(path: str | Path) -> Any:
    """The data in a .yaml, .yml, .toml or .json file. An empty YAML or TOML file gives {}."""
    try:
        return parse_data(read_text(path), str(path))
    except NotTextError:
        _format_of(str(path))  # For a Word file, say, its kind is the fault and not its encoding.
        raise


def parse_data(text: str, name: str) -> Any:
    """Like `read_data`, for text in the format that `name` ends in."""
    text = unfenced(text)
    suffix = _format_of(name)
    if suffix == ".json":
        return _json(text, name)
    check_size(len(text), MAX_HAND_WRITTEN_BYTES, name)
    try:
        if suffix == ".toml":
            return _toml(text, name)
        from moot.inputs.yaml_data import parse_yaml

        return parse_yaml(text, name)
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{name}: {TOO_DEEP}.") from None
    except ValueError as error:  # Such as an integer of thousands of digits.
        raise InputError(f"{name} holds a value that can't be read: {error}") from None


def _format_of(name: str) -> str:
    suffix = Path(name).suffix.lower()
    if suffix not in DATA_FORMATS:
        raise InputError(f"{name} must be YAML, TOML or JSON, with a name that ends so.")
    return suffix


def _json(text: str, name: str) -> Any:
    values = list(islice(json_values(text, name), 2))
    if not values:
        raise InputError(f"{name} is empty.")
    if len(values) > 1:
        raise InputError(
            f"{name}, line {values[1][0]}: a second value starts here. Put them all in one list."
        )
    return values[0][1]


def _toml(text: str, name: str) -> Any:
    if _DEEP_KEY.search(text):
        raise RecursionError
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _invalid_toml(str(error), text, name) from None
    if depth(data) > MAX_DEPTH:
        raise RecursionError
    return data


def _invalid_toml(message: str, text: str, name: str) -> InputError:
    cause, _, place = message.rpartition(" (at ")
    lines = text.split("\n")
    found = re.match(r"line (\d+), column (\d+)", place)
    line, column = (int(found[1]), int(found[2])) if found else (len(text.splitlines()), 1)
    if cause.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        cause = "this key is given twice. Remove one"
    elif cause.startswith(("Unescaped '\\'", "Invalid hex value")):
        cause = BACKSLASH
    return InputError(f"{name}, line {line}: {likely_cause(lines[line - 1], column - 1) or cause}.")
