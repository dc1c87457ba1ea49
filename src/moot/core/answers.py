"""Values as models really write them. What could mean two things is refused, never guessed."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from moot.core.question import AGAINST, CONDITIONAL, FOR, NEUTRAL, Question
from moot.core.text import plain
from moot.core.voting import format_number


class Unreadable(ValueError):
    """A reply can't be used. The message is shown to the model when it is asked to repair it."""


_STANCE_WORDS = {
    FOR: ("for", "yes", "support", "in favour", "in favor", "pro", "aye"),
    AGAINST: ("against", "no", "oppose", "con", "nay"),
    CONDITIONAL: ("conditional", "conditionally", "conditionally for"),
    NEUTRAL: ("neutral", "undecided"),
}
_NOTHING = re.compile(r"|none|null|nil|n/?a|not applicable|no|false|nothing|-+")
_NO_OBJECTION = re.compile(
    r"(?:none|nothing|n/?a|not applicable)(?: (?!of\b)\w+){0,3} ?(?:$|[-–—,;.:(])"
    r"|(?:i (?:have|see|raise) |there (?:is|are) )?no (?:\w+ )?(?:objection|concern|blocker)s?\b"
    r"|i (?:have none|do not object|do not have any (?:\w+ )?(?:objection|concern))"
)
_RESERVATION = re.compile(
    r"\b(?:if|unless|provided|but|however|except|only|once|as long as|subject to|assuming)\b"
)
_LETTER = re.compile(r"(?:option |choice |answer )?[(\[]?([a-z])(?:[)\].:]+\s*|\s+[-–—(]\s*|$)(.*)")
_NUMBER = re.compile(
    r"(?P<sign>[-−]?)(?P<currency>[$€£¥]?)\s?(?P<sign2>[-−]?)"
    r"(?P<digits>\d{1,3}(?:[, \u202f]\d{3})+(?!\d)(?:\.\d+)?|\d*\.?\d+(?:[eE][-+]?\d{1,3})?)"
    r"(?P<after>(?: ?[A-Za-z]+\b){0,3})"
)
_SCALES = {"hundred": 2, "thousand": 3, "k": 3, "grand": 3, "lakh": 5, "crore": 7}
_SCALES |= {"million": 6, "mil": 6, "mn": 6, "mio": 6, "m": 6, "mm": 6}
_SCALES |= {"billion": 9, "bn": 9, "b": 9, "trillion": 12, "tn": 12, "t": 12}
_ALSO_UNITS = ("m", "mm", "b", "t")
_LARGEST = 1e100


def bare(value: object) -> str:
    """Lower-case, without emphasis, surrounding quotes or a closing full stop."""
    text = re.sub(r"\*\*|__|`", "", str(value))
    return " ".join(text.casefold().split()).strip("*_\"'“”‘’. ")


def read_text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Unreadable("must be some text")
    return value.strip()


def read_remark(value: object) -> str | None:
    """Text, or None for the many ways of saying that there is nothing to say."""
    if not value or _NOTHING.fullmatch(bare(value)):
        return None
    if isinstance(value, list):
        return " ".join(read_text(item) for item in value)
    return read_text(value)


def read_objection(value: object) -> str | None:
    """Like `read_remark`, and "No concerns from me" is none too."""
    remark = read_remark(value)
    said = plain(bare(remark))
    return None if _NO_OBJECTION.match(said) and not _RESERVATION.search(said) else remark


def read_position(value: object, question: Question) -> str:
    """An option as the user wrote it, a stance, or a number in its plain form."""
    if value is None or isinstance(value, list | dict):
        raise Unreadable("must be a single answer")
    if question.kind == "number":
        return format_number(read_number(value))
    if question.kind == "motion":
        return _read_stance(value)
    return _read_option(value, question)


def _read_stance(value: object) -> str:
    if isinstance(value, bool):
        return FOR if value else AGAINST
    head, *rest = re.split(r"\s*[(:,;.–—]\s*| - ", bare(value), maxsplit=1)
    for stance, spellings in _STANCE_WORDS.items():
        if head.removesuffix(" the motion") not in spellings:
            continue
        # "Yes, if..." is no plain yes.
        if stance == CONDITIONAL or not re.search(rf"{_RESERVATION.pattern}|\bor\b", "".join(rest)):
            return stance
    raise Unreadable(f"must be one of {', '.join(_STANCE_WORDS)}, not {_shown(value)}")


