"""What DOCX and XLSX share: both are zip archives, read by libraries with many ways to fail."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZipFile

from moot.core.errors import InputError
from moot.inputs.text import MEGABYTE

MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_XML_BYTES = {"DOCX": 15 * MEGABYTE, "XLSX": 60 * MEGABYTE}
"""Parsed XML takes many times its own size in memory, which pictures don't."""

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


@contextmanager
def opened(name: str, data: bytes, kind: str) -> Iterator[BytesIO]:
    """Check the archive's limits, and report any failure to parse it as an InputError."""
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{name} is encrypted, or in an old Office format. "
            f"Save it as {kind} without a password."
        )
    try:
        _check_unpacked_size(name, data, MAX_XML_BYTES[kind])
        with warnings.catch_warnings(action="ignore"):
            yield BytesIO(data)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} is corrupt, or not {kind}. Open it and save it again.") from error


def _check_unpacked_size(name: str, data: bytes, xml_limit: int) -> None:
    # zipfile never unpacks more than an entry declares, so these sizes can be trusted.
    with ZipFile(BytesIO(data)) as archive:
        entries = archive.infolist()
    total = sum(entry.file_size for entry in entries)
    xml = sum(entry.file_size for entry in entries if entry.filename.endswith((".xml", ".rels")))
    if total > MAX_UNPACKED_BYTES or xml > xml_limit:
        raise InputError(
            f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB, or "
            f"{xml_limit // MEGABYTE} MB without its pictures. Split it."
        )
