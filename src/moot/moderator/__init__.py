"""Monitors turn a transcript into signals, and the moderator rules on them in order of priority.

After each statement or parallel round: append it to the transcript, then call `moderate` once.
"""

from moot.moderator.dissent import close_dissents, dissent_owed, must_answer
from moot.moderator.responsiveness import claims_to_put, responsiveness
from moot.moderator.ruling import MONITORS, Monitor, Ruling, moderate

__all__ = [
    "MONITORS",
    "Monitor",
    "Ruling",
    "claims_to_put",
    "close_dissents",
    "dissent_owed",
    "moderate",
    "must_answer",
    "responsiveness",
]
