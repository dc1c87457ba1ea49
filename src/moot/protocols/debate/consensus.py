"""A consensus that the rules can neither confirm nor rule out is put to the chair."""

from moot.core.events import ConsensusChecked
from moot.core.signals import Consensus, Signal
from moot.engine.asking import Ask
from moot.engine.forms import Form
from moot.moderator import Ruling
from moot.protocols import fields
from moot.protocols.floor import Floor
from moot.protocols.prompting import PROMPTS

_ANSWERS = ("Yes", "No")


def for_the_chair(ruling: Ruling) -> Consensus | None:
    """An unclear consensus, unless something more urgent has prevailed."""
    found = next((s for s in ruling.signals if isinstance(s, Consensus)), None)
    outranked = ruling.cause is not None and ruling.cause.kind != "stagnation"
    return found if found and found.status == "unclear" and not outranked else None


async def settle_consensus(floor: Floor, ruling: Ruling, round: int) -> Signal | None:
    """The signal that ends the debate, if one does."""
    stop = ruling.cause if ruling.stop else None
    if not (found := for_the_chair(ruling)):
        return stop
    chamber, chair = floor.chamber, floor.chamber.panel.chair
    statements = [floor.transcript.at(turn).statement for turn in found.evidence]
    texts = [chamber.scrub(f"{s.text} {s.conditions or ''}") for s in statements]
    agreed = fields.word("agreed", _ANSWERS, "Yes or No.", lambda asked: asked.choose("", _ANSWERS))
    parts = [fields.text("Your reasoning, in a sentence or two."), agreed]
    form = Form(parts, lambda text, agreed: (text, agreed == "Yes"))
    ask = Ask(chair, PROMPTS["consensus"], form, {"texts": texts})
    if not (reply := (await chamber.ask("consensus", [ask], round)).get(chair.name)):
        return stop
    reason, reached = reply
    decided = {"status": "reached", "action": "stop"} if reached else {}
    settled = found.model_copy(update={"reason": reason.rstrip("."), **decided})
    floor.transcript.record(settled)
    chamber.emit(ConsensusChecked(signal=settled, decided_by=chair.name))
    return settled if reached else stop
