import os
from pathlib import Path

import pytest

from moot.core.errors import InputError
from moot.inputs.text import MAX_TEXT_BYTES, beside, decode, read_text

TEXTS = [
    "™",
    "§ 4",
    "…",
    "a",
    "é",
    "éé",
    "€5",
    "£40",
    "Zoë",
    "q\n½ ± 3°\n",
    "It’s “ok” – yes",
    "Größe;Maß\nÄ;ü\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding_and_line_end_gives_the_clean_text(encoding):
    for text in [*TEXTS, "", "x" * 3000 + "é" + "y" * 5000, "# coding: latin-1\n€"]:
        for line_end in ("\n", "\r\n", "\r"):
            assert decode(text.replace("\n", line_end).encode(encoding), "f") == text


@pytest.mark.parametrize("text", ["日本語です", "Привет", "🙂 ok"])
def test_any_script_survives(text):
    assert decode(text.encode(), "f") == text
    assert decode(b"\xfe\xff" + text.encode("utf-16-be"), "f") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", "abc".encode("utf-16-le"), b"\x81\x8d"])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match=r"logo\.txt is not text"):
        decode(data, "logo.txt")


def test_unreadable_paths_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt does not exist"):
        read_text("gone.txt")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match=r"big\.txt is larger than the limit of 20 MB"):
        read_text("big.txt")


def test_what_looks_the_same_reads_the_same():
    assert (
        decode("\x1b[31mcafe\u0301\x1b[0m\u00a0au\u202f\ufefflait".encode(), "f") == "café au lait"
    )


def test_a_device_is_refused():
    with pytest.raises(InputError, match="is a device"):
        read_text(os.devnull)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="The system has no named pipes.")
def test_a_pipe_is_read_but_no_writer_is_waited_for():
    os.mkfifo("pipe")
    assert read_text("pipe") == ""
    held = os.open("pipe", os.O_RDWR)
    os.write(held, b"more than three")
    with pytest.raises(InputError, match="larger than the limit"):
        read_text("pipe", limit=3)
    os.close(held)


def test_windows_paths_in_a_file():
    assert beside(Path("a/case.yaml"), "papers\\log.txt") == Path("a/papers/log.txt")
    with pytest.raises(InputError, match="a backslash starts an escape"):
        read_text("papers\new.txt")
