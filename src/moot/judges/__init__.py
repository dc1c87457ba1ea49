"""Judges read each statement, once, into a typed reading."""

from moot.core.errors import unknown
from moot.core.thresholds import Thresholds
from moot.judges.base import Judge, OnNotice, read_round
from moot.judges.local import LocalJudge
from moot.judges.model import ModelJudge
from moot.judges.rules import RulesJudge

__all__ = [
    "OFFLINE_JUDGES",
    "Judge",
    "ModelJudge",
    "OnNotice",
    "open_judge",
    "read_round",
]

OFFLINE_JUDGES = ("rules", "local")


def open_judge(
    judge: Judge | str, thresholds: Thresholds | None = None, on_notice: OnNotice | None = None
) -> Judge:
    """A judge as given or, by name, one that calls no chat model and loads on first use.

    If `local` has to fall back to `rules`, `on_notice` is called once, on the event loop.
    """
    if not isinstance(judge, str):
        return judge
    if judge == "rules":
        return RulesJudge(thresholds)
    if judge == "local":
        return LocalJudge(thresholds, on_notice)
    raise unknown("judge", judge, OFFLINE_JUDGES)
