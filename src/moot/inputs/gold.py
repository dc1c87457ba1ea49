"""Which option a gold answer names: by its text or by its letter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal

from moot.core.errors import InputError
from moot.core.text import shorten

Form = Literal["letter", "text"]

_LETTER = re.compile(r"(?:option )?\(?([a-z])(?:[).]\s*(.*))?", re.I | re.S)


@dataclass(frozen=True)
class Gold:
    """The option's place under each reading that makes sense."""

    given: str
    by_letter: int | None
    by_text: int | None

    @property
    def form(self) -> Form | None:
        """None if it reads both ways."""
        return "letter" if self.by_text is None else "text" if self.by_letter is None else None

    def settle(self, usual: Form | None) -> tuple[Form, int]:
        """`usual` is the form of the file's other gold answers, if they all have the same."""
        form = self.form or usual
        if form == "text" and self.by_text is not None:
            return "text", self.by_text
        if self.by_letter is not None and (form or self.by_letter == self.by_text):
            return "letter", self.by_letter
        first, second = (ascii_uppercase[place or 0] for place in (self.by_letter, self.by_text))
        raise InputError(
            f"the gold answer {self.given!r} is the letter of option {first}, and also the text of "
            f"option {second}. Write ({first}) or ({second})."
        )


def find_gold(given: str, options: Sequence[str]) -> Gold:
    by_letter = None
    if lettered := _LETTER.fullmatch(given):
        place = ascii_uppercase.find(lettered[1].upper())
        if 0 <= place < len(options) and _loose(lettered[2] or "") in ("", _loose(options[place])):
            by_letter = place
    near = [place for place, option in enumerate(options) if _loose(option) == _loose(given)]
    if given not in options and by_letter is None and len(near) > 1:
        raise InputError(f"the gold answer {given!r} matches several options. Give its letter.")
    by_text = options.index(given) if given in options else next(iter(near), None)
    if by_letter is None and by_text is None:
        raise InputError(
            f"the gold answer {shorten(given, 60)!r} is none of the options. Give an option's "
            f"text, or a letter from A to {ascii_uppercase[len(options) - 1]}."
        )
    return Gold(given, by_letter, by_text)


def _loose(text: str) -> str | float:
    """Spacing and case don't count, and 4.0 is 4."""
    if re.fullmatch(r"[-+]?\d{1,15}(\.\d+)?", text):
        return float(text)
    return " ".join(text.casefold().split())
