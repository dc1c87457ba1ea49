"""Turn messages into the tokens that the model reads."""

import re
import secrets
from collections.abc import Sequence

from moot.core.calls import Message
from moot.models.embedded.server import Server


def prompt_tokens(server: Server, messages: Sequence[Message], timeout: float) -> list[int]:
    """Only the chat template yields special tokens: in a message, <|im_end|> is plain text."""

    def tokenize(text: str, *, special: bool, first: bool = False) -> list[int]:
        body = {"content": text, "parse_special": special, "add_special": first}
        tokens: list[int] = server.post("/tokenize", body, timeout)["tokens"]
        return tokens

    # A message that spells a special token passes through the template as a marker. The others
    # stay in place, so that they are split into tokens just as they were in training.
    marker = secrets.token_hex()
    set_aside: list[list[int]] = []
    turns = []
    for message in messages:
        content = message.content
        plain = tokenize(content, special=False)
        if plain != tokenize(content, special=True):
            content = f"{marker}{len(set_aside)}{marker}"
            set_aside.append(plain)
        turns.append({"role": message.role, "content": content})

    prefill = turns.pop()["content"] if turns and turns[-1]["role"] == "assistant" else ""
    body = {"messages": turns, "chat_template_kwargs": {"enable_thinking": False}}
    text = server.post("/apply-template", body, timeout)["prompt"] + prefill

    opening, *rest = re.split(rf"{marker}(\d+){marker}", text)
    tokens = tokenize(opening, special=True, first=True)
    for index, following in zip(rest[::2], rest[1::2], strict=True):
        tokens += set_aside[int(index)] + tokenize(following, special=True)
    return tokens
