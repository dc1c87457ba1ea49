"""A pool of personas, one to a line."""

from collections.abc import Sequence

from moot.core.personas import Persona
from moot.reports.blocks import Block, Table


def persona_blocks(pool: Sequence[Persona]) -> list[Block]:
    fields = list(dict.fromkeys(field for persona in pool for field in persona.fields))
    rows = [[each.name, *(each.fields.get(field, "") for field in fields)] for each in pool]
    return [Table(["name", *fields], rows)]
