"""What YAML, TOML and JSON share: the limit on nesting, and the slips of those who type them."""

import re

MAX_DEPTH = 50
TOO_DEEP = f"nesting passes the limit of {MAX_DEPTH} levels"
BACKSLASH = "In double quotes a backslash starts an escape. Write a path with / instead"
CURLY_QUOTES = 'Replace the curly quotes with straight ones (")'


def depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth, value), default=0) if isinstance(value, list) else 0


def likely_cause(text: str, place: int) -> str | None:
    """Why a parser stopped at this place, where its own message would not say."""
    if text.startswith(tuple("“”„‘’"), place):
        return CURLY_QUOTES
    if re.fullmatch(r"\d,\d", text[max(place - 1, 0) : place + 2]) or re.fullmatch(
        r"\d,\d", text[max(place - 2, 0) : place + 1]
    ):
        return "Write a number with a decimal point and no commas"
    return None
