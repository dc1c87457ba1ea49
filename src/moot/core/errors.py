"""Errors whose message is written for the user, and is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class MootError(Exception):
    """Something went wrong. The message gives the cause and, where there is one, the fix."""


class InputError(MootError, ValueError):
    """The question, a setting or a file can't be used. Nothing was spent on it."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that doesn't exist, with the nearest one that does."""
    names = sorted(known)
    by_spelling = {known.casefold(): known for known in names}
    if nearest := get_close_matches(name.casefold(), by_spelling, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_spelling[nearest[0]]!r}?")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(names)}.")
