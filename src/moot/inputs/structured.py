"""YAML, TOML and JSON files as plain data, and plain data as checked records."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from moot.core.errors import InputError
from moot.inputs.text import MEGABYTE, check_size, read_text, unfenced
from moot.inputs.validation import validated

__all__ = ["parse_data", "read_data", "validated"]

MAX_DEPTH = 50
MAX_HAND_WRITTEN_BYTES = 2 * MEGABYTE
"""For YAML and TOML, whose parsers are slow. JSON has the limit of any text."""

_JSON_TOKEN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*:)?|[\[\]{}]|NaN|Infinity')


def read_data(path: str | Path) -> Any:
    """The data in a .yaml, .yml, .toml or .json file. An empty YAML or TOML file gives {}."""
    return parse_data(read_text(path), str(path))


def parse_data(text: str, name: str) -> Any:
    """Like `read_data`, for text in the format that `name` ends in."""
    text = unfenced(text)
    suffix = Path(name).suffix.lower()
    try:
        if suffix == ".json":
            return _json(text, name)
        if suffix not in (".yaml", ".yml", ".toml"):
            raise InputError(f"{name} must be YAML, TOML or JSON, with a name that ends so.")
        check_size(len(text), MAX_HAND_WRITTEN_BYTES, name)
        return _toml(text, name) if suffix == ".toml" else _yaml(text, name)
    except InputError:
        raise
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:  # Such as an integer of thousands of digits.
        raise InputError(f"{name} holds a value that can't be read: {error}") from None


def _too_deep(where: str) -> InputError:
    return InputError(f"{where}: nesting passes the limit of {MAX_DEPTH} levels.")


def _yaml(text: str, name: str) -> Any:
    from moot.inputs.yaml_data import parse_yaml

    data = parse_yaml(text, name, MAX_DEPTH)
    return {} if data is None else data


def _toml(text: str, name: str) -> Any:
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = found[1] if found else len(text.splitlines())
        if cause.startswith(("Cannot overwrite", "Cannot declare")):
            cause = "this key is given twice. Remove one"
        raise InputError(f"{name}, line {line}: {cause}.") from None
    if _depth(data) > MAX_DEPTH:
        raise _too_deep(name)
    return data


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _json(text: str, name: str) -> Any:
    if not text.strip():
        raise InputError(f"{name} is empty.")
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        if text.startswith(("/", "#"), error.pos):
            cause = "It allows no comments"
        elif text.startswith(("}", "]"), error.pos) and text[: error.pos].rstrip().endswith(","):
            cause = "It allows no comma after the last item"
        raise InputError(f"{name}, line {error.lineno}: not valid JSON. {cause}.") from None
    _check_json(text, name)
    return data


def _check_json(text: str, name: str) -> None:
    """Refuse what Python's parser lets by. Its hooks could too, but don't know the line."""

    def where(token: re.Match[str]) -> str:
        line = text.count("\n", 0, token.start()) + 1
        return f"{name}, line {line}"

    open_keys: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[2]:
            key = json.loads(token[1])
            if key in open_keys[-1]:
                raise InputError(f"{where(token)}: the key {key!r} is given twice. Remove one.")
            open_keys[-1].add(key)
        elif token[0] in ("{", "["):
            open_keys.append(set())
            if len(open_keys) > MAX_DEPTH:
                raise _too_deep(where(token))
        elif token[0] in ("}", "]"):
            open_keys.pop()
        elif not token[1]:
            raise InputError(f"{where(token)}: {token[0]} is not a number that JSON allows.")
