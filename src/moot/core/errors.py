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
    if nearest := get_close_matches(name.lower(), names, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {nearest[0]!r}?")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(names)}.")
