"""What a talk among personas found."""

from collections.abc import Sequence

from moot.core.personas import Group
from moot.core.room import Discussion, Finding, PersonaSummary, RoundtableFindings, Topic
from moot.core.summaries import votes_in_words
from moot.reports.blocks import Block, Bullets, Heading, Paragraph, Table, section
from moot.reports.debate import dissent_outcome

TOPIC_TITLES: dict[Topic, str] = {
    "agreement": "Agreement",
    "fractures": "Fracture points",
    "landed": "What landed",
    "confused": "What confused",
    "backfired": "What backfired",
    "open_questions": "Open questions",
    "edits": "Suggested edits",
}
_TURNS_LISTED = 12


def roundtable_blocks(found: RoundtableFindings) -> list[Block]:
    blocks: list[Block] = []
    for number, discussion in enumerate(found.discussions, 1):
        if len(found.discussions) > 1:
            blocks.append(Heading(f"Question {number}: {discussion.question}", 1))
        blocks += discussion_blocks(discussion)
    return blocks


def discussion_blocks(discussion: Discussion) -> list[Block]:
    blocks: list[Block] = [Heading("The talk"), Paragraph(discussion.stop_detail)]
    if discussion.dissents:
        told = [
            f"{dissent_outcome(d)} {_turns((*d.evidence, *d.answer_turns))}"
            for d in discussion.dissents
        ]
        blocks.append(Bullets(told))
    for topic, title in TOPIC_TITLES.items():
        blocks += section(title, [_cited(finding) for finding in discussion.room.get(topic, ())])
    if empty := [title.lower() for t, title in TOPIC_TITLES.items() if not discussion.room.get(t)]:
        blocks.append(Paragraph(f"Nothing was found for: {', '.join(empty)}.", "quiet"))
    blocks.append(Heading("People"))
    for persona in discussion.personas:
        blocks += _persona(persona)
    return [*blocks, *group_blocks(discussion.groups)]


def group_blocks(groups: Sequence[Group], title: str = "By persona field") -> list[Block]:
    rows = [
        [g.field, g.value, str(g.people), *map(votes_in_words, (g.first_vote, g.final_vote))]
        for g in groups
    ]
    table = Table(["Field", "Value", "People", "First", "Final"], rows)
    return [Heading(title), table] if rows else []


def _persona(persona: PersonaSummary) -> list[Block]:
    first, last = persona.first_position, persona.last_position
    path = f"first {first}, last {last}"
    items = [
        *(f"Point: {_cited(point)}" for point in persona.points),
        *(f"Concern: {_cited(concern)}" for concern in persona.concerns),
        *(
            f"{'Moved by' if by.changed_position else 'Gave ground to'} {by.member}: {_cited(by)}"
            for by in persona.moved_by
        ),
    ]
    title = f"{persona.member}: {path}" if first else persona.member
    return [Heading(f"{title} {_turns(persona.turns)}", 3), *([Bullets(items)] if items else [])]


def _cited(finding: Finding) -> str:
    return f"{finding.text} {_turns(finding.turns, '; the chair' if finding.by == 'chair' else '')}"


def _turns(turns: Sequence[int], by: str = "") -> str:
    listed = ", ".join(map(str, turns[:_TURNS_LISTED]))
    more = f" and {len(turns) - _TURNS_LISTED} more" if len(turns) > _TURNS_LISTED else ""
    return f"(turn{'s' * (len(turns) > 1)} {listed}{more}{by})"
