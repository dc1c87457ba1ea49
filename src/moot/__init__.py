"""Put a question to a panel of language models and get a verdict you can audit."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moot.api.audit import audit
    from moot.api.client import Moot
    from moot.api.moderator import Moderator
    from moot.api.shortcuts import ask, ask_async, calibrate, evaluate, stream
    from moot.core.errors import InputError, MootError
    from moot.core.events import Event
    from moot.core.panel import Member
    from moot.core.settings import Settings
    from moot.core.verdict import Verdict

# Imported on first use, so that `moot --help` starts at once.
_HOMES = {
    "Event": "core.events",
    "InputError": "core.errors",
    "Member": "core.panel",
    "Moderator": "api.moderator",
    "Moot": "api.client",
    "MootError": "core.errors",
    "Settings": "core.settings",
    "Verdict": "core.verdict",
    "ask": "api.shortcuts",
    "ask_async": "api.shortcuts",
    "audit": "api.audit",
    "calibrate": "api.shortcuts",
    "evaluate": "api.shortcuts",
    "stream": "api.shortcuts",
}
__all__ = [
    "Event",
    "InputError",
    "Member",
    "Moderator",
    "Moot",
    "MootError",
    "Settings",
    "Verdict",
    "ask",
    "ask_async",
    "audit",
    "calibrate",
    "evaluate",
    "stream",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'moot' has no attribute {name!r}")
        return getattr(import_module(f"moot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
