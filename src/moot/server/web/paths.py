"""Which addresses belong to the web app."""

_SECTIONS = ("", "jury", "runs", "history", "stats", "audit", "sign-in", "sign-out", "static")
TAKE_FILES = ("/", "/jury", "/audit")


def is_page(path: str) -> bool:
    return path.removeprefix("/").partition("/")[0] in _SECTIONS
