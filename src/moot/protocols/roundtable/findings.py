"""The findings that code can derive from the readings."""

import re
from collections.abc import Iterable, Sequence

from moot.core.personas import break_down
from moot.core.room import Discussion, Finding, Influence, PersonaSummary, Topic
from moot.core.summaries import outcome_sentence, votes_in_words
from moot.core.text import plain, shorten
from moot.core.transcript import Entry, Transcript
from moot.core.verdict import Verdict
from moot.protocols.roundtable.memory import lead_point
from moot.protocols.roundtable.reactions import Reception, receptions
from moot.protocols.roundtable.table import Table
from moot.protocols.roundtable.talk import Stop

MOST_ITEMS = 4
_MAIN_POINTS = 3
_LONGEST_POINT = 240
_WORRY = re.compile(
    r"\b(worr\w+|concern\w*|afraid|fears?|risk\w*|doubt\w*|uneasy|nervous|bothers?|wary|"
    r"cannot afford|too (?:expensive|costly|much)|not trust)\b"
)
_NO_WORRY = re.compile(
    r"\b(?:no|not|never|without|your)(?: \w+){0,2} (?:worr|concern|afraid|fear|risk|doubt)"
)
_CONFUSION = re.compile(
    r"\b(confus\w+|unclear|not clear|(?:not|cannot) (?:quite |really )?(?:understand|follow)|"
    r"not sure (?:what|how)|what (?:does|do|is|exactly)\b.{0,60}\bmean\w*)\b"
)


def discussion_of(table: Table, stop: Stop, verdict: Verdict) -> Discussion:
    transcript, received = table.transcript, receptions(table.transcript)
    members = [m for m in table.chamber.panel.members if m.name in transcript.latest]
    views = {journey.first.member: journey for journey in verdict.members}
    voting = {member.name for member in table.seated}
    voters = [
        (m.persona, view.first.position, view.final.position if m.name in voting else None)
        for m in members
        if m.persona and (view := views.get(m.name)) and table.chamber.question.positions
    ]
    discussion = Discussion(
        question=table.chamber.question.text,
        answer=verdict.answer,
        first_vote=verdict.first_vote,
        final_vote=verdict.final_vote,
        statements=len(table.turns),
        stop_reason=stop.reason,
        stop_detail=stop.detail,
        dissents=table.floor.dissents,
        personas=tuple(_persona(transcript, member.name, received) for member in members),
        room=_room(transcript, received),
        groups=break_down(voters),
    )
    told = outcome_sentence(verdict, len(members)) if verdict.estimate else outcome_of(discussion)
    return discussion.model_copy(update={"summary": told})


def outcome_of(discussion: Discussion) -> str:
    if not discussion.final_vote:
        return f"{len(discussion.personas)} people gave their views, with no vote."
    undecided = "split" if len(discussion.final_vote) > 1 else "with no answer"
    ended = undecided if discussion.answer is None else f"on {discussion.answer}"
    return (
        f"The room ended {ended}: {votes_in_words(discussion.final_vote)}. "
        f"It began with {votes_in_words(discussion.first_vote)}."
    )


def _persona(transcript: Transcript, name: str, received: dict[int, Reception]) -> PersonaSummary:
    said = [entry for entry in transcript.entries if entry.speaker == name]
    leads = [
        (e, lead)
        for e in said
        if (e is said[0] or not e.reading.repeats) and (lead := lead_point(e))
    ]
    # Their first point, and then those that others took up.
    leads[1:] = sorted(leads[1:], key=lambda pair: pair[1].id not in received)
    moved_by = [
        Influence(
            text=_short(transcript.claims[claim].text),
            turns=(transcript.source(claim).turn, entry.turn),
            member=transcript.source(claim).speaker,
            changed_position=transcript.changed_position(entry),
        )
        for claim, reception in received.items()
        for entry in reception.conceded
        if entry.speaker == name
    ]
    moved_by.sort(key=lambda influence: not influence.changed_position)
    return PersonaSummary(
        member=name,
        first_position=said[0].reading.stance,
        last_position=said[-1].reading.stance,
        turns=tuple(entry.turn for entry in said),
        points=tuple(_cited(lead.text, entry) for entry, lead in leads[:_MAIN_POINTS]),
        concerns=_distinct(_cited(text, entry) for entry, text in _worries(said))[:_MAIN_POINTS],
        moved_by=tuple(moved_by[:MOST_ITEMS]),
    )


