"""From a path to bytes, and from bytes to text."""

import re
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from moot.core.errors import InputError

MEGABYTE = 1_000_000
MAX_TEXT_BYTES = 20 * MEGABYTE

# In order of preference: nearly any bytes are valid Windows-1252, and few are UTF-8 by accident.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Russian or Chinese read as Windows-1252 scores 2 or more for chaos, and Western text under 1.
_GIBBERISH_CHAOS, _GIBBERISH_BYTES = 1.5, 100
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_FENCED = re.compile(r"\A\s*```\w*(\n.*\n)```\s*\Z", re.DOTALL)


class NotTextError(InputError):
    """The bytes are not text in an encoding that Moot reads."""


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} is larger than the limit of {limit // MEGABYTE} MB. "
            "Split it, or give only the part that matters."
        )


def read_start(path: str | Path, size: int) -> bytes:
    file = Path(path)
    try:
        if file.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        with file.open("rb") as stream:
            return stream.read(size)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def read_bytes(path: str | Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    data = read_start(path, limit + 1)  # A pipe has no size to ask for.
    check_size(len(data), limit, str(path))
    return data


def decode(data: bytes, name: str) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with "\\n" for every line end."""
    check_size(len(data), MAX_TEXT_BYTES, name)
    # The library's score for how natural a text looks misjudges short files such as "€5", so it
    # is not allowed to rule an encoding out.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    if match is None or (
        match.encoding == "cp1252"
        and match.chaos > _GIBBERISH_CHAOS
        and len(data) > _GIBBERISH_BYTES
    ):
        raise NotTextError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        )
    if "\0" in str(match):
        raise NotTextError(
            f"{name} is not text: it holds NUL bytes, as binary files do, and UTF-16 without a "
            "byte-order mark. If it is text, save it as UTF-8."
        )
    return tidy(str(match).lstrip("\ufeff"))


def tidy(text: str) -> str:
    """One spelling for what looks the same: line ends, no-break spaces, accents, colour codes."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")
    return unicodedata.normalize("NFC", _COLOUR_CODE.sub("", text))


def unfenced(text: str) -> str:
    """Data without the code fence that it was copied from a chat with. Lines keep their numbers."""
    fenced = _FENCED.match(text)
    return "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1] if fenced else text


def read_text(path: str | Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))
