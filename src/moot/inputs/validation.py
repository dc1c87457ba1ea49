"""Pydantic's errors, reworded for the person who wrote the file or the flag."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from moot.core.errors import InputError, unknown

MAX_PROBLEMS_SHOWN = 5

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[int | str, ...]


def validated(model: type[Model], data: object, source: str = "") -> Model:
    """Build a model, or raise one InputError that names the source and each faulty place."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        problems = list(dict.fromkeys(_problems(model, data, failure.errors(), source)))
    if (hidden := len(problems) - MAX_PROBLEMS_SHOWN) > 0:
        problems[MAX_PROBLEMS_SHOWN:] = [f"And {hidden} more."]
    raise InputError("\n".join(problems))


def _problems(
    model: type[BaseModel], data: object, errors: list[ErrorDetails], source: str
) -> Iterator[str]:
    placed = [(_place(error, data), error) for error in errors]
    parents = {place[:length] for place, _ in placed for length in range(len(place))}
    specific = {place for place, error in placed if not error["type"].endswith("_type")}
    misspelt = {place[:-1] for place, error in placed if error["type"] == "extra_forbidden"}
    told: set[Place] = set()
    for place, error in placed:
        kind = error["type"]
        # Each branch of a union complains, and a list that lost an item is then "too short".
        if (kind.endswith("_type") or kind == "too_short") and place in parents:
            continue
        if (kind.endswith("_type") and place in specific) or place in told:
            continue
        if kind == "missing" and place[:-1] in misspelt:
            continue
        told.add(place)
        where = place[:-1] if kind == "extra_forbidden" else place
        yield ": ".join(filter(None, (source, _written(where), _cause(model, place, error))))


def _place(error: ErrorDetails, data: Any) -> Place:
    """The error's path through the data, without pydantic's labels for a union's branches."""
    steps = error["loc"]
    place: list[int | str] = []
    for index, step in enumerate(steps):
        last = index == len(steps) - 1
        if _holds(data, step):
            data = data[step]
        elif not (last and error["type"] in ("missing", "extra_forbidden")) and _is_label(step):
            continue
        place.append(step)
    return tuple(place)


def _holds(data: object, step: int | str) -> bool:
    if isinstance(data, list | tuple):
        return isinstance(step, int) and step < len(data)
    return isinstance(data, Mapping) and step in data


def _is_label(step: int | str) -> bool:
    # A step that the data lacks may still be a field, which a validator put there.
    label = r"[A-Z]|.*[\[-]|(?:str|int|float|bool|none|path)$"
    return isinstance(step, str) and re.match(label, step) is not None


def _written(place: Place) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in place).removeprefix(".")


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(getattr(annotation, "__value__", annotation)):
        yield from _models(inner)


def _fields_at(model: type[BaseModel], place: Place) -> set[str]:
    """The names that are allowed at a place. Indexes and a dict's keys leave the type as it is."""
    fields = [_fields(model)]
    for step in map(str, place):
        inner = [m for known in fields if step in known for m in _models(known[step])]
        fields = list(map(_fields, inner)) or fields
    return {name for known in fields for name in known}


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _cause(model: type[BaseModel], place: Place, error: ErrorDetails) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return str(unknown("field", str(place[-1]), _fields_at(model, place[:-1])))
    if kind in ("value_error", "assertion_error"):
        return str(context["error"])
    if given is None and place:
        return "This is empty. Give it a value, or remove it."
    if kind in ("literal_error", "enum", "union_tag_invalid"):
        choices = re.findall(r"'([^']*)'", context.get("expected") or context["expected_tags"])
        if choices:
            return str(unknown("value", str(context.get("tag", given)), choices))
    if kind == "missing":
        return "This is required. Add it."
    if kind in ("model_type", "dict_type", "model_attributes_type"):
        return "This should be a set of names with values, such as `name: value`."
    if kind in ("tuple_type", "list_type", "set_type", "frozen_set_type"):
        return "This should be a list."
    if kind == "string_type" and isinstance(given, int | float):
        return "This should be text. Put it in quotes."
    if kind.endswith("_parsing") and re.fullmatch(r"-?\d[\d. ]{0,20},[\d,.]{1,20}", str(given)):
        return f"Write {given!r} with a decimal point and no thousands separator."
    message = re.sub(r"^(Input|String|Tuple|List|Value)\b", "This", error["msg"])
    message = re.sub(r" after validation|, unable to .*", "", message)
    # Text is not echoed: it may be a key that was pasted in the wrong place.
    return f"{message}, not {given}." if isinstance(given, int | float) else f"{message}."
