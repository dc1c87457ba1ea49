"""Invented labelled questions, and members who answer them by script."""

import json
import re
from pathlib import Path
from random import Random

from moot.core.calibration import Calibration, Curve, Level, Skill
from moot.testing import ScriptedModel
from tests.panelists import PRICE, fill, prompt_of

SKILLS = {"ace": 0.9, "bee": 0.75, "cat": 0.7, "dog": 0.65, "eel": 0.5}
OPTIONS = ["red", "green", "blue", "grey", "pink"]
LETTERS = "ABCDE"


def invented(count, seed=0, skills=SKILLS):
    """On a hard question every member is worse, and the wrong ones often fall for one lure."""
    random, rows = Random(seed), []
    for number in range(count):
        category = random.choice(["sums", "law"])
        hard = random.random() < (0.45 if category == "law" else 0.1)
        gold, lure, *others = random.sample(LETTERS, 5)

        def answer(skill, gold=gold, wrong=(lure, lure, *others), hard=hard):
            right = random.random() < skill * (0.45 if hard else 1.05)
            return None if random.random() < 0.02 else gold if right else random.choice(wrong)

        rows.append(
            {
                "id": number,
                "category": category,
                "question": f"Case {seed}-{number}: which colour?",
                "options": OPTIONS,
                "gold": gold,
                "answers": {name: answer(skill) for name, skill in skills.items()},
            }
        )
    return rows


def written(rows, name="rows.jsonl", without=()):
    kept = ({key: value for key, value in row.items() if key not in without} for row in rows)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in kept), "utf-8")
    return name


def live(rows):
    """Members who give the rows' recorded answers, and stick to them."""
    by_question = {row["question"]: row for row in rows}

    def member(name):
        def respond(request):
            prompt = prompt_of(request)
            row = by_question[re.search(r"^Question: (.*)", prompt, re.M)[1]]
            if (answer := row["answers"][name]) is None:
                return "I would rather not say."
            position = row["options"][LETTERS.index(answer)] if "options" in row else answer
            return fill(request.reply_schema, prompt, "It seems so to me.", position)

        return ScriptedModel(f"{name}@http://host.test/v1", respond, price=PRICE)

    return [member(name) for name in rows[0]["answers"]]


def asked(models):
    return sum(len(model.requests) for model in models)


def by_hand(*weights, option_counts=(2, 5)):
    """For `panel_of`. All agreeing is 95% sure, and an error of 0.15 needs 80%."""
    return Calibration(
        rows=500,
        option_counts=option_counts,
        members=[
            Skill(model=f"test:model-{n}", weight=weight, accuracy=0.7)
            for n, weight in enumerate(weights)
        ],
        patience=0.5,
        curve=Curve(unanimous=3, backing=2, agreement=4),
        levels=[
            Level(confidence=0.8, decided=300, wrong=27, foreseen=27),
            Level(confidence=0.5, decided=450, wrong=90, foreseen=90),
        ],
    )
