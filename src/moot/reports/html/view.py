"""Everything that a run's page shows, worked out from its events."""

from collections.abc import Sequence
from functools import cached_property

from moot.core.events import BallotCast, Event, StatementRead
from moot.core.history import of_type, start_of, verdict_of
from moot.core.room import Discussion
from moot.reports.html.argument_map import ArgumentMap, map_arguments
from moot.reports.html.charts import estimates_of, novelty_of
from moot.reports.html.flow import Flow
from moot.reports.html.members import Tab, tabs_of
from moot.reports.html.outcome import outcome_of
from moot.reports.html.stances import Step, steps_of

_TOLD_BY_TABS = ("council", "delphi", "vote", "auto")


class RunView:
    """`linked` is for a page that is served, and so can lead to other runs."""

    def __init__(self, events: Sequence[Event], *, linked: bool, flow: Flow | None = None) -> None:
        self.events = events
        self.linked = linked
        self.start = start_of(events)
        self.verdict = verdict_of(events)
        self.outcome = outcome_of(self.verdict)
        self.flow = flow or Flow(self.start, events)
        self.ballots = [event.ballot for event in of_type(BallotCast, events)]
        self.novelty = novelty_of(events, self.verdict)
        self.estimates = estimates_of(self.verdict)

    @cached_property
    def sections(self) -> dict[str, str]:
        """Titles by template. They go by what the run holds, so any protocol gets a page."""
        verdict = self.verdict
        if verdict.status == "running":
            return {}
        shown = {
            ("members", "Members"): self.tabs,
            ("stances", "Stances"): self.steps,
            ("arguments", "Argument map"): self.argument_map,
            ("debate", "Findings"): verdict.debate,
            ("ranking", "Ranking"): verdict.ranking and self.ballots,
            ("jury", "Ballots"): verdict.jury,
            ("study", "Rates"): verdict.study,
            ("room", "The room"): self.discussions,
            ("details", "Details"): verdict.details,
        }
        return {name: title for (name, title), present in shown.items() if present}

    @cached_property
    def tabs(self) -> list[Tab]:
        own_views = self.steps or any(member.persona for member in self.start.panel.members)
        if not self.flow.said or (own_views and self.verdict.protocol not in _TOLD_BY_TABS):
            return []
        return tabs_of(self.events, self.verdict)

    @cached_property
    def steps(self) -> list[Step]:
        in_debate = any(said.statement.stage == "debate" for said in self.flow.said.values())
        return steps_of(self.flow) if in_debate else []

    @cached_property
    def argument_map(self) -> ArgumentMap | None:
        readings = {each.turn: each.reading for each in of_type(StatementRead, self.events)}
        names = [member.name for member in self.start.panel.members]
        return map_arguments(self.steps, names, readings)

    @cached_property
    def discussions(self) -> Sequence[Discussion]:
        if self.verdict.jury:
            return [self.verdict.jury.discussion]
        return self.verdict.roundtable.discussions if self.verdict.roundtable else ()

    @property
    def folds_proceedings(self) -> bool:
        """Where the sections above them already hold everything."""
        return self.verdict.finished and self.verdict.protocol in (
            *_TOLD_BY_TABS,
            "study",
            "interview",
        )
