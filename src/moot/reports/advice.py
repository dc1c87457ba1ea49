"""Errors and notices for a reader who has no command line."""

import re

# Each is a whole message, so nothing that a user typed can be mistaken for a flag.
_REWORDED = {
    r"--(\S+) applies to (\w+)\. Add: --protocol (\w+)": (
        r'"\1" applies to \2. Leave it out, or choose the protocol \3.'
    ),
    r"Use only one of --option, --motion and --number\.": (
        "Give only one of options, motion and number."
    ),
    r"(Assigned sides need something to be for): .*": r"\1: ask a motion or a choice.",
    r"--min-statements (\d+) is more than --max-statements (\d+)\.": (
        r"min_statements \1 is more than max_statements \2."
    ),
    r"(\d+ models don't fit in \d+ seats)\. Raise --seats\.": r"\1. Ask for more seats.",
    r"--rule: (.*)": r"Rule: \1",
    r"--juries (takes .*)": r"A study's number of juries \1",
    r"(Say which jury, from 1 to \d+), with --jury\.": r'\1, in "jury".',
    r"(A supervised debate .* start it) with --mode participatory\.": r"\1 in participatory mode.",
    r"(Run \w+ is being driven by another process)\. .*": r"\1. Wait for it, or cancel it.",
    r"(There is no run .*\.) List them with: moot runs": r"\1",
    r"(The price of .* is unknown), so --budget can't be held\. .*": (
        r"\1, so a budget can't be held. Limit the number of calls as well."
    ),
    r"(The price of .* is unknown)\. Only --max-calls limits what it spends\.": (
        r"\1. Only the cap on calls limits what it spends."
    ),
    r"(.* would send the text to .*), and --local-only forbids that\. .*": (
        r"\1, and this server keeps text on its own machine. Choose another model."
    ),
    r"(The calibration was learned on .* question\.) Ask with --.*": r"\1",
    r"(The embedded model is small .* wrong\.) Seat stronger ones with --model.*": r"\1",
    r"(An open question has no sides, .*) Ask with --motion or --option to get that\.": (
        r"\1 Ask a motion or a choice to get that."
    ),
    r"(The budget left no room to repair an unusable reply\.) To ask again, .*": (
        r"\1 To ask again, retry the failed seats with a larger one."
    ),
}


def without_flags(message: str) -> str:
    for whole, instead in _REWORDED.items():
        if found := re.fullmatch(whole, message, re.DOTALL):
            return found.expand(instead)
    return message
