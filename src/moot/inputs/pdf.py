"""The text of a PDF, page by page."""

import logging
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, LimitReachedError

from moot.core.errors import InputError
from moot.inputs.office import MAX_UNPACKED_BYTES
from moot.inputs.text import MEGABYTE, check_length, tidy

MAX_PAGES = 2_000
MAX_PAGE_BYTES = 10 * MEGABYTE
"""A page's unpacked text and drawing commands. Pictures are never unpacked."""

# A scan often carries a little real text, such as a page number or the scanner's stamp.
_STAMP_CHARACTERS = 40
_PAGES_LISTED = 12

# Without a handler, pypdf's remarks on each harmless flaw would reach the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_pages(name: str, data: bytes, on_notice: Callable[[str], None]) -> tuple[str, ...]:
    try:
        pages = _open(name, data)
        texts = tuple(_texts(name, pages))
        unread = [n for n, page in enumerate(pages, start=1) if _is_unread(page, texts[n - 1])]
    except InputError:
        raise
    except DependencyError as error:
        raise _encrypted(name) from error
    except LimitReachedError as error:
        raise _too_large(name) from error
    except Exception as error:  # pypdf fails on a damaged file with nearly any exception.
        raise InputError(f"{name} is corrupt, or not a PDF. Export it again.") from error
    if len(unread) == len(texts):
        raise InputError(
            f"{name} has no text to read: it is scanned or blank. "
            "Run it through OCR first, for example with ocrmypdf."
        )
    if unread:
        listed = ", ".join(map(str, unread[:_PAGES_LISTED])) + "…" * (len(unread) > _PAGES_LISTED)
        on_notice(
            f"{name}: {len(unread)} of {len(texts)} pages are scanned, blank or only a picture, "
            f"so the panel can't read them: {listed}."
        )
    return texts


def _open(name: str, data: bytes) -> list[PageObject]:
    reader = PdfReader(BytesIO(data))
    # A file that only restricts printing or editing opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise _encrypted(name)
    # The declared count comes first, since listing the pages reads every one.
    declared: Any = reader.root_object["/Pages"]
    if ("/Count" in declared and declared["/Count"] > MAX_PAGES) or len(reader.pages) > MAX_PAGES:
        raise InputError(f"{name} has more than the limit of {MAX_PAGES:,} pages. Split it.")
    unpacked = 0
    for page in reader.pages:
        contents = page.get_contents()
        size = 0 if contents is None else len(contents.get_data())
        unpacked += size
        if size > MAX_PAGE_BYTES or unpacked > MAX_UNPACKED_BYTES:
            raise _too_large(name)
    return list(reader.pages)


def _texts(name: str, pages: list[PageObject]) -> Iterator[str]:
    characters = 0
    for page in pages:
        text = tidy(page.extract_text()).strip()
        characters += len(text)
        check_length(characters, name)
        yield text


def _is_unread(page: PageObject, text: str) -> bool:
    return not text or (len(text) < _STAMP_CHARACTERS and len(page.images) > 0)


def _encrypted(name: str) -> InputError:
    return InputError(f"{name} is encrypted. Save a copy without the password.")


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB, or "
        f"{MAX_PAGE_BYTES // MEGABYTE} MB for one page. Export only the pages that matter."
    )
