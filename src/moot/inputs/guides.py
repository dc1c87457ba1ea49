"""A discussion guide: what a focus group is shown, and the questions that it takes in order."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from moot.core.base import Record, Text
from moot.core.documents import Document
from moot.core.errors import InputError
from moot.core.personas import Label
from moot.core.question import Kind, Question
from moot.inputs.cases import EXAMPLE, EXAMPLES
from moot.inputs.documents import read_documents
from moot.inputs.structured import read_data, validated
from moot.inputs.text import beside


class Guide(Record):
    questions: tuple[Question, ...]
    documents: tuple[Document, ...]


class _Asked(Record):
    text: Text
    kind: Kind | None = None
    options: tuple[Label, ...] = ()


class _Written(Record):
    material: Text = ""
    documents: tuple[Text, ...] = ()
    questions: tuple[
        Annotated[_Asked, BeforeValidator(lambda q: {"text": q} if isinstance(q, str) else q)], ...
    ] = Field(min_length=1, max_length=30)


def read_guide(path: str | Path) -> Guide:
    """A guide's file, or "example" for the invented focus group that comes with Moot."""
    file = EXAMPLES / "focus-group.yaml" if path == EXAMPLE else Path(path)
    written = validated(_Written, read_data(file), str(file))
    questions = [
        validated(
            Question,
            dict(asked) | {"kind": asked.kind or ("choice" if asked.options else "open")},
            f"{file}: questions[{place}]",
        )
        for place, asked in enumerate(written.questions)
    ]
    try:
        documents = read_documents([beside(file, name) for name in written.documents])
    except InputError as error:
        raise InputError(f"{file}: documents: {error}") from None
    shown = [Document(name="the material", pages=(written.material,))] if written.material else []
    return Guide(questions=tuple(questions), documents=(*shown, *documents))
