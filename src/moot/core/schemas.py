"""Reply schemas, in the part of JSON Schema that every provider accepts."""

from collections.abc import Sequence
from typing import Any

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
NUMBER = {"type": "number"}
BOOLEAN = {"type": "boolean"}

_LONGEST_ENUMERATED = 100


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """In the shape that providers' strict modes demand: all required, and nothing else."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def nullable(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}


def array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def one_of(values: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(values)}


def can_enumerate(values: Sequence[str]) -> bool:
    """OpenAI refuses quotes and line breaks in an enum, and caps its total length."""
    return all(
        len(value) <= _LONGEST_ENUMERATED and value.isprintable() and not set(value) & set('"\\')
        for value in values
    )
