"""What the panel is asked, and what counts as an answer."""

from string import ascii_uppercase
from typing import Literal, Self

from pydantic import model_validator

from moot.core.base import Record, Text
from moot.core.cases import Case
from moot.core.documents import Document

Kind = Literal["open", "motion", "choice", "number"]

FOR, AGAINST, CONDITIONAL, NEUTRAL = STANCES = ("FOR", "AGAINST", "CONDITIONAL", "NEUTRAL")
MAX_QUESTION_CHARACTERS = 200_000


class Exchange(Record):
    """An earlier question and its verdict, given to a follow-up as context."""

    question: Text
    answer: Text


class Question(Record):
    text: Text
    kind: Kind = "open"
    options: tuple[Text, ...] = ()
    documents: tuple[Document, ...] = ()
    history: tuple[Exchange, ...] = ()
    then: tuple["Question", ...] = ()
    """Further questions that a roundtable takes in order, on the same documents."""
    case: Case | None = None
    """What a jury decides it on. The documents are then the exhibits."""

    @property
    def positions(self) -> tuple[str, ...]:
        """The answers that a member may choose from: none for open and number questions."""
        return STANCES if self.kind == "motion" else self.options

    @property
    def subject(self) -> str:
        return " ".join([self.text, *self.options, *([self.case.text] if self.case else [])])

    @property
    def lettered(self) -> dict[str, str]:
        return dict(zip(ascii_uppercase, self.options, strict=False))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.text.strip():
            raise ValueError("The question is empty. Say what the panel should decide.")
        if len(self.text) > MAX_QUESTION_CHARACTERS:
            raise ValueError(
                f"The question passes {MAX_QUESTION_CHARACTERS:,} characters. "
                "Give long material as a document instead."
            )
        if self.kind != "choice" and self.options:
            raise ValueError(f"A question of kind {self.kind!r} takes no options.")
        if self.kind == "choice" and not 2 <= len(self.options) <= len(ascii_uppercase):
            raise ValueError(
                f"A choice needs 2 to 26 options; this one has {len(self.options)}. "
                "Give each as an option of its own."
            )
        seen: set[str] = set()
        for option in self.options:
            plain = " ".join(option.casefold().split())
            if not plain:
                raise ValueError("An option is empty. Give it a text or leave it out.")
            if plain in seen:
                raise ValueError(f"The option {option!r} is given twice. Remove the duplicate.")
            seen.add(plain)
        return self
