"""Personas from a file or the built-in pool."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from moot.core.base import Record
from moot.core.errors import InputError, unknown
from moot.core.panel import JUDGE
from moot.core.personas import Persona, Voice
from moot.inputs.structured import DATA_FORMATS, parse_data, validated
from moot.inputs.tables import Row, Table, parse_table
from moot.inputs.text import decode, read_bytes

POOL = Path(__file__).with_name("pool.yaml")
_TRAIT = "trait_"
_COLUMNS = {
    **{name: name for name in (*Persona.model_fields, *Voice.model_fields) if name != "traits"},
    **{f"voice_{name}": name for name in Voice.model_fields},
    "sentence_style": "style",
    "leadership_level": "leadership",
    "openness_to_persuasion": "openness",
}


class _File(Record):
    personas: tuple[Persona, ...]


@cache
def built_in_pool() -> tuple[Persona, ...]:
    return read_personas(POOL)


def read_personas(path: str | Path) -> tuple[Persona, ...]:
    return parse_personas(str(path), read_bytes(path))


def parse_personas(name: str, data: bytes) -> tuple[Persona, ...]:
    """From YAML, TOML, JSON, CSV, TSV or XLSX, by the ending of the name."""
    if Path(name).suffix.lower() not in DATA_FORMATS:
        table = parse_table(name, data, ["name"], _COLUMNS)
        for column in table.columns:
            if column not in _COLUMNS and not column.startswith(_TRAIT):
                raise InputError(
                    f"{name}, the header: {unknown('column', column, set(_COLUMNS.values()))} "
                    f"For a field of your own, name the column {_TRAIT}{column}."
                )
        places = [table.where(row) for row in table.rows]
        return checked([_from_row(table, row) for row in table.rows], places)
    given = parse_data(decode(data, name), name)
    listed = validated(_File, {"personas": given} if isinstance(given, list) else given, name)
    if not listed.personas:
        raise InputError(f"{name} lists no personas.")
    return checked(listed.personas, places_in(name, listed.personas))


def places_in(source: str, personas: Sequence[Persona]) -> list[str]:
    return [f"{source}: personas[{n}]".removeprefix(": ") for n in range(len(personas))]


def checked(personas: Sequence[Persona], places: Iterable[str]) -> tuple[Persona, ...]:
    """Each must have a name of its own."""
    seen: set[str] = set()
    for persona, place in zip(personas, places, strict=True):
        name = " ".join(persona.name.casefold().split())
        if not name:
            raise InputError(f"{place}: This persona has no name. Add one.")
        if name in seen:
            raise InputError(f"{place}: The name {persona.name!r} is used twice. Rename one.")
        if name in (JUDGE.casefold(), "chair"):
            raise InputError(f"{place}: The name {persona.name!r} is kept. Choose another.")
        seen.add(name)
    return tuple(personas)


def _from_row(table: Table, row: Row) -> Persona:
    cells = {column: cell for column, cell in row.cells.items() if cell}
    voice = {"style": cells.pop("voice")} if "voice" in cells else {}
    voice |= {column: cells.pop(column) for column in Voice.model_fields if column in cells}
    traits = {c.removeprefix(_TRAIT): cells.pop(c) for c in list(cells) if c.startswith(_TRAIT)}
    return validated(Persona, {**cells, "voice": voice, "traits": traits}, table.where(row))
