"""The numbers that judges and monitors go by. They are part of the run's settings."""

from moot.core.base import Record


class Thresholds(Record):
    pass
