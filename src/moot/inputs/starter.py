"""The moot.toml that `moot init` writes."""

import json
from collections.abc import Sequence

from moot.models.discovery import Found

_ALTERNATIVES = 8
_HEAD = """\
# Moot's settings for this folder. Flags and the environment override them.
# `moot settings` lists every setting. Keys belong in the environment or .env, not here.

# protocol = "delphi"
# budget = 1.00    # Dollars that one run may cost at most.

# The chair writes up the verdict. It has no vote.
chair = {chair}

# One table for each seat. Only `model` is needed. A seat can also set:
#   name, role, perspective, weight, temperature, reasoning_effort, max_words, max_tokens,
#   templates, api_key_env, and price = {{ input = 1.0, output = 4.0 }} per million tokens.
"""


def starter_config(members: Sequence[str], chair: str, found: Sequence[Found]) -> str:
    seats = [f"[[members]]\nmodel = {_string(model)}\n" for model in members]
    text = _HEAD.format(chair=_string(chair)) + "\n".join(seats)
    for provider in found:
        others = [model for model in provider.models if model not in members][:_ALTERNATIVES]
        if others:
            text += f"\n# Also on offer from {provider.provider}:\n"
            text += "".join(f"#   {_string(model)}\n" for model in others)
    return text


def _string(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)  # A JSON string is a TOML string too.
