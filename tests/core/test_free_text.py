import pytest

from moot import Member
from moot.core.anonymity import scrubber
from moot.core.objections import hinted_objection
from moot.core.text import sentences

MEMBERS = [
    Member(name="Security", model="openrouter:acme/orion-2"),
    Member(name="a", model="a@http://h/v1"),
]


@pytest.mark.parametrize(
    "text",
    [
        "I can't support this.",
        "I can’t support this",
        "I strongly disagree.",
        "It isn't cheap, and it is a major risk.",
        "There is no doubt this is a dangerous recommendation.",
        "No. I oppose this.",
    ],
)
def test_objections(text):
    assert hinted_objection(text)


@pytest.mark.parametrize(
    "text",
    [
        "I see no major risk.",
        "I don't strongly disagree.",
        "It isn't that I can't support this.",
        "There's never been a fundamental disagreement.",
        "Major risks: none.",
        "It ships without critical concerns.",
    ],
)
def test_negated_objections(text):
    assert hinted_objection(text) is None


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("As Claude 4.5 Sonnet, I agree.", "As a panel member, I agree."),
        ("I'm an AI developed by OpenAI.", "I'm an AI."),
        ("Orion-2 thinks so, says Security.", "a panel member thinks so, says a panel member."),
        ("I'm **Claude** and I agree.", "I'm a panel member and I agree."),
        ("Claude here. As an Anthropic model, I care.", "a panel member here. As a model, I care."),
        ("I am Claude, Anthropic's AI assistant.", "I am a panel member, a AI assistant."),
        (
            "An assistant called Gemini.\nRegards,\nGemini",
            "An assistant called a panel member.\nRegards,",
        ),
        (
            f"It is known as phi 1.{'6' * 60} in texts.",
            f"It is known as phi 1.{'6' * 60} in texts.",
        ),
        ("It is a security matter.", "It is a security matter."),
        ("Try tools such as Gemini, then decide.", "Try tools such as Gemini, then decide."),
        ("Kubernetes was created by Google.", "Kubernetes was created by Google."),
    ],
)
def test_scrubbing(text, scrubbed):
    assert scrubber(MEMBERS, "Which tool?")(text) == scrubbed


def test_a_model_that_the_question_is_about_can_still_be_discussed():
    scrub = scrubber(MEMBERS, "Should we buy orion-2?")
    assert scrub("I am orion-2. Buy orion-2.") == "I am a panel member. Buy orion-2."


def test_sentences():
    text = "# Plan\n1. It costs $3.50, e.g. Lunch. Really?\n- Yes."
    assert sentences(text) == ["Plan", "It costs $3.50, e.g. Lunch.", "Really?", "Yes."]
