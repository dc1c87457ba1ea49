"""The blind first answer, with which every protocol opens."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from moot.core.statement import Statement
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Form
from moot.protocols import fields
from moot.protocols.prompting import PROMPTS

# It can't know the panel's answer yet, so it can only object to deciding at all.
_OBJECTION = replace(
    fields.OBJECTION,
    hint="null, unless a person must look before any answer is acted on. Then say why.",
)


async def answer_alone(chamber: Chamber, names: Collection[str] | None = None) -> list[Statement]:
    """No member sees another's answer. On an open question it is plain Markdown.

    `names` are the members to ask, if not all.
    """
    parts = fields.answer(chamber.question, "Your reasoning, ending in your answer.")
    if chamber.question.kind != "open":
        parts.append(_OBJECTION)
    form = Form(parts, partial(fields.speech, chamber.settings))
    members = [m for m in chamber.panel.members if names is None or m.name in names]
    asks = [Ask(member, PROMPTS["answer"], form) for member in members]
    return await chamber.record("answer", await chamber.ask("answer", asks), round=0)
