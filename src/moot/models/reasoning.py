"""Keep reasoning that a model writes between tags apart from its answer."""

import re

from moot.core.calls import OnText

_OPENING = re.compile(r"\s*<think(?:ing)?>")
_CLOSING = re.compile(r"</(?<!`</)think(?:ing)?>")


def split_reasoning(content: str) -> tuple[str, str]:
    """Return (answer, reasoning). Tags that an answer merely mentions stay in it."""
    if opening := _OPENING.match(content):
        reasoning, *answer = _CLOSING.split(content[opening.end() :], maxsplit=1)
        return "".join(answer).lstrip(), reasoning.strip()
    if closes_unopened(content):
        reasoning, rest = _CLOSING.split(content, maxsplit=1)
        return rest.lstrip(), reasoning.strip()
    return content, ""


def closes_unopened(content: str) -> bool:
    """Some chat templates put the opening tag in the prompt, so the reply only closes it."""
    closing = _CLOSING.search(content)
    if closing is None or content.lstrip().startswith(("{", "```")):
        return False
    return "<think" not in content[: closing.start()]


class AnswerStream:
    """Pass on a stream's answer, holding back whatever may be reasoning."""

    def __init__(self, on_text: OnText, *, starts_in_reasoning: bool) -> None:
        self._on_text = on_text
        self._held = ""
        self._answering = False
        self._reasoning = starts_in_reasoning

    def feed(self, text: str) -> None:
        if not self._answering:
            self._held += text
            # Only the newest text is searched, or long reasoning would take quadratic time.
            fresh = max(0, len(self._held) - len(text) - len("</thinking>"))
            if self._reasoning and not _CLOSING.search(self._held, fresh):
                return
            if "<thinking>".startswith(self._held.lstrip()):
                return
            self._reasoning = not _CLOSING.search(self._held)
            text = split_reasoning(self._held)[0]
        if text:
            self._answering = True
            self._on_text(text)

    def close(self) -> None:
        if not self._answering and (answer := split_reasoning(self._held)[0]):
            self._on_text(answer)
