"""One persona answers a question about a talk that it took part in."""

from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.verdict import Journey, Verdict, View
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Form
from moot.engine.plan import Stage, planned
from moot.engine.speech import Speech
from moot.protocols import fields
from moot.protocols.prompting import PROMPTS
from moot.protocols.roundtable.table import persona_of


def stages(start: RunStarted) -> list[Stage]:
    if len(start.panel.members) > 1 or not start.follows:
        raise InputError('To question a persona, run: moot question RUN NAME "your question"')
    return [Stage("interview", start.panel.members)]


@planned(stages)
async def interview(chamber: Chamber) -> Verdict:
    """What it remembers of the talk comes with the question, as its history."""
    (member,) = chamber.panel.members
    form = Form([fields.text("Your answer.")], Speech)
    task = Ask(member, PROMPTS["interview"], form, {"persona": persona_of(member)})
    said = await chamber.record("interview", await chamber.ask("interview", [task]))
    if not said:
        detail = f"{member.name} did not answer."
        return Verdict(status="failed", stop_reason="lost_seats", stop_detail=detail)
    view = View(member=member.name, text=said[0].text)
    return Verdict(
        status="decided",
        answer=view.text,
        summary=view.text,
        stop_reason="completed",
        written_by=member.name,
        members=(Journey(first=view, final=view),),
    )
