"""A small case, and jurors who try it."""

from moot.inputs.cases import parse_case
from tests.talkers import NAMES, Talkers

CASE = {
    "title": "Ames v. Birch",
    "facts": "A ladder broke.",
    "arguments": {"Ames": "It was rotten.", "Birch": "It was overloaded."},
    "exhibits": [{"name": "Photo", "text": "The rung is black with rot."}],
    "instructions": "Decide whether Birch took reasonable care.",
    "burden": "More likely than not.",
    "rule": "5 of 6",
    "sides": "liable",
    "form": [
        {"id": "liable", "text": "Is Birch liable?"},
        {
            "id": "fault",
            "text": "Whose fault?",
            "parties": ["Ames", "Birch"],
            "only_if": {"liable": "yes"},
        },
        {"id": "damages", "text": "How much?", "kind": "amount", "only_if": {"liable": "yes"}},
    ],
}
AWARDS = dict(zip(NAMES, [100, 200, 300, 400, 9000, 5] * 2, strict=True))


def case(**changes):
    return parse_case("case.yaml", CASE | changes)


def jurors(votes, change=lambda asked: None):
    """`votes` is a letter for each juror: y or n."""

    def with_form(asked):
        form = {"q_damages": AWARDS.get(asked.name), "q_fault": {"Ames": 30, "Birch": 70}}
        changed = change(asked)
        return form | (changed or {}) if isinstance(changed, dict | None) else changed

    return Talkers([{"y": "yes", "n": "no"}[vote] for vote in votes], with_form)
