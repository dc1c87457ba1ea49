"""What a reply must contain, and how it is asked for and read."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from moot.core.answers import Unreadable
from moot.core.replies import find_fields
from moot.core.schemas import object_schema
from moot.engine.interview import Interview

T = TypeVar("T")
Probe = Callable[[Interview], Awaitable[object]]


@dataclass(frozen=True)
class Field:
    name: str
    schema: dict[str, Any]
    hint: str
    """Tells the model what belongs in it."""
    read: Callable[[object], object]
    """Turns what the model wrote into the value, or raises Unreadable."""
    required: bool = False
    probe: Probe | None = None
    """How to get it out of a small model. Without one, a small model leaves it out."""


@dataclass(frozen=True)
class Form(Generic[T]):
    """Fields, and what to build from them. A form of one field is answered in plain prose."""

    fields: Sequence[Field]
    build: Callable[..., T]
    """Takes the fields that were given, by name. It may raise Unreadable too."""

    @property
    def schema(self) -> dict[str, Any] | None:
        if len(self.fields) == 1:
            return None
        return object_schema({field.name: field.schema for field in self.fields})

    @property
    def instructions(self) -> str:
        if len(self.fields) == 1:
            return ""
        lines = [f"- {field.name}: {field.hint}" for field in self.fields]
        return "\n".join(["Reply with one JSON object, with these fields:", *lines])

    def read(self, reply: str, *, assembled: bool = False) -> T:
        names = [field.name for field in self.fields]
        if assembled:
            given = json.loads(reply)
        else:
            given = {names[0]: reply} if len(names) == 1 else find_fields(reply, names)
        values = {}
        for field in self.fields:
            try:
                if field.name in given:
                    values[field.name] = field.read(given[field.name])
                elif field.required:
                    raise Unreadable("is missing")
            except Unreadable as error:
                raise Unreadable(f"`{field.name}` {error}") from None
        return self.build(**values)

    async def fill(self, interview: Interview) -> str:
        """Get the fields out of a small model one by one, and assemble its reply."""
        for field in self.fields:
            if field.probe:
                interview.said[field.name] = await field.probe(interview)
        return json.dumps(interview.said, ensure_ascii=False)
