"""Checking that a quote stands in the documents, and says there what it seems to say."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import Literal

from rapidfuzz.fuzz import partial_ratio_alignment

from moot.core.base import Record, Text
from moot.core.documents import Document
from moot.core.misquotes import distortion, sentence_around
from moot.core.text import STOP_WORDS
from moot.core.wording import Wording, without_running_lines

MIN_WORDS = 3
MIN_LETTERS = 10
MAX_SKIPPED_WORDS = 60
"""How much one ellipsis may stand for."""

_NEAR_SCORE = 75
_NEAR_LETTERS = 200
_MAX_PLACES = 500
_ELLIPSIS = re.compile(r"…|\.\s?\.\s?\.")
_QUOTATION = re.compile(
    r"""
      ```[\s\S]*?``` | `[^`\n]*`
    | “([^“”]{1,2000})[”"] | „([^„“”]{1,2000})[“”] | «([^«»]{1,2000})» | 「([^「」]{1,2000})」
    | (?<![^\W_])"(?=\S)((?:[^"\n]|\n(?!\n)){1,2000})["”](?![^\W_])
    | (?<!\w)['‘](?=[^\W\d])((?:[^'‘’"“\n]|(?<=\w)['’](?=\w)){1,2000})['’](?!\w)
    | ((?:^[ ]{0,3}>[ ]*[^\s"“].*\n?)+)
    """,
    re.VERBOSE | re.MULTILINE,
)


class QuoteCheck(Record):
    """For a near miss, `document` and `page` tell where `nearest` stands."""

    quote: Text
    status: Literal["verified", "not_found"]
    document: Text | None = None
    page: int | None = None
    nearest: Text | None = None
    reason: Text | None = None
    """Why it is not verified, as a clause: "it leaves out a negation"."""

    @property
    def verified(self) -> bool:
        return self.status == "verified"

    @property
    def source(self) -> str | None:
        return self.document if self.page is None else f"{self.document}, page {self.page}"


class _Source:
    """One document as a single text, so that a quote can run over a page break."""

    def __init__(self, document: Document, pages: Sequence[str]) -> None:
        self.document = document
        self.wording = Wording("\n".join(pages))
        self._page_starts = list(accumulate((len(page) + 1 for page in pages), initial=0))

    def places(self, parts: list[Wording]) -> Iterator[list[range]]:
        """Where the parts stand in order, each close after the last."""
        for first in islice(self.wording.find(parts[0].letters), _MAX_PLACES):
            spans = [first]
            for part in parts[1:]:
                reach = range(spans[-1].stop, spans[-1].stop + MAX_SKIPPED_WORDS)
                if (span := next(self.wording.find(part.letters, reach), None)) is None:
                    break
                spans.append(span)
            else:
                yield spans

    def result(self, quote: str, span: range, reason: str | None) -> QuoteCheck:
        start = self.wording.starts[span.start]
        return QuoteCheck(
            quote=quote,
            status="not_found" if reason else "verified",
            document=self.document.name,
            page=bisect_right(self._page_starts, start) if self.document.paged else None,
            nearest=self._sentence(span) if reason else None,
            reason=reason,
        )

    def _sentence(self, span: range) -> str:
        wording = self.wording
        whole = sentence_around(wording, span)
        return " ".join(wording.text[wording.starts[whole[0]] : wording.ends[whole[-1]]].split())


class QuoteIndex:
    """Build it once for a run's documents, then check any number of quotes."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._bodies: list[_Source] = []
        self._with_running_lines: list[_Source] = []
        for document in documents:
            pages = [page.strip() for page in document.pages]
            bodies = without_running_lines(pages) if document.paged else pages
            self._bodies.append(_Source(document, bodies))
            if bodies != pages:
                self._with_running_lines.append(_Source(document, pages))

    def check(self, quote: str) -> QuoteCheck:
        whole = Wording(quote)
        if _is_trivial(whole):
            return QuoteCheck(quote=quote, status="not_found", reason="it is too short to check")
        parts = [part for part in map(Wording, _ELLIPSIS.split(quote)) if len(part)]
        # The document may have an ellipsis of its own, so the quote is first taken whole.
        readings = [[whole]]
        if len(parts) > 1 and not all(map(_is_trivial, parts)):
            readings.append(parts)
        return (
            _find(whole, readings, self._bodies)
            or _find(whole, readings, self._with_running_lines)
            or self._nearest(quote, whole)
        )

    def _nearest(self, quote: str, whole: Wording) -> QuoteCheck:
        letters = whole.letters[:_NEAR_LETTERS]
        best: tuple[_Source, range] | None = None
        score: float = _NEAR_SCORE
        for source in self._bodies:
            wording = source.wording
            # Given a shorter text, the search would look for the text within the quote.
            padded = wording.letters.ljust(len(letters))
            found = partial_ratio_alignment(letters, padded, score_cutoff=score)
            if found and (best is None or found.score > score):
                # The edges of a fuzzy match stray into the sentences on either side.
                margin = len(letters) // 8
                stop = min(wording.token_at(found.dest_end - margin), len(wording))
                start = min(wording.token_at(found.dest_start + margin), stop - 1)
                best, score = (source, range(start, stop)), found.score
        if best is None:
            return QuoteCheck(quote=quote, status="not_found", reason="no document says this")
        return best[0].result(quote, best[1], "the document's wording differs")


def _find(
    quote: Wording, readings: list[list[Wording]], sources: list[_Source]
) -> QuoteCheck | None:
    """The first faithful match, or else the first that misleads."""
    misleading = None
    for parts in readings:
        for source in sources:
            for spans in source.places(parts):
                reason = distortion(source.wording, spans, quote)
                span = range(spans[0].start, spans[-1].stop)
                if reason is None:
                    return source.result(quote.text, span, None)
                misleading = misleading or source.result(quote.text, span, reason)
    return misleading


def _is_trivial(wording: Wording) -> bool:
    words = [t for t in wording.tokens(range(len(wording))) if any(map(str.isalnum, t))]
    too_short = len(words) < MIN_WORDS or sum(map(str.isalnum, wording.letters)) < MIN_LETTERS
    return too_short or STOP_WORDS.issuperset(words)


def quoted_spans(text: str) -> list[str]:
    """The quotations in prose, in order and once each. A term in scare quotes is too short."""
    spans = (match[match.lastindex] for match in _QUOTATION.finditer(text) if match.lastindex)
    tidy = (" ".join(re.sub(r"(?m)^ *> *", "", span).split()) for span in spans)
    return [span for span in dict.fromkeys(tidy) if not _is_trivial(Wording(span))]
