import json

import pytest

from moot.core.errors import InputError
from moot.inputs.transcripts import parse_talks

SAID = [("Ana", "Yes, build it."), ("Ben", "No: too dear.")]
TURNS = [{"speaker": speaker, "text": text} for speaker, text in SAID]
MESSAGES = [{"role": "user", "name": speaker, "content": text} for speaker, text in SAID]


def talks(name, content, question=None):
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    return parse_talks(name, text.encode(), question)


def said(talk):
    return [(turn.speaker, turn.text) for turn in talk.turns]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", json.dumps({"id": "t", "turns": TURNS}) + "\r\n\r\n"),
        ("t.json", [{"Turns": TURNS}]),
        ("t.json", MESSAGES),
        ("t.json", f"```json\n{json.dumps(MESSAGES)}\n```"),
        ("t.json", [{"name": s, "text": t.replace(" ", "\u00a0") + "\r\n"} for s, t in SAID]),
        ("t.json", {"chat_history": MESSAGES, "cost": {}}),
        ("t.json", [{"source": s, "content": t, "type": "TextMessage"} for s, t in SAID]),
        ("t.jsonl", "\n".join(map(json.dumps, MESSAGES))),
        ("-", "\ufeff" + json.dumps({"messages": MESSAGES})),
        ("t.csv", 'speaker,text\nAna,"Yes, build it."\nBen,No: too dear.\n'),
        ("t.csv", "Minutes\n\nID;Name;Message\n1;Ana;Yes, build it.\n2;Ben;No: too dear.\n"),
        ("t.txt", "Ana: Yes, build it.\nBen: No: too dear.\n"),
        ("t.md", "# Minutes\n\n**Ana:** Yes, build it.\n\n**Ben**: No: too dear.\n"),
        ("t.log", "[10:01] Ana: Yes, build it.\n[10:02] Ben (guest): No: too dear.\n"),
    ],
)
def test_every_format_gives_the_same_talk(name, content):
    [talk] = talks(name, content, "Trams?")
    assert (said(talk), talk.question) == (SAID, "Trams?")


def test_a_files_own_question_and_ids_are_kept():
    lines = [{"id": 7, "question": "Own?", "turns": TURNS}, {"turns": []}]
    found = talks("t.jsonl", "\n".join(map(json.dumps, lines)), "Given?")
    assert [(t.id, t.question, len(t.turns)) for t in found] == [(7, "Own?", 2), ("2", "Given?", 0)]


def test_a_chat_history_with_tools_parts_and_gaps():
    [talk] = talks(
        "chat.json",
        [
            {"role": "system", "content": "Be brief."},
            {
                "role": "user",
                "content": [{"type": "text", "text": "Trams?"}, {"type": "image_url"}],
            },
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "content": "42"},
            {"source": "bot", "type": "ToolCallExecutionEvent", "content": [{"content": "42"}]},
            {"role": "assistant", "content": None},
            {"content": "Yes."},
        ],
    )
    assert said(talk) == [("user", "Trams?"), ("assistant", ""), ("Unnamed 2", "Yes.")]
    assert (talk.question, len(talk.notes)) == ("Trams?", 3)


def test_lines_continue_a_turn_and_may_state_a_position():
    text = "One.\nMy point is this: two.\nNote: three.\nhttp://a.b"
    [talk] = talks("t.txt", f"Question: Trams?\nAna (FOR): {text}\nBen: No.")
    assert talk.turns[0].text == text
    assert (talk.question, [turn.position for turn in talk.turns]) == ("Trams?", ["FOR", None])


def test_an_id_that_numbers_the_speakers_splits_nothing():
    [talk] = talks("t.csv", "id,speaker,text\n1,Ana,x\n2,Ben,y\n1,Ana,z\n")
    assert said(talk) == [("Ana", "x"), ("Ben", "y"), ("Ana", "z")]


def test_a_table_can_hold_several_transcripts():
    table = (
        "id;topic;speaker;text;stance;confidence\na;Q1;Ana;x;P;0,5\na;;Ben;y;;80%\nb;Q2;Ana;z;D;\n"
    )
    first, second = talks("t.csv", table)
    assert [(t.position, t.confidence) for t in first.turns] == [("P", 0.5), (None, 0.8)]
    assert (first.question, second.id, second.question) == ("Q1", "b", "Q2")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", " \n", "t.jsonl is empty"),
        ("t.jsonl", '{"turns": []}\n{"turns": [\n{"turns": []}\n', r"line \d: not valid JSON"),
        ("t.jsonl", '{"turns": []}\n{"turns": []\n{"turns": []}', "line 2: not valid JSON"),
        ("t.jsonl", '{"turns": []}\n\n{"id": 2}', 'line 3: .* "turns"'),
        ("t.jsonl", '{"turns": null}', 'line 1: .* "turns"'),
        ("t.jsonl", "3", 'line 1: .* "turns"'),
        ("t.jsonl", '{"turns": ["hello"]}', "line 1, turn 0: a turn must be an object"),
        ("t.jsonl", '{"turns": [{"speaker": "A", "txt": "x"}]}', 'turn 0: .* no "text"'),
        ("t.jsonl", '{"turns": [{"speaker": ["A"], "text": "x"}]}', "turn 0: the speaker must"),
        ("t.jsonl", '{"turns": [{"text": "x", "confidence": 80}]}', "turn 0: confidence"),
        ("t.jsonl", '{"options": ["a"], "turns": []}', "line 1: A choice needs 2"),
        ("t.json", "[" * 100_000, "limit of 50 levels"),
        ("t.json", '[{"text": "a", "text": "b"}]', "the key 'text' is given twice"),
        ("t.csv", "who,what\nAna,x\n", "line 1: .*'text'"),
        ("t.txt", "Just some prose.", 'line 1: no line has the form "Name: text"'),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_the_line_and_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        talks(name, content)