def _room(
    transcript: Transcript, received: dict[int, Reception]
) -> dict[Topic, tuple[Finding, ...]]:
    def about(claim: int, did: str, reactions: Sequence[Entry]) -> Finding:
        source = transcript.source(claim)
        who = ", ".join(_speakers(reactions))
        text = f"{source.speaker}: “{_short(transcript.claims[claim].text)}” {did} {who}."
        return Finding(text=text, turns=(source.turn, *(entry.turn for entry in reactions)))

    ranked = sorted(received.items(), key=lambda item: -sum(map(len, vars(item[1]).values())))
    said = [(e, claim) for e in transcript.entries for claim in e.statement.claims]
    answered = {c for e in transcript.entries for c in e.reading.answered_claims or ()}
    found: dict[Topic, Iterable[Finding]] = {
        "agreement": (
            about(claim, "Shared by", r.backed)
            for claim, r in ranked
            if r.backed and not r.challenged
        ),
        "fractures": [
            *_camps(transcript),
            *(about(claim, "Disputed by", r.challenged) for claim, r in ranked if r.challenged),
        ],
        "landed": (about(claim, "Granted by", r.conceded) for claim, r in ranked if r.conceded),
        "confused": (_said(c.text, e) for e, c in said if _CONFUSION.search(plain(c.text))),
        "backfired": (
            about(claim, "Backed by nobody, and rejected by", r.challenged)
            for claim, r in ranked
            if len(_speakers(r.challenged)) > 1 and not (r.backed or r.conceded)
        ),
        "open_questions": (
            _said(c.text, e) for e, c in said if c.text.endswith("?") and c.id not in answered
        ),
        "edits": _edits(transcript, received),
    }
    return {topic: _distinct(items)[:MOST_ITEMS] for topic, items in found.items()}


def _camps(transcript: Transcript) -> list[Finding]:
    """Who ended on which side, if there are several."""
    camps: dict[str, list[Entry]] = {}
    for entry in transcript.positions.values():
        if entry.side:
            camps.setdefault(entry.reading.stance or "", []).append(entry)
    if len(camps) < 2 or transcript.question.kind == "number":
        return []
    text = "; ".join(f"{side}: {', '.join(_speakers(camp))}" for side, camp in camps.items())
    turns = sorted(entry.turn for camp in camps.values() for entry in camp)
    return [Finding(text=f"{text}.", turns=tuple(turns))]


def _edits(transcript: Transcript, received: dict[int, Reception]) -> list[Finding]:
    """What the argument has yet to meet: dissents that still stand, and worries that spread."""
    standing = [
        (entry, lead.text)
        for dissent in transcript.dissents.values()
        for entry in map(transcript.at, dissent.evidence)
        if transcript.positions[entry.speaker].side == entry.side and (lead := lead_point(entry))
    ]
    spread = {transcript.claims[c].text for c, r in received.items() if r.backed or r.conceded}
    worries = [(entry, text) for entry, text in _worries(transcript.entries) if text in spread]
    return [
        _cited(f"Answer {entry.speaker}'s point: “{_short(text)}”", entry, whole=True)
        for entry, text in (*worries, *standing)
    ]


def _worries(entries: Iterable[Entry]) -> list[tuple[Entry, str]]:
    return [
        (entry, claim.text)
        for entry in entries
        for claim in entry.points
        if _WORRY.search(plain(claim.text)) and not _NO_WORRY.search(plain(claim.text))
    ]


def _cited(text: str, entry: Entry, *, whole: bool = False) -> Finding:
    return Finding(text=text if whole else _short(text), turns=(entry.turn,))


def _said(text: str, entry: Entry) -> Finding:
    return _cited(f"{entry.speaker}: “{_short(text)}”", entry, whole=True)


def _short(text: str) -> str:
    return shorten(text, _LONGEST_POINT)


def _speakers(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.speaker for entry in entries))


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.text, finding)
    return tuple(first.values())
