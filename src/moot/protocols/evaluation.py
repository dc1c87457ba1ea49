"""The run whose parts are the questions of `moot eval` and `moot calibrate`."""

from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.verdict import Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned


def _refuse(start: RunStarted) -> list[Stage]:
    raise InputError("An evaluation takes a file of labelled questions. Use: moot eval FILE")


@planned(_refuse)
async def evaluation(chamber: Chamber) -> Verdict:
    """It asks nobody. It keeps many runs out of the listings, and counts what they cost."""
    return Verdict(
        status="decided",
        stop_reason="completed",
        summary="This run holds the panel's answers to labelled questions, so that `moot eval` "
        "and `moot calibrate` pay for none twice. It says nothing of whether the evaluation was "
        "finished: run that command again to see. Deleting this run deletes the answers.",
    )
