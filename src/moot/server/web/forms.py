"""What a form sent, kept as it was typed so that it can be shown again beside an error."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import MultiDict
from starlette.requests import Request

from moot.core.base import storable
from moot.core.errors import InputError
from moot.server.limits import Limits

R = TypeVar("R", bound=BaseModel)
File = tuple[str, bytes]
_LONGEST_NAME = 200


@dataclass
class Typed:
    values: MultiDict
    files: dict[str, list[File]] = field(default_factory=dict)

    @classmethod
    async def of(cls, request: Request) -> Self:
        """A GET's query fills the form in advance."""
        if request.method != "POST":
            return cls(MultiDict([(n, storable(v)) for n, v in request.query_params.multi_items()]))
        typed = cls(MultiDict())
        limits: Limits = request.app.state.service.offer.limits
        async with request.form(max_part_size=limits.body_bytes) as form:
            for name, value in form.multi_items():
                if isinstance(value, str):
                    typed.values.append(name, storable(value).replace("\r\n", "\n"))
                elif value.filename:
                    file = storable(value.filename)[-_LONGEST_NAME:], await value.read()
                    typed.files.setdefault(name, []).append(file)
        return typed

    def text(self, name: str) -> str:
        return str(self.values.get(name, "")).strip()

    def all(self, name: str) -> list[str]:
        return self.values.getlist(name)

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).splitlines() if line.strip()]

    def texts(self, *names: str) -> dict[str, object]:
        return {name: self.text(name) for name in names}


def filled(kind: type[R], fields: Mapping[str, object]) -> R:
    """A request from a form's text. A field that was left empty is not given."""
    given = {name: value for name, value in fields.items() if value not in ("", [], None)}
    try:
        return kind.model_validate(given, strict=False)
    except ValidationError as error:
        found = error.errors()[0]
        name = str(found["loc"][0]).replace("_", " ")
        if found["type"] == "missing":
            raise InputError(f"Fill in the {name}.") from None
        raise InputError(f"{name.capitalize()}: {found['msg']}.") from None
