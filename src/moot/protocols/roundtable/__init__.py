"""Roundtable: personas talk in turn, and the room's reactions are the finding."""

from moot.protocols.roundtable.course import roundtable

__all__ = ["roundtable"]