def _read_option(value: object, question: Question) -> str:
    if value in question.options:
        return str(value)
    said = bare(value)
    options = question.options
    found = {o for o in options if said in (bare(o), f"option {bare(o)}")}
    if not found and (lettered := _LETTER.fullmatch(said)):
        letter, rest = lettered[1], lettered[2].strip("() ")
        # Where the options are themselves letters, a letter means the option of that name.
        named = {o for o in options if bare(o) == letter}
        found = named or {o for key, o in question.lettered.items() if key.lower() == letter}
        if found:
            found |= {o for o in options if bare(o) == rest}
        if re.match(r"(or|and)\b", rest):
            found = set()
    if not found:
        head = re.split(r"\s+[(–—-]|[,:;.]\s", said, maxsplit=1)[0]
        others = [o for o in options if re.search(rf"\bor {re.escape(bare(o))}", said)]
        found = set() if others else {o for o in options if bare(o) == head}
    if len(found) != 1:
        raise Unreadable(f"must be exactly one of the options, not {_shown(value)}")
    return found.pop()


def read_number(value: object) -> float:
    """One finite number, from the likes of "$1,200", "1.2k" or "about 3 million users"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(value)
    else:
        found = list(_NUMBER.finditer(str(value).replace("*", "")))
        if len(found) != 1:
            raise Unreadable(f"must be one number, not {_shown(value)}")
        match = found[0]
        number = Decimal(re.sub(r"[, \u202f]", "", match["digits"]))
        for word in match["after"].split():
            scale = _SCALES.get(word.lower().removesuffix("s") if len(word) > 3 else word.lower())
            if not scale:
                break
            if word in _ALSO_UNITS and not match["currency"]:
                raise Unreadable(f"must be a plain number: {word!r} could be a unit or a scale")
            number = number.scaleb(scale)
        number = -number if match["sign"] or match["sign2"] else number
    if not number.is_finite() or abs(number) > _LARGEST:
        raise Unreadable(f"must be a finite number, not {_shown(value)}")
    return float(number)


def read_confidence(value: object) -> float | None:
    """From 0 to 1, given as 0.8, 80, "80%" or "8/10". A word or a range is no figure."""
    said = bare(value) if isinstance(value, str) and not value.startswith(".") else str(value)
    if (isinstance(value, float) and math.isnan(value)) or said in ("nan", "inf", "infinity"):
        raise Unreadable(f"must be a number from 0 to 1, not {_shown(value)}")
    if not re.search(r"\d", said) or re.search(r"\d%? ?(?:[-–]|to) ?\.?\d", said):
        return None
    if ratio := re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:/|out of) ?([1-9]\d*)", said):
        confidence = float(ratio[1]) / float(ratio[2])
    else:
        confidence = read_number(value)
        confidence /= 100 if "%" in said or confidence > 1 else 1
    if not 0 <= confidence <= 1:
        raise Unreadable(f"must be a number from 0 to 1, not {_shown(value)}")
    return confidence


def read_word(value: object, allowed: Sequence[str]) -> str:
    """One of a few fixed words, which may be followed by a remark."""
    head = re.split(r"[(:,;.–—]| - ", bare(value))[0].strip()
    for word in allowed:
        if head == word.casefold():
            return word
    raise Unreadable(f"must be one of {', '.join(allowed)}, not {_shown(value)}")


def read_labels(value: object, labels: Sequence[str]) -> tuple[str, ...]:
    """Distinct labels such as "Response A", from a list, a numbered list or "B > A"."""
    if isinstance(value, str):
        items: list[object] = [] if read_remark(value) is None else list(_split_labels(value))
    elif isinstance(value, list):
        items = value
    elif value is None:
        items = []
    else:
        raise Unreadable("must be a list of labels")
    by_letter = {label.split()[-1].casefold(): label for label in labels}
    found = []
    for item in items:
        match = re.fullmatch(
            r"(?:\d+[.):]\s*|- )?(?:response )?(\w)(?:\s*[(:–—-].*|\))?", bare(item)
        )
        if not match or match[1] not in by_letter:
            raise Unreadable(f"holds {_shown(item)}, which is none of {', '.join(labels)}")
        found.append(by_letter[match[1]])
    if len(set(found)) != len(found):
        raise Unreadable("names a label twice")
    return tuple(found)


def _split_labels(text: str) -> list[str]:
    lines = [line for line in text.strip().split("\n\n")[0].splitlines() if line.strip()]
    if len(lines) > 1:
        return lines
    return re.split(r"\s*(?:[,>;]|\band\b|\s(?=\d+[.)]))\s*", lines[0].strip("[] "))


def read_ranking(value: object, labels: Sequence[str]) -> tuple[str, ...]:
    ranking = read_labels(value, labels)
    if missing := [label for label in labels if label not in ranking]:
        raise Unreadable(f"leaves out {', '.join(missing)}")
    return ranking


def read_ids(value: object, known: Sequence[int]) -> tuple[int, ...]:
    """The claim numbers that it cites. One that was never put to the member cites nothing."""
    cited = (int(digits) for digits in re.findall(r"\b[A-Za-z]?(\d{1,9})\b", str(value)))
    return tuple(dict.fromkeys(number for number in cited if number in known))


def _shown(value: object) -> str:
    return repr(value if len(str(value)) <= 60 else f"{str(value)[:60]}…")
