"""Which files of a folder are material for a panel."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from pathlib import Path

from moot.core.errors import InputError
from moot.inputs.text import read_start

SECRET = "possible keys or secrets"

_DEPENDENCY_FOLDERS = {"node_modules", "bower_components", "site-packages", "vendor", "__pycache__"}
_GENERATED = re.compile(r".*(\.lock|-lock\.(json|yaml)|\.min\.(js|css)|\.(js|css)\.map)|go\.sum")
_SECRET_NAME = re.compile(
    r"""
    .*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|env|tfvars|tfstate(\.backup)?)
    | id_(rsa|dsa|ecdsa|ed25519).* | \.env.* | _netrc | htpasswd | kubeconfig
    | (.*[-_.])? (secrets?|credentials?|passwords?|(api|private)[-_]?keys?|service[-_]?account)
      ([-_.].*)? \.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv|xlsx)
    | (secrets?|credentials?|passwords?|tokens?|keys?)(\.txt)? | token\.json
    """,
    re.VERBOSE,
)
_SECRET_TEXT = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY"
    r"|\b(?:AKIA[0-9A-Z]{16}|AIza[\w-]{35}|gh[pousr]_\w{36}|github_pat_\w{40}|hf_[A-Za-z]{34}"
    r"|xox[abp]-[\w-]{20}|sk_live_\w{20}|sk-(?=[\w-]{0,60}\d)[\w-]{32})"
)


def holds_secret(text: str) -> bool:
    return _SECRET_TEXT.search(text) is not None


def is_binary(path: Path) -> bool:
    """A glance at the start, so that a film is skipped unread and not refused for its size."""
    start = read_start(path, 8192)
    return b"\0" in start and not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))


def walk(folder: Path, on_skip: Callable[[Path, str], None]) -> Iterator[Path]:
    """The files below a folder in the order of their names, the same on every system."""
    try:
        entries = sorted(folder.iterdir(), key=lambda path: (path.name.casefold(), path.name))
        reasons = [_reason_to_skip(path) for path in entries]
    except OSError as error:
        raise InputError(f"{error.filename} can't be read: {error.strerror}.") from None
    for path, reason in zip(entries, reasons, strict=True):
        if reason:
            on_skip(path, reason)
        elif path.is_dir():
            yield from walk(path, on_skip)
        else:
            yield path


def _reason_to_skip(path: Path) -> str | None:
    name = path.name.lower()
    if name.startswith((".", "~$")) or name in ("__macosx", "desktop.ini"):
        return "hidden"
    if path.is_symlink() or not (path.is_dir() or path.is_file()):
        return "links or devices"  # A link may lead to files that the user never meant to send.
    if path.is_dir():
        if name in _DEPENDENCY_FOLDERS or (path / "pyvenv.cfg").exists():
            return "dependencies"
        return SECRET if name in ("secrets", "credentials") else None
    if _SECRET_NAME.fullmatch(name):
        return SECRET
    return "generated" if _GENERATED.fullmatch(name) else None
