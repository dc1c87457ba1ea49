"""A judge's filled-in form: the strict schema that is asked for, and the looser one accepted."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from moot.core.schemas import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    array,
    nullable,
    object_schema,
    one_of,
)


class Point(BaseModel):
    id: int
    kind: Literal["claim", "evidence", "filler"] = "claim"
    supports: int | None = None
    restates: int | None = None
    confidence: float = 0.5


class _Reply(BaseModel):
    claim: int
    how: Literal["rebuts", "questions", "concedes", "builds_on"]
    quote: str = ""
    why: str | None = None
    confidence: float = 0.5


class Filled(BaseModel):
    position: str | None = None
    confidence: float | None = None
    points: list[Point]
    replies: list[_Reply]
    agrees: bool | None = None
    objection: str | None = None
    meta: bool | None = None


def schema_of(positions: Sequence[str]) -> dict[str, Any]:
    point = {
        "id": INTEGER,
        "kind": one_of(("claim", "evidence", "filler")),
        "supports": nullable(INTEGER),
        "restates": nullable(INTEGER),
        "confidence": NUMBER,
    }
    reply = {
        "claim": INTEGER,
        "how": one_of(("rebuts", "questions", "concedes", "builds_on")),
        "quote": STRING,
        "why": nullable(STRING),
        "confidence": NUMBER,
    }
    return object_schema(
        {
            **({"position": nullable(one_of(positions))} if positions else {}),
            "confidence": nullable(NUMBER),
            "points": array(object_schema(point)),
            "replies": array(object_schema(reply)),
            "agrees": BOOLEAN,
            "objection": nullable(STRING),
            "meta": BOOLEAN,
        }
    )
