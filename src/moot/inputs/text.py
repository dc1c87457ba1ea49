"""From a path to bytes, and from bytes to text."""

import math
import os
import re
import sys
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from moot.core.errors import InputError
from moot.inputs.syntax import BACKSLASH

MEGABYTE = 1_000_000
MAX_TEXT_BYTES = 20 * MEGABYTE
MAX_CHARACTERS = 5_000_000
"""For one document, and for all of a question's documents together."""

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\ufeff\u200b]")
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")
_FENCED = re.compile(r"\A\s*```\w*(\n.*\n)```\s*\Z", re.DOTALL)


class NotTextError(InputError):
    """The bytes are not text in an encoding that Moot reads."""


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} is larger than the limit of {limit // MEGABYTE} MB. "
            "Split it, or give only the part that matters."
        )


def check_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"{name} has more than the limit of {MAX_CHARACTERS:,} characters. "
            "Give only the part that matters."
        )


def check_path(path: str | Path) -> None:
    if re.search(r"[\0-\x1f]", str(path)):
        raise InputError(f"The path {str(path)!r} holds a control character. {BACKSLASH}.")


def read_start(path: str | Path, size: int) -> bytes:
    check_path(path)
    file = Path(path)
    try:
        if file.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if file.is_char_device() or file.is_block_device():
            raise InputError(f"{path} is a device. Name a file.")
        with open(file, "rb", opener=_open_pipe if file.is_fifo() else None) as stream:
            return stream.read(size)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def _open_pipe(path: str, flags: int) -> int:
    """A pipe that nothing writes to is empty. Opening it plainly would wait for ever."""
    if sys.platform == "win32":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def beside(source: Path, name: str) -> Path:
    """The path that one file gives to another. It may have been written on any system."""
    return source.parent / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111


def read_bytes(path: str | Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    data = read_start(path, limit + 1)  # A pipe has no size to ask for.
    check_size(len(data), limit, str(path))
    return data


def decode(data: bytes, name: str) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with "\\n" for every line end."""
    check_size(len(data), MAX_TEXT_BYTES, name)
    # The smallest sample and no threshold leave the choice to the byte-order mark and to which
    # encoding is valid. Scoring how natural the text looks would read UTF-8's "£40" as "Â£40".
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        raise NotTextError(
            f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark, or it "
            "holds NUL bytes. If it is text, save it as UTF-8."
        )
    return tidy(str(match))


def tidy(text: str) -> str:
    """One spelling for what looks the same: line ends, spaces, accents and invisible marks."""
    text = _NO_BREAK_SPACE.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def unfenced(text: str) -> str:
    """Data without the code fence that it was copied from a chat with. Lines keep their numbers."""
    fenced = _FENCED.match(text)
    return "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1] if fenced else text


def read_text(path: str | Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))
