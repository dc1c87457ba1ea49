"""A request as the first event of a run. These block: the service calls them in a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from moot.api.desk import Desk
from moot.api.interviews import prepare_interview
from moot.api.juries import JuryOptions, prepare_jury
from moot.api.options import changed, prepare
from moot.core.documents import Document
from moot.core.events import Event, RunStarted
from moot.core.personas import IN_CHARACTER
from moot.core.question import Exchange
from moot.engine.plan import Stage, stages_of
from moot.inputs.cases import EXAMPLE, CaseFile, parse_case, read_case
from moot.protocols.registry import find_protocol
from moot.protocols.roundtable.table import length_of
from moot.server.offer import Offer
from moot.server.requests import CaseGiven, InterviewRequest, JuryRequest, RunRequest, Starting
from moot.store import progress, uploads

Prepared = tuple[RunStarted, tuple[str, ...]]


@dataclass(frozen=True)
class Background:
    """Text that came with a question: the conversation so far, and documents given in full."""

    history: Sequence[Exchange] = ()
    documents: Sequence[Document] = ()


@dataclass(frozen=True)
class Admitted:
    start: RunStarted
    notices: tuple[str, ...]
    stages: Sequence[Stage]


def admit(desk: Desk, offer: Offer, request: Starting, background: Background) -> Admitted:
    if isinstance(request, InterviewRequest):
        start, notices = _interview(desk, request)
    else:
        given = [uploads.get(desk.store, each) for each in request.documents or ()]
        documents = [*(upload.document for upload in given), *background.documents]
        if isinstance(request, JuryRequest):
            start, notices = _jury(desk, offer, request, documents)
        else:
            start, notices = _question(desk, offer, request, documents, background.history)
        notices += tuple(notice for upload in given for notice in upload.notices)
    start = _within_length(offer.admit(start), offer.limits.statements)
    # A protocol refuses here what it could not carry out.
    return Admitted(start, notices, stages_of(find_protocol(start.settings.protocol), start))


def _within_length(start: RunStarted, most: int) -> RunStarted:
    """A talk whose request set no length of its own still stops at the server's limit."""
    settings = start.settings
    if settings.protocol not in IN_CHARACTER or settings.max_statements is not None:
        return start
    length = length_of(settings, len(start.panel.members))
    if length.most <= most:
        return start
    shorter = changed(settings, {"max_statements": max(most, settings.min_statements or 0)})
    return start.model_copy(update={"settings": shorter})


def _question(
    desk: Desk,
    offer: Offer,
    request: RunRequest,
    documents: Sequence[Document],
    history: Sequence[Exchange],
) -> Prepared:
    offer.limits.check("questions", 1 + len(request.then or ()))
    options = offer.options(request, request.protocol)
    options["documents"] = documents
    earlier = _events(desk, request.follow) if request.follow else []
    start, notices = prepare(request.question, options, desk.config, earlier, served=True)
    if request.personas:
        offer.limits.check("seats", len(start.panel.members))
    if history:
        question = start.question.model_copy(update={"history": tuple(history)})
        start = start.model_copy(update={"question": question})
    return start, notices


def _jury(
    desk: Desk, offer: Offer, request: JuryRequest, documents: Sequence[Document]
) -> Prepared:
    def read(name: str, given: CaseGiven) -> CaseFile:
        if given == EXAMPLE:
            return read_case(EXAMPLE)
        return parse_case(f"{name}.{request.format}", given, documents)

    offer.limits.check("juries", request.juries)
    options: dict[str, Any] = dict(offer.options(request))
    for name in ("calibration", "max_error"):
        options.pop(name, None)  # A jury decides by its own rule.
    if not request.seats:
        options.pop("seats", None)  # The operator's number of seats is not meant for a jury.
    options |= request.model_dump(
        include={"juries", "rule", "argument", "without"}, exclude_none=True
    )
    if request.compare is not None:
        options["compare"] = read("compare", request.compare)
    case = read("case", request.case)
    start, notices = prepare_jury(case, cast(JuryOptions, options), desk.config)
    offer.limits.check("seats", len(start.panel.members))
    offer.limits.check("juries", len(start.study.juries) if start.study else 1)
    return start, notices


def _interview(desk: Desk, request: InterviewRequest) -> Prepared:
    read = partial(_events, desk)
    start, notices = prepare_interview(
        read, request.run, request.name, request.question, request.jury
    )
    settings = changed(start.settings, {"budget": request.budget, "max_calls": request.max_calls})
    return start.model_copy(update={"settings": settings}), notices


def _events(desk: Desk, run_id: str) -> list[Event]:
    return progress.tail(desk.store, run_id, 0)[0]
