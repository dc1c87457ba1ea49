"""One member's task, and the reading or repair of what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from moot.core.answers import Unreadable
from moot.core.calls import Message
from moot.core.events import CallFinished
from moot.core.panel import Member
from moot.engine.caller import Call
from moot.engine.forms import Form
from moot.engine.templates import Template

T = TypeVar("T")

_REPLY_SHOWN_IN_REPAIR = 6000


@dataclass(frozen=True)
class Ask(Generic[T]):
    member: Member
    template: Template
    form: Form[T]
    variables: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Unusable:
    """Why a call gave nothing to count."""

    fault: str
    cause: str
    fix: str = ""
    repairable: bool = True


def read_reply(result: CallFinished, form: Form[T]) -> T | Unusable:
    if result.fault:
        return Unusable(result.fault, result.error or "", repairable=False)
    try:
        if result.assembled is not None:
            return form.read(result.assembled, assembled=True)
        completion = result.completions[0]
        if completion.finish == "length":
            cause = f"The reply was cut off at {result.steps[0].request.max_tokens} tokens."
            return Unusable("cut_off", cause, "Raise max_tokens, or lower reasoning_effort.")
        if completion.finish == "cut":
            return Unusable("cut_off", "The reply was cut off in transit.", "Retry the seat.")
        if completion.finish == "filtered":
            fix = "Reword the question, or seat another model."
            return Unusable("refused", "The provider withheld the reply.", fix, repairable=False)
        if not completion.text.strip():
            return Unusable("empty", "The reply was empty.", "Retry, or seat another model.")
        return form.read(completion.text)
    except Unreadable as error:
        fix = "Retry, or seat a stronger model."
        return Unusable("unreadable", f"The reply could not be read: {error}.", fix)


def repair(call: Call, result: CallFinished, problem: Unusable) -> Call:
    """The same call again, with what was wrong. A small model just gets another seed."""
    messages = call.request.messages
    if problem.fault == "unreadable" and not call.conduct:
        said = result.completions[0].text[:_REPLY_SHOWN_IN_REPAIR]
        note = f"{problem.cause} Send the whole reply again, corrected."
        messages += (Message(role="assistant", content=said), Message(role="user", content=note))
    elif not call.conduct:
        task = f"{messages[-1].content}\n\nYour last try was lost. {problem.cause} Be brief."
        messages = (*messages[:-1], Message(role="user", content=task))
    update = {"messages": messages, "seed": (call.request.seed or 0) + 1}
    return replace(
        call,
        key=call.key.model_copy(update={"attempt": call.key.attempt + 1}),
        request=call.request.model_copy(update=update),
    )
