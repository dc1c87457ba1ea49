"""The log of a server or a worker. It names runs, and never quotes them."""

import logging
import sys
import traceback
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from moot.store.appending import TakenOver
from moot.store.database import StoreError

log = logging.getLogger("moot.server")


class _Discreet(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where it was raised, and its type. Its message could quote a prompt or a key."""
        kind, _, trace = ei
        return "".join([*traceback.format_tb(trace), getattr(kind, "__name__", "")])


class _Json(_Discreet, JsonFormatter):
    pass


class _Plain(_Discreet):
    def formatMessage(self, record: logging.LogRecord) -> str:
        run_id = getattr(record, "run_id", None)
        return f"{run_id}  {record.message}" if run_id else record.message


def set_up(as_json: bool | None = None) -> None:
    """Log to standard error: unless told otherwise, as JSON Lines if that is not a terminal."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain())
    if not sys.stderr.isatty() if as_json is None else as_json:
        names = {"levelname": "level", "name": "logger"}
        handler.setFormatter(_Json([*names, "message"], rename_fields=names, timestamp="time"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("moot").setLevel(logging.INFO)


def log_fault(run_id: str, error: Exception) -> None:
    """Why this process stopped driving a run. The run's verdict has the cause in full."""
    about = {"run_id": run_id}
    if isinstance(error, TakenOver):
        log.info("Let go: it was cancelled, deleted or given to another process.", extra=about)
    elif isinstance(error, StoreError):
        log.error("%s", error, extra=about)
    else:
        log.error("Crashed.", exc_info=error, extra=about)
