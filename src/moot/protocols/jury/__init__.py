"""A mock jury, and studies of many."""

from moot.protocols.jury.deliberation import jury
from moot.protocols.jury.studies import study

__all__ = ["jury", "study"]
