"""Take a key out of a provider's message, even where it is shortened or masked."""

import re

_WORD = re.compile(r"[\w*•…+/=-]+(?:\.+[\w*•…+/=-]+)*")
_MASK = re.compile(r"[*•…]+|\.{2,}|x{4,}", re.IGNORECASE)
_TELLING_RUN = 8
_TELLING_END = 4


def redact(text: str, key: str | None) -> str:
    if not key:
        return text
    runs = {key[i : i + _TELLING_RUN] for i in range(len(key) - _TELLING_RUN + 1)}

    def reveals(word: str) -> bool:
        return any(run in word for run in runs) or any(
            len(piece) >= _TELLING_END and (key.startswith(piece) or key.endswith(piece))
            for piece in _MASK.split(word)
        )

    return _WORD.sub(lambda w: "[key]" if reveals(w[0]) else w[0], text.replace(key, "[key]"))
