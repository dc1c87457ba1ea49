"""A question whose right answer is known."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from string import ascii_uppercase

from moot.core.answers import Unreadable, read_position
from moot.core.question import Question

Shown = str | int | float


@dataclass(frozen=True)
class Labelled:
    """Answers are compared as labels: an option's letter or text, as `gold` is, or a number."""

    id: Shown
    where: str
    question: Question
    """Not yet validated: a recorded question may repeat an option."""
    labels: tuple[str, ...]
    """One for each option."""
    gold: str
    numeric: bool = False
    """Whether `gold` was given as a number, and not as text."""
    recorded: Mapping[str, object] | None = None
    """Each model's answer, as the file has it."""
    category: str = ""

    @property
    def fingerprint(self) -> str:
        words = " ".join(self.question.subject.split())
        return sha256(words.encode(errors="replace")).hexdigest()[:10]

    def label_of(self, answer: object) -> str | None:
        """None for what can't be read, which is an abstention."""
        options = self.question.options
        with suppress(Unreadable):
            position = read_position(answer, self.question)
            return self.labels[options.index(position)] if options else position
        return None

    def recorded_label(self, model: str) -> str | None:
        """A recorded letter is a letter, even where an option is spelt the same."""
        answer = (self.recorded or {}).get(model)
        by_letter = dict(zip(ascii_uppercase, self.labels, strict=False))
        if isinstance(answer, str) and answer.strip().upper() in by_letter:
            return by_letter[answer.strip().upper()]
        return self.label_of(answer)

    def in_form_of_gold(self, label: str | None) -> Shown | None:
        if label is not None and self.numeric:
            with suppress(ValueError):
                number = float(label)
                return int(number) if number.is_integer() else number
        return label
