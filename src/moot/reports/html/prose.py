"""Untrusted Markdown as HTML that can't run, load or restyle anything."""

import re
from difflib import SequenceMatcher

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from moot.reports.blocks import printable

# With HTML off, a tag in a reply is shown as it was written. The cleaner is a second defence.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "a"),
        *("ul", "ol", "li", "h4", "table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)
_HEADING = re.compile(r"<(/?)h[1-6]>")
_WORD = re.compile(r"\S+\s*")
_MOST_WORDS_COMPARED = 2000
_SHORTEST_MATCH = 3


def prose(text: str) -> Markup:
    """Its headings all rank below the page's own."""
    return Markup(_CLEANER.clean(_HEADING.sub(r"<\1h4>", _MARKDOWN.render(printable(text)))))


def changes(before: str, after: str) -> tuple[Markup, Markup] | None:
    """Both texts as they were written, with the words that were taken out or put in marked.

    None if they have nothing in common, when marks would only make them hard to read.
    """
    old, new = (_WORD.findall(printable(text)) for text in (before, after))
    # Comparing takes quadratic time, so the rest of a very long text counts as changed.
    a, b = ([word.strip() for word in words[:_MOST_WORDS_COMPARED]] for words in (old, new))
    matches = SequenceMatcher(None, a, b).get_matching_blocks()
    # A shared "the" in a rewritten sentence would only break the marks into confetti.
    shortest = max(1, min(_SHORTEST_MATCH, len(old) - 1, len(new) - 1))
    kept = [match for match in matches if match.size >= shortest]
    if not kept:
        return None
    return (
        _marked(old, [(match.a, match.size) for match in kept], Markup("<del>{}</del>")),
        _marked(new, [(match.b, match.size) for match in kept], Markup("<ins>{}</ins>")),
    )


def _marked(words: list[str], kept: list[tuple[int, int]], mark: Markup) -> Markup:
    parts: list[str] = []
    done = 0
    for start, size in (*kept, (len(words), 0)):
        if start > done:
            parts.append(mark.format("".join(words[done:start])))
        done = start + size
        parts.append("".join(words[start:done]))
    return Markup().join(parts)
