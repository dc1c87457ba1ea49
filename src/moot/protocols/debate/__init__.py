"""Debate: moderated rounds of argument, then a private ballot."""

from moot.protocols.debate.rounds import debate

__all__ = ["debate"]
