"""Reads .env. It may serve other programs too, so only lines that look like Moot's can be wrong."""

import re
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream

from moot.core.errors import InputError
from moot.inputs.text import read_text

_OURS = re.compile(r"\b(?:(?:MOOT|DELPHI|OLLAMA)_\w+|\w+_(?:API_KEY|BASE_URL))\b", re.IGNORECASE)


def read_env_file(path: Path) -> dict[str, str]:
    """Moot's own names may be in any case."""
    lines = []
    for binding in parse_stream(StringIO(read_text(path))):
        typed = binding.original.string
        if (name := _OURS.search(typed)) and (fault := _fault(binding)):
            # The value is not repeated: it may be a key.
            line = binding.original.line + typed.count("\n", 0, name.start())
            raise InputError(f"{path}, line {line}: {name[0]} {fault}")
        lines.append("\n" if binding.error else typed)
    values = dotenv_values(stream=StringIO("".join(lines)))
    return {
        name.upper() if _OURS.fullmatch(name) else name: value
        for name, value in values.items()
        if value
    }


def _fault(binding: Binding) -> str | None:
    if binding.error or (binding.key and binding.value is None):
        return "can't be read. Write NAME=value, and close any quote."
    if not (binding.key and binding.value and _OURS.fullmatch(binding.key)):
        return None
    if binding.value[0] in "“”‘’„":
        return "is in curly quotes. Use straight ones, or none."
    if not binding.value.isprintable():
        return "holds a line break or a tab. Close its quote, or put a path in single quotes."
    return None
