"""Which speakers a statement names."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from moot.core.statement import Statement
from moot.core.text import STOP_WORDS
from moot.core.transcript import Transcript

_RECENT_SPEAKERS = 40
_LEFT_OVER = re.compile(r"^(?:[\s,:;—–-]|['’]s\b)+")
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "prof", "professor", "judge", "sir"})
_GENERIC = frozenset({"member", "juror", "speaker", "agent", "panelist", "expert", "response"})


def speakers_in_view(transcript: Transcript) -> tuple[str, ...]:
    recent = (entry.speaker for entry in transcript.recent(_RECENT_SPEAKERS))
    return tuple(sorted({*transcript.members[:_RECENT_SPEAKERS], *recent}))


def mentions(statement: Statement, transcript: Transcript) -> tuple[tuple[str, ...], ...]:
    """The other speakers that it names, and those of them that it tags with @."""
    speakers = speakers_in_view(transcript)
    addressed, tagged = [], []
    for name, forms in _forms(speakers).items():
        found = _pattern(forms).findall(statement.text) if name != statement.speaker else []
        if found:
            addressed.append(name)
        if any(form.startswith("@") for form in found):
            tagged.append(name)
    return tuple(addressed), tuple(tagged)


def name_remover(transcript: Transcript) -> Callable[[str], str]:
    """Gives a sentence without those it is spoken to, so that a name never counts as content."""
    forms = _forms(speakers_in_view(transcript)).values()
    names = _pattern(tuple(form for each in forms for form in each)) if forms else None
    return cache(lambda text: _LEFT_OVER.sub("", names.sub("", text) if names else text))


@lru_cache(maxsize=64)
def _forms(speakers: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Each full name, and the first name too where no one else shares it."""
    firsts = {name: _first_name(name) for name in speakers}
    taken = [*firsts.values(), *speakers]
    return {
        name: (name, first) if first and taken.count(first) == 1 else (name,)
        for name, first in firsts.items()
    }


def _first_name(name: str) -> str | None:
    parts = [part for part in name.split() if part.casefold().rstrip(".") not in _TITLES]
    if not parts or parts[0] == name or len(parts[0]) < 3:
        return None
    common = parts[0].casefold() in _GENERIC or parts[0].casefold() in STOP_WORDS
    return None if common else parts[0]


@lru_cache(maxsize=1024)
def _pattern(forms: tuple[str, ...]) -> re.Pattern[str]:
    spellings = []
    for form in sorted(forms, key=len, reverse=True):
        spaced = r"[\s_-]?".join(map(re.escape, re.split(r"[\s_]+", form)))
        spellings.append(f"@(?i:{spaced})")
        if len(form) == 1:  # "A" or "I" is a name only where it is set apart.
            spellings.append(rf"{spaced}(?=[,:]|['’]s)")
        else:  # Case counts, or "will" and "mark" would name Will and Mark.
            spellings += [spaced, rf"(?i:{spaced})(?=[,:])", re.escape(form.capitalize())]
    return re.compile(rf"(?<![\w@])(?:{'|'.join(spellings)})(?!\w)")
