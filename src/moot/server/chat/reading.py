"""A chat request as a question for a panel."""

from itertools import groupby

from moot.core.question import Exchange
from moot.inputs.validation import validated
from moot.server.admission import Background
from moot.server.chat.shapes import ChatMessage, ChatRequest
from moot.server.errors import Refusal
from moot.server.offer import Offer
from moot.server.requests import RunRequest

_LABELS = ("user", "metadata", "store", "safety_identifier", "prompt_cache_key", "service_tier")
# Many clients send these whether or not their user chose them.
_AS_IF_UNSET: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "top_p": (1,),
    "presence_penalty": (0,),
    "frequency_penalty": (0,),
    "logprobs": (False,),
    "modalities": (["text"],),
    "response_format": ({"type": "text"},),
    "tool_choice": ("none", "auto"),
    "function_call": ("none", "auto"),
    "parallel_tool_calls": (True, False),
}


def chat_models(offer: Offer) -> dict[str, dict[str, str]]:
    """Each model's id, and what it sets in a request."""
    protocols = {f"moot/{name}": {"protocol": name} for name in offer.protocols}
    return protocols | {f"moot/panels/{name}": {"panel": name} for name in offer.panels}


def find_model(offer: Offer, name: str) -> dict[str, str]:
    models = chat_models(offer)
    if name not in models:
        message = f"There is no such model. Choose from: {', '.join(models)}."
        raise Refusal(404, message, param="model", code="model_not_found")
    return models[name]


def read_chat(chat: ChatRequest, offer: Offer) -> tuple[RunRequest, Background]:
    model = find_model(offer, chat.model)
    for name, value in (chat.model_extra or {}).items():
        if name not in _LABELS and value not in (None, [], {}, *_AS_IF_UNSET.get(name, ())):
            message = f"A panel can't honour the parameter {name[:60]!r}. Leave it out."
            raise Refusal(400, message, param=name[:60], code="unsupported_parameter")
    texts = [(message.role, _text(message)) for message in chat.messages]
    instructions = [text for role, text in texts if role in ("system", "developer")]
    spoken = groupby((pair for pair in texts if pair[0] in ("user", "assistant")), lambda p: p[0])
    turns = [(role, "\n\n".join(text for _, text in said)) for role, said in spoken]
    if not turns or turns[-1][0] != "user" or not turns[-1][1].strip():
        raise Refusal(400, "The last message must be the user's question.", param="messages")
    *earlier, question = [text for _, text in turns]
    if len(earlier) % 2:
        earlier.insert(0, "")  # The assistant spoke first.
    pairs = zip(earlier[::2], earlier[1::2], strict=True)
    request = {
        **model,
        "question": "\n\n".join([*instructions, question]),
        "seed": None if chat.seed is None else chat.seed % 2**31,
        "temperature": chat.temperature,
    }
    history = [Exchange(question=asked, answer=answer) for asked, answer in pairs]
    return validated(RunRequest, request), Background(history)


def _text(message: ChatMessage) -> str:
    calls = any((message.model_extra or {}).get(name) for name in ("tool_calls", "function_call"))
    if calls or message.role in ("tool", "function"):
        raise _unsupported("A panel calls no tools. Leave out the messages about them.")
    if not isinstance(message.content, list):
        return message.content or ""
    if any(part.type != "text" for part in message.content):
        raise _unsupported("A panel reads only text. Leave out images, audio and files.")
    return "\n".join(part.text or "" for part in message.content)


def _unsupported(message: str) -> Refusal:
    return Refusal(400, message, param="messages", code="unsupported_value")
