"""What the operator allows, and the errors for a request that can't be taken."""

from pydantic import Field

from moot.core.base import Record
from moot.core.errors import InputError, MootError
from moot.core.panel import MAX_SEATS
from moot.core.settings import MAX_ROUNDS
from moot.inputs.text import MEGABYTE


class Limits(Record):
    """Seats, rounds and the like bound what a request asks for, not the operator's panels."""

    body_bytes: int = Field(4 * MEGABYTE, ge=1, description="Size of a request.")
    upload_bytes: int = Field(25 * MEGABYTE, ge=1, description="Size of an upload.")
    uploads: int = Field(500, ge=0, description="Uploads kept at once.")
    seats: int = Field(12, ge=1, le=MAX_SEATS, description="Seats on a panel.")
    rounds: int = Field(6, ge=1, le=MAX_ROUNDS, description="Rounds of discussion.")
    statements: int = Field(50, ge=1, description="Statements at a roundtable or in a jury.")
    questions: int = Field(5, ge=1, description="Questions that one roundtable takes.")
    juries: int = Field(20, ge=1, description="Juries in a study.")
    turns: int = Field(1000, ge=1, description="Turns in the transcripts of one audit.")
    audits: int = Field(4, ge=1, description="Audits under way at once.")
    running: int = Field(128, ge=1, description="Runs carried out at once.")
    waiting: int = Field(256, ge=0, description="Runs that wait for their turn.")
    queued: int = Field(10_000, ge=1, description="With workers, the two together in their place.")

    def check(self, name: str, asked: int | None) -> None:
        most: int = getattr(self, name)
        if asked is not None and asked > most:
            raise InputError(f"This server allows {most} {name} at most, not {asked}.")


class Busy(MootError):
    """The server is full. The same request may be taken later."""


class Conflict(InputError):
    """The run is not in a state to take the request."""
