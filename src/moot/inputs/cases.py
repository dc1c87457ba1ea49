"""Case files, with their exhibits from beside the file or from uploads."""

from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from moot.core.base import Record, Text
from moot.core.cases import JURY_SIZES, Case, read_rule, votes_needed
from moot.core.documents import Document
from moot.core.errors import InputError
from moot.core.personas import Label
from moot.inputs.documents import gather, read_document
from moot.inputs.formats import MAX_DOCUMENT_BYTES
from moot.inputs.structured import parse_data, read_data, validated
from moot.inputs.text import beside, read_bytes

EXAMPLE = "example"
EXAMPLES = Path(__file__).with_name("examples")


class CaseFile(Record):
    """A case with the text of its exhibits. It holds no path, so it can come from a request."""

    case: Case
    exhibits: tuple[Document, ...] = ()
    jurors: int | None = None
    source: Text = "The case"
    """What errors call it."""
    notices: tuple[Text, ...] = ()


class _Exhibit(Record):
    name: Label | None = None
    text: Text | None = None
    file: Text | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.text) == bool(self.file) or not (self.name or self.file):
            raise ValueError("An exhibit needs either a `file`, or a `name` and its `text`.")
        return self


class _Written(Case):
    exhibits: tuple[
        Annotated[_Exhibit, BeforeValidator(lambda e: {"file": e} if isinstance(e, str) else e)],
        ...,
    ] = Field((), max_length=200)
    jurors: int | None = None

    @field_validator("jurors")
    @classmethod
    def _six_or_twelve(cls, jurors: int | None) -> int | None:
        return jurors if jurors is None else checked_size(jurors)

    @field_validator("rule")
    @classmethod
    def _readable(cls, rule: str) -> str:
        read_rule(rule)
        return rule


def checked_size(jurors: int) -> int:
    if jurors not in JURY_SIZES:
        raise InputError(f"A jury has 6 or 12 seats, not {jurors}.")
    return jurors


def check_rule(rule: str, jurors: int, where: str) -> None:
    try:
        votes_needed(rule, jurors)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None


def read_case(path: str | Path) -> CaseFile:
    """A case file, or "example" for the invented case that comes with Moot."""
    file = EXAMPLES / "case.yaml" if path == EXAMPLE else Path(path)
    notices: list[str] = []

    def from_disk(name: str) -> Document:
        data = read_bytes(beside(file, name), MAX_DOCUMENT_BYTES)
        return read_document(name, data, notices.append)

    found = _case_file(str(path), read_data(file), from_disk)
    return found.model_copy(update={"notices": tuple(notices)})


def parse_case(name: str, data: object, uploads: Sequence[Document] = ()) -> CaseFile:
    """From plain data, or from text in the format that `name` ends in. It opens no file.

    An exhibit's `file` is looked up among the uploads, by its last part.
    """

    def uploaded(file: str) -> Document:
        for upload in uploads:
            if upload.name == PureWindowsPath(file).name:
                return upload
        raise InputError(f"{file} was not uploaded. Upload it, or give the exhibit's `text`.")

    return _case_file(name, parse_data(data, name) if isinstance(data, str) else data, uploaded)


def _case_file(source: str, data: object, fetch: Callable[[str], Document]) -> CaseFile:
    written = validated(_Written, data, source)
    if written.jurors:
        check_rule(written.rule, written.jurors, f"{source}: rule")
    exhibits: dict[str, Document] = {}
    for place, exhibit in enumerate(written.exhibits):
        try:
            found = fetch(exhibit.file) if exhibit.file else None
            found = found or Document(name="", pages=(exhibit.text or "",))
            name = exhibit.name or found.name
            if name.casefold() in exhibits:
                raise InputError(f"The name {name!r} is used twice. Rename one.")
        except InputError as error:
            raise InputError(f"{source}: exhibits[{place}]: {error}") from None
        exhibits[name.casefold()] = found.model_copy(update={"name": name})
    return CaseFile(
        case=Case(**{name: getattr(written, name) for name in Case.model_fields}),
        exhibits=gather(exhibits.values()),
        jurors=written.jurors,
        source=source,
    )
