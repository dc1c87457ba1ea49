"""The documents that a question comes with, from files, folders and uploads."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path, PureWindowsPath

from moot.core.documents import Document
from moot.core.errors import InputError
from moot.inputs import folders
from moot.inputs.formats import BINARY_FORMATS, MAX_DOCUMENT_BYTES, SAVE_AS, OnNotice, extract
from moot.inputs.text import MAX_CHARACTERS, NotTextError, check_length, check_path, read_bytes

MAX_FILES = 2_000
_NAMES_LISTED = 5


def _ignore(notice: str) -> None:
    """For a caller with nowhere to show a notice."""


def read_documents(
    paths: Iterable[str | Path], on_notice: OnNotice = _ignore
) -> tuple[Document, ...]:
    """Read files and folders. `on_notice` gets a sentence for anything that was left out."""
    given = {Path(os.path.realpath(path)): path for path in _named(paths)}
    names = Counter(real.name for real in given)
    seen: set[Path] = set()

    def read_all() -> Iterator[Document]:
        for real, path in given.items():
            name = f"{real.parent.name}/{real.name}" if names[real.name] > 1 else real.name
            if path.is_dir():
                yield from _read_folder(real, name.lstrip("/"), seen, on_notice)
            elif real not in seen:
                seen.add(real)
                name = name.lstrip("/").removesuffix(real.name) + path.name  # A link's own name.
                yield _read_chosen(name, read_bytes(path, MAX_DOCUMENT_BYTES), on_notice)

    return gather(read_all())


def read_document(name: str, data: bytes, on_notice: OnNotice = _ignore) -> Document:
    """Read an upload. Pass several through `gather`."""
    # A Windows path splits at either kind of slash.
    return _read_chosen(PureWindowsPath(name).name or "document", data, on_notice)


def gather(documents: Iterable[Document]) -> tuple[Document, ...]:
    """Give each document a name of its own, and hold them to the limit on their total."""
    named: dict[str, Document] = {}
    total = 0
    for document in documents:
        total += _checked_length(document)
        if total > MAX_CHARACTERS:
            raise InputError(
                f"With {document.name}, the documents pass the limit of {MAX_CHARACTERS:,} "
                "characters in all. Give fewer of them."
            )
        name = printable = " ".join(document.name.split())
        numbers = count(2)
        while name in named:
            name = f"{printable} ({next(numbers)})"
        named[name] = document.model_copy(update={"name": name})
    return tuple(named.values())


def _named(paths: Iterable[str | Path]) -> Iterator[Path]:
    for path in [paths] if isinstance(paths, str | Path) else paths:
        if path == "":  # As from an unset shell variable; it would mean the whole current folder.
            raise InputError("A document's path is empty. Name a file or a folder.")
        check_path(path)
        # Path's own method fails on a name such as ~$draft.docx.
        yield Path(os.path.expanduser(path))  # noqa: PTH111


def _checked_length(document: Document) -> int:
    length = sum(map(len, document.pages))
    check_length(length, document.name)
    return length


def _read_chosen(name: str, data: bytes, on_notice: OnNotice) -> Document:
    document = extract(name, data, on_notice)
    if not _checked_length(document):
        raise InputError(f"{name} is empty: it holds no text.")
    if any(map(folders.holds_secret, document.pages)):
        on_notice(f"{name} seems to hold a key or token, which the panel's models may be sent.")
    return document


def _read_folder(
    folder: Path, label: str, seen: set[Path], on_notice: OnNotice
) -> Iterator[Document]:
    skipped: dict[str, list[str]] = {}

    def skip(path: Path, reason: str) -> None:
        skipped.setdefault(reason, []).append(path.relative_to(folder).as_posix())

    files = list(islice(folders.walk(folder, skip), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(
            f"The folder {label} has more than the limit of {MAX_FILES:,} files. "
            "Name the subfolders that matter."
        )
    for path in files:
        if path not in seen:
            found = _read_found(path, Path(label, path.relative_to(folder)).as_posix(), on_notice)
            if isinstance(found, str):
                skip(path, found)
            else:
                seen.add(path)
                yield found
    notices = [f"Skipped in {label} ({why}): {_listed(names)}." for why, names in skipped.items()]
    if seen.isdisjoint(files):
        raise InputError(" ".join([f"The folder {label} holds no document to read.", *notices]))
    for notice in notices:
        on_notice(notice)


def _read_found(path: Path, name: str, on_notice: OnNotice) -> Document | str:
    """The document, or the reason to skip it. A damaged document is still refused."""
    suffix = path.suffix.lower()
    if suffix in SAVE_AS:
        return f"to be read, save as {SAVE_AS[suffix]}"
    if suffix not in BINARY_FORMATS and folders.is_binary(path):
        return "not text"
    try:
        document = extract(name, read_bytes(path, MAX_DOCUMENT_BYTES), on_notice)
    except NotTextError:
        return "not text, or not UTF-8"
    if any(map(folders.holds_secret, document.pages)):
        return folders.SECRET
    return document if any(document.pages) else "empty"


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")
