"""The events of a roundtable, a jury or a study, as sentences."""

from moot.core import events
from moot.reports.blocks import Block, Heading, Paragraph
from moot.reports.jury import poll_sentence
from moot.reports.wording import counted


def narrate_table(event: events.Event) -> list[Block]:
    match event:
        case events.QuestionTakenUp():
            return [Heading(f"Question {event.number}: {event.text}", 1)]
        case events.TurnTaken():
            notes = ["It added nothing new."] * event.repeats
            notes += ["It was cut to the cap on its length."] * event.shortened
            return [Paragraph(" ".join(notes), "quiet")] if notes else []
        case events.JuryPolled():
            return [Paragraph(poll_sentence(event.poll), "good")]
        case events.PartReported(status="running"):
            return [Paragraph(f"Sitting {event.number} of {event.parts} begins.", "quiet")]
        case events.PartReported():
            ended = event.answer or (
                event.stop_reason if event.status == "needs_human" else event.status
            )
            calls = counted(event.usage.calls, "call")
            return [Paragraph(f"Sitting {event.number} of {event.parts}: {ended} ({calls}).")]
    return []
