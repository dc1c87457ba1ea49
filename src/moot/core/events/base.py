"""What every event has."""

from datetime import datetime

from moot.core.base import Record


class BaseEvent(Record):
    """The journal fills in `run_id`, `seq` (from 1, without gaps) and `at`."""

    type: str
    run_id: str = ""
    seq: int = 0
    at: datetime | None = None
    version: int = 1
