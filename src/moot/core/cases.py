"""What a jury is given: the case, the verdict form and the rule for deciding."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from moot.core.base import Record, Text
from moot.core.errors import unknown
from moot.core.personas import Label

YES_NO = ("yes", "no")
JURY_SIZES = (6, 12)
CAVEAT = (
    "Simulated jurors have not been validated against real ones. "
    "Use this to find weak points in an argument, not to predict a verdict."
)

Answer = str | float | dict[str, float]
"""An option, an amount, or each party's share of the fault."""


def spells_yes_and_no(options: Iterable[str]) -> bool:
    return sorted(map(str.casefold, options)) == sorted(YES_NO)


class FormQuestion(Record):
    id: Label = Field(pattern=r"^[\w-]{1,40}$")
    text: Text = Field(min_length=1)
    kind: Literal["yes_no", "choice", "amount", "shares"] = "yes_no"
    options: tuple[Label, ...] = Field((), max_length=26)
    parties: tuple[Label, ...] = Field((), max_length=26)
    """Those among whom the fault is shared."""
    maximum: float | None = Field(None, gt=0)
    only_if: dict[Label, Label] = Field(default_factory=dict)
    """The answers to earlier questions, by id, after which this one applies."""

    @property
    def choices(self) -> tuple[str, ...]:
        """What a juror votes among: nothing, for an amount or shares."""
        return self.options or (YES_NO if self.kind == "yes_no" else ())

    def applies(self, answers: Mapping[str, Answer | None]) -> bool:
        return all(
            str(answers.get(earlier)).casefold() == wanted.casefold()
            for earlier, wanted in self.only_if.items()
        )

    @model_validator(mode="before")
    @classmethod
    def _kind_by_its_lists(cls, given: object) -> object:
        if isinstance(given, dict) and "kind" not in given:
            if "parties" in given:
                return given | {"kind": "shares"}
            if "options" in given:
                return given | {"kind": "choice"}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        spelt_out = spells_yes_and_no(self.options)
        for name, kind in (("options", "choice"), ("parties", "shares")):
            items = getattr(self, name)
            if self.kind == kind and len(items) < 2:
                raise ValueError(f"A question of kind {kind} needs two or more {name}.")
            if len({item.strip().casefold() for item in items} - {""}) < len(items):
                raise ValueError(f"One of its {name} is empty or is given twice.")
            if items and self.kind != kind and not (self.kind == "yes_no" and spelt_out):
                raise ValueError(f"Only a question of kind {kind} takes {name}.")
        if self.maximum and self.kind != "amount":
            raise ValueError("Only a question of kind amount takes a maximum.")
        return self


class Case(Record):
    """Its exhibits are the documents of the question that carries it."""

    title: Text = Field("The case", min_length=1)
    facts: Text = Field(min_length=1)
    arguments: dict[Text, Text] = Field(min_length=2)
    """Each side's, by the side's name."""
    instructions: Text = Field(min_length=1)
    burden: Text = Field(min_length=1)
    form: tuple[FormQuestion, ...] = Field(min_length=1, max_length=30)
    sides: Label
    """The id of the question that defines the sides."""
    rule: Label = "unanimous"

    @property
    def deciding(self) -> FormQuestion:
        return next(question for question in self.form if question.id == self.sides)

    @property
    def text(self) -> str:
        return " ".join([self.facts, *self.arguments.values(), self.instructions, self.burden])

    @model_validator(mode="after")
    def _check(self) -> Self:
        earlier: dict[str, FormQuestion] = {}
        for place, question in enumerate(self.form):
            if question.id.casefold() in map(str.casefold, earlier):
                raise ValueError(f"form[{place}].id: {question.id!r} is used twice. Rename one.")
            for name, wanted in question.only_if.items():
                if fault := self._fault_in_condition(name, wanted, earlier):
                    raise ValueError(f"form[{place}].only_if: {fault}")
            earlier[question.id] = question
        if self.sides not in earlier:
            raise ValueError(f"sides: {unknown('question', self.sides, earlier)}")
        if self.deciding.only_if or not self.deciding.choices:
            raise ValueError("sides: Name a yes_no or choice question that always applies.")
        return self

    def _fault_in_condition(
        self, name: str, wanted: str, earlier: Mapping[str, FormQuestion]
    ) -> str | None:
        ids = [question.id for question in self.form]
        if name not in ids:
            return str(unknown("question", name, ids))
        if name not in earlier or not earlier[name].choices:
            return f"{name!r} must be an earlier question, of kind yes_no or choice."
        if wanted.casefold() not in map(str.casefold, earlier[name].choices):
            return str(unknown("answer", wanted, earlier[name].choices))
        return None


def answer_in_words(answer: Answer) -> str:
    if isinstance(answer, dict):
        return ", ".join(f"{party} {share:g}%" for party, share in answer.items())
    return answer if isinstance(answer, str) else f"{answer:,.2f}".removesuffix(".00")


def read_rule(rule: str) -> tuple[int, int] | None:
    """N and M, from "N of M". None for a unanimous rule."""
    if rule.strip().casefold() == "unanimous":
        return None
    if not (found := re.fullmatch(r"(\d{1,3})[ -]*(?:of|out of|/)[ -]*(\d{1,3})", rule.strip())):
        raise ValueError(f'Write "unanimous" or the likes of "9 of 12", not {rule!r}.')
    return int(found[1]), int(found[2])


def votes_needed(rule: str, jurors: int) -> int:
    needed, among = read_rule(rule) or (jurors, jurors)
    if among != jurors or needed > jurors:
        raise ValueError(f"A jury of {jurors} can't decide by {rule}. Change the rule or the size.")
    if 2 * needed <= jurors:
        raise ValueError(f"Both sides could reach {rule}. Ask for more than half of the jurors.")
    return needed
