"""Protocols and monitors: the built-in ones, and those that other packages declare."""

from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import cast

from moot.core.errors import unknown
from moot.engine.chamber import Protocol
from moot.moderator import MONITORS, Monitor

BUILT_IN = ("council", "delphi", "vote", "auto", "debate", "roundtable")
# These start from a case, an earlier run or a file, not a bare question, so they are not listed.
_UNLISTED = {"jury": "jury", "study": "jury", "interview": "interview", "evaluation": "evaluation"}


@cache
def _plugins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="moot.protocols")}


def protocol_names() -> list[str]:
    return [*BUILT_IN, *sorted(_plugins().keys() - set(BUILT_IN))]


def find_protocol(name: str) -> Protocol:
    if name in BUILT_IN or name in _UNLISTED:
        module = import_module(f"moot.protocols.{_UNLISTED.get(name, name)}")
        return cast(Protocol, getattr(module, name))
    if name in _plugins():
        return cast(Protocol, _plugins()[name].load())
    raise unknown("protocol", name, protocol_names())


@cache
def monitors() -> tuple[Monitor, ...]:
    """In order of priority. Other packages' monitors yield to the built-in ones."""
    points = sorted(entry_points(group="moot.monitors"), key=lambda point: point.name)
    return (*MONITORS, *(point.load() for point in points))
