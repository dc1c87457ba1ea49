"""Text reduced to its wording: the words, figures and signs, without layout or punctuation."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

FIGURE = "\x01"
"""Brackets each figure, so that "1 5" is not "15" once the spaces are gone."""

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W\d_{_IDEOGRAPHS}]|[\u0300-\u036f\u0900-\u0963])"
_TOKEN = re.compile(
    rf"""
      (?P<word>{_LETTER}+(?:['’](?![sS]\b){_LETTER}+)* | [{_IDEOGRAPHS}])
    | (?P<figure>(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*)
    | (?P<minus>(?<![\w%)-])[-−–](?=[$€£¥]?\.?\d))
    | \]\([^\s()]{{0,500}}\) | ^[ \t]*(?:\+|>+)(?![\d=]|\ \d)  # Link targets and line markers.
    | (?P<sign>[%‰$€£¥₹<>=+±≤≥≠≈×÷^~&✓✔✗✘] | !(?=[=\w(]) | \|\|)
    """,
    re.VERBOSE | re.MULTILINE,
)
_EDGE_LINES = 3


class Wording:
    """A text's tokens, run together in `letters`, each with its place in the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts, self.ends, self._offsets = array("I"), array("I"), array("I", [0])
        tokens = []
        for match in _TOKEN.finditer(text):
            if match.lastgroup:
                tokens.append(token := _normal(match[0], match.lastgroup))
                self.starts.append(match.start())
                self.ends.append(match.end())
                self._offsets.append(self._offsets[-1] + len(token))
        self.letters = "".join(tokens)

    def __len__(self) -> int:
        return len(self.starts)

    def tokens(self, span: range) -> list[str]:
        inside = range(max(span.start, 0), min(span.stop, len(self)))
        return [self.letters[self._offsets[i] : self._offsets[i + 1]] for i in inside]

    def token_at(self, offset: int) -> int:
        """The first token that starts at or after an offset in `letters`."""
        return bisect_left(self._offsets, offset)

    def gap_before(self, index: int) -> str:
        """The spacing and punctuation between a token and the one before it."""
        inside = 0 < index < len(self)
        return self.text[self.ends[index - 1] : self.starts[index]] if inside else "\n\n"

    def find(self, letters: str, within: range | None = None) -> Iterator[range]:
        """Each run of whole tokens that spells `letters`, and starts `within` these tokens."""
        within = range(len(self)) if within is None else within
        limit = self._offsets[min(within.stop, len(self))] + len(letters)
        at = self.letters.find(letters, self._offsets[within.start], limit)
        while at >= 0:
            first, stop = self.token_at(at), self.token_at(at + len(letters))
            if (self._offsets[first], self._offsets[stop]) == (at, at + len(letters)):
                yield range(first, stop)
            at = self.letters.find(letters, at + 1, limit)


def _normal(token: str, kind: str) -> str:
    if kind == "minus":
        return "-"
    if not token.isascii():
        token = unicodedata.normalize("NFKC", token).replace("’", "'")
    return f"{FIGURE}{token}{FIGURE}" if kind == "figure" else token.casefold()


def without_running_lines(pages: Sequence[str]) -> list[str]:
    """Pages without their headers, footers and numbers, which interrupt a sentence."""
    lines = [page.strip().split("\n") for page in pages]
    uses = Counter(
        form
        for number, page in enumerate(lines)
        for line in {*page[:_EDGE_LINES], *page[-_EDGE_LINES:]}
        for form in _forms(line, number)
    )
    often = max(2, len(pages) // 3)  # Left and right pages may differ.
    bodies = []
    for number, page in enumerate(lines):
        for edge in (0, -1):
            for _ in range(_EDGE_LINES):
                if page and any(uses[form] >= often for form in _forms(page[edge], number)):
                    page.pop(edge)
        bodies.append("\n".join(page).strip())
    return bodies


def _forms(line: str, page: int) -> set[str]:
    """The line as it is, and with each number in turn counted from the page's own."""
    line = line.strip()[:200]
    return {line} | {
        f"{line[: m.start()]}{FIGURE}{int(m[0]) - page}{line[m.end() :]}"
        for m in re.finditer(r"\d+", line)
    }
