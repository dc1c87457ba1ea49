"""Premortem: each member imagines that its answer has failed, and all vote again on the stories."""

from moot.plugins import (
    Ask,
    Chamber,
    Form,
    InputError,
    RunStarted,
    Speech,
    Stage,
    Template,
    Verdict,
    answer_again,
    answer_alone,
    count,
    planned,
    text_field,
    write_up,
)

IMAGINE = Template(
    "imagine",
    """You answered {{ own.position }}:
{{ own.text | quote }}

A year has passed, and that answer proved badly wrong. In at most {{ words }} words, tell the
likeliest story of why.""",
)
VOTE_AGAIN = Template(
    "vote_again",
    """You answered {{ own.position }}. Each other member imagined how its own answer could fail:
{% for other in others %}

{{ other.label }}
{% for claim in other.claims %}
> Claim {{ claim.id }}: {{ claim.text | one_line }}
{% endfor %}
{% endfor %}

Weigh these risks, and answer the question again in at most {{ words }} words.""",
)


def stages(start: RunStarted) -> list[Stage]:
    if start.question.kind == "open":
        raise InputError("A premortem needs positions. Add --motion, --option or --number.")
    members = start.panel.members
    return [
        Stage("answer", members),
        Stage("imagine", members, reads=1),
        Stage("vote_again", members, reads=len(members) - 1),
        Stage("write_up", [start.panel.chair], reads=len(members)),
    ]


@planned(stages)
async def premortem(chamber: Chamber) -> Verdict:
    """Members answer, imagine how their answers could fail, and then vote again."""
    with chamber.within_budget():
        await answer_alone(chamber)
        story = Form([text_field("Why it failed.")], Speech)
        asks = [Ask(m, IMAGINE, story, {"own": chamber.latest[m.name]}) for m in chamber.present]
        await chamber.record("imagine", await chamber.ask("imagine", asks))
        await answer_again(chamber, "vote_again", VOTE_AGAIN)
    # An imagined failure is no belief, so it must never stand as a member's last word.
    beliefs = [statement for statement in chamber.statements if statement.stage != "imagine"]
    return await write_up(chamber, await count(chamber, beliefs=beliefs))
