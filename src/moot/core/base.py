"""The building blocks of every stored record."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases and UTF-8 refuse."""
    if text.isascii():  # Many times quicker.
        return text.replace("\x00", "\ufffd")
    return _UNSTORABLE.sub("\ufffd", text)


Text = Annotated[str, BeforeValidator(lambda v: storable(v) if isinstance(v, str) else v)]


class Record(BaseModel):
    """Immutable typed data that refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
