"""Where each debater stood, step by step."""

from dataclasses import dataclass, field

from moot.reports.html.flow import Flow, Said
from moot.reports.wording import stage_title


@dataclass(frozen=True)
class Step:
    """Statements that were made side by side, by their speakers."""

    stage: str
    title: str
    said: dict[str, Said] = field(default_factory=dict)


def steps_of(flow: Flow) -> list[Step]:
    steps: dict[tuple[str, int | None], Step] = {}
    for said in flow.said.values():
        stage, round = said.statement.stage, said.statement.round
        title = f"Round {round}" if stage == "debate" else stage_title(stage)
        steps.setdefault((stage, round), Step(stage, title)).said[said.statement.speaker] = said
    return list(steps.values())
