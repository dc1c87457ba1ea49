"""Scripted members that can sit through any protocol, by filling in whatever they are asked."""

import asyncio
import re

from moot.testing import Price, ScriptedModel

REASONS = [
    "Backups restore in minutes because snapshots are cheap.",
    "Hiring gets easier since most engineers know the tooling.",
    "Licence fees would swallow a third of the yearly margin.",
    "Latency doubles for customers in distant regions.",
    "Auditors already approved the present arrangement.",
    "Migration scripts exist and were rehearsed twice.",
]
PRICE = Price(input=1, output=4)


def prompt_of(request):
    return "\n".join(message.content for message in request.messages)


def stage_of(schema):
    """Which task a reply schema belongs to. Plain prose has none."""
    names = (schema or {}).get("properties", {})
    for field, stage in {
        "unacceptable": "rank",
        "decision": "reflect",
        "options": "write_up",
    }.items():
        if field in names:
            return stage
    return "answer"


def labels_by_text(prompt, *texts):
    """The labels under which a prompt shows these texts, in the texts' order."""
    shown = dict(re.findall(r"^(Response \w).*\n> (.*)", prompt, re.M))
    return [label for text in texts for label in shown if text in shown[label]]


def blank(schema):
    """The least that a schema allows."""
    if "anyOf" in schema:
        return None
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: blank(part) for name, part in schema["properties"].items()}
    return {"array": [], "string": "Noted.", "boolean": False}.get(schema["type"], 0.8)


def fill(schema, prompt, text, position=None, **fields):
    """A valid reply. A field may be given as a function of the prompt."""
    if schema is None:
        return text
    reply = blank(schema) | {"text": text}
    if "ranking" in reply:
        # By content, so that every member has the same taste whatever the labels.
        shown = dict(re.findall(r"^(Response \w).*\n> (.*)", prompt, re.M))
        reply["ranking"] = sorted(shown, key=shown.get)
    given = {"decision": "AFFIRM", **({} if position is None else {"position": position}), **fields}
    for name, value in given.items():
        if name in reply:
            reply[name] = value(prompt) if callable(value) else value
    return reply


def panelist(spec, position=None, text=None, *, price=PRICE, delay=0, **stages):
    """`stages` changes one stage's reply: with fields to override, or with a whole reply."""
    text = text or REASONS[sum(spec.encode()) % len(REASONS)]

    async def respond(request):
        for _ in range(delay):
            await asyncio.sleep(0.002)
        special = stages.get(stage_of(request.reply_schema), {})
        if not isinstance(special, dict):
            return special(request) if callable(special) else special
        given = {"text": text, "position": position, **special}
        return fill(request.reply_schema, prompt_of(request), **given)

    return ScriptedModel(spec, respond, price=price)


def panel_of(*positions, **shared):
    return [
        panelist(f"test:model-{i}", position, REASONS[i % len(REASONS)], **shared)
        for i, position in enumerate(positions)
    ]


def chair(text="The panel weighed cost against risk."):
    return panelist("test:chair", text=text)


def broken(spec, error):
    return ScriptedModel(spec, lambda request: error, price=PRICE)
