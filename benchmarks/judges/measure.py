"""Measure the judges through the audit: python -m benchmarks.judges.measure --data DIR

Every case is written as a transcript in JSON Lines, read back and audited, as `moot audit` does.
"""

import argparse
import asyncio
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score

from benchmarks.judges import sets
from moot.api.audit import Audit, audit_talks, parse_talks
from moot.judges import Judge
from moot.judges.embeddings import embed, unit

RESAMPLES = 300
Metric = Callable[[Any, Any], float]


async def audited(
    talks: Sequence[tuple[str, Sequence[tuple[str, str]]]], judge: Judge | str
) -> list[Audit]:
    """Audit each question with its (speaker, text) turns."""
    lines = (
        json.dumps({"question": question, "turns": [{"speaker": s, "text": t} for s, t in turns]})
        for question, turns in talks
    )
    parsed = parse_talks("cases.jsonl", "\n".join(lines).encode())
    return [audit async for audit in audit_talks(parsed, judge=judge)]


def audit_all(talks: Sequence[tuple[str, Sequence[tuple[str, str]]]], judge: str) -> list[Audit]:
    return asyncio.run(audited(talks, judge))


def figure(
    metric: Metric, truth: Sequence[Any], found: Sequence[Any], groups: Sequence[str]
) -> str:
    """The figure with its 95% interval, from resampling whole groups."""
    members = defaultdict(list)
    for index, group in enumerate(groups):
        members[group].append(index)
    clusters, rng = list(members.values()), random.Random(0)
    y, x = np.array(truth), np.array(found)
    draws = (np.concatenate(rng.choices(clusters, k=len(clusters))) for _ in range(RESAMPLES))
    low, high = np.nanquantile([metric(y[draw], x[draw]) for draw in draws], [0.025, 0.975])
    return f"{metric(y, x):.3f} ({low:.2f} to {high:.2f})"


def accuracy(truth: Any, found: Any) -> float:
    return float(np.mean(truth == found))


def f1(truth: Any, found: Any) -> float:
    return f1_score(truth, found, zero_division=0)


def on_pairs(pairs: list[sets.Pair], judge: str, **metrics: tuple[Metric, Callable]) -> str:
    talks = [(pair.topic, [("Ana", pair.earlier), ("Ben", pair.later)]) for pair in pairs]
    turns = [audit.turns[1] for audit in audit_all(talks, judge)]
    truth, groups = [pair.label for pair in pairs], [pair.group for pair in pairs]
    shown = [
        f"{name} {figure(metric, truth, [read(turn) for turn in turns], groups)}"
        for name, (metric, read) in metrics.items()
    ]
    return f"{', '.join(shown)}; {len(pairs)} pairs, {len(set(groups))} groups"


def restatement(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    metrics = {
        "AUC": (roc_auc_score, lambda turn: -(1 if turn.novelty is None else turn.novelty)),
        "F1": (f1, lambda turn: bool(turn.repeats)),
    }
    yield f"ArgKP: {on_pairs(sets.argkp(data, part), judge, **metrics)}"
    yield f"Perspectrum: {on_pairs(sets.perspectrum(data, part), judge, **metrics)}"


def cosine(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    """A yardstick that is no judge: the cosine with the question's direction taken out."""
    if judge != "local":
        return
    for name, pairs in (("ArgKP", sets.argkp), ("Perspectrum", sets.perspectrum)):
        cases, scores = pairs(data, part), []
        for pair in cases:
            topic, *texts = embed([pair.topic, pair.earlier, pair.later])
            a, b = (unit(text - (text @ topic) * topic) for text in texts)
            scores.append(a @ b)
        truth, groups = [pair.label for pair in cases], [pair.group for pair in cases]
        yield f"{name}: AUC {figure(roc_auc_score, truth, scores, groups)}"


def long_talks(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    """Every point on a topic once, and then each paraphrase, in one talk."""
    talks, truth, groups = [], [], []
    for topic, points in sets.perspectives(data, part).items():
        said = [(texts[0], False) for texts in points]
        said += [(texts[1], True) for texts in points if len(texts) > 1]
        if len(points) >= 6:
            talks.append((topic, [(f"S{n % 4}", text) for n, (text, _) in enumerate(said)]))
            truth += [label for _, label in said]
            groups += [topic] * len(said)
    found = [bool(turn.repeats) for audit in audit_all(talks, judge) for turn in audit.turns]
    caught = figure(lambda y, x: x[y].mean(), truth, found, groups)
    false = figure(lambda y, x: x[~y].mean(), truth, found, groups)
    yield f"Perspectrum: repeats caught {caught}, new points taken for repeats {false}"


def agreement(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    yield "DeliData: " + on_pairs(
        sets.delidata(data, part), judge, F1=(f1, lambda turn: bool(turn.agrees))
    )


def answers(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    metric = (balanced_accuracy_score, lambda turn: bool(turn.answers))
    for name, whole in (("one sentence", False), ("whole passage", True)):
        pairs = sets.disapere(data, part, whole_passage=whole)
        yield f"DISAPERE, {name}: {on_pairs(pairs, judge, balanced_accuracy=metric)}"


def concession(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    def concedes(turn: Any) -> bool:
        return bool(turn.concedes)

    yield "DISAPERE: " + on_pairs(
        sets.concessions(data, part),
        judge,
        F1=(f1, concedes),
        precision=(lambda y, x: y[x].mean(), concedes),
        recall=(lambda y, x: x[y].mean(), concedes),
    )


def units(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    """A text is one statement, a unit a line. Nothing is fitted on these, so all are used."""
    kinds = {"claim": "claim", "support": "evidence", "example": "evidence"}
    texts = sets.rows(data, "microtexts")
    talks = [
        (str(row["topic"]).replace("_", " "), [("Ana", "\n".join(u["text"] for u in row["units"]))])
        for row in texts
    ]
    truth, found, groups = [], [], []
    for row, audit in zip(texts, audit_all(talks, judge), strict=True):
        for given in row["units"]:
            read = (each.kind for each in audit.turns[0].units if each.text in given["text"])
            truth.append(kinds.get(given["role"], "challenge"))
            # The set counts a concession to the other side as an attack on the claim.
            found.append(next(read, "none").replace("concession", "challenge"))
            groups.append(row["id"])

    def macro_f1(y: Any, x: Any) -> float:
        return f1_score(y, x, labels=["claim", "evidence", "challenge"], average="macro")

    yield f"microtexts: macro F1 {figure(macro_f1, truth, found, groups)}; {len(truth)} units"


def progress(data: Path, part: sets.Part, judge: str) -> Iterator[str]:
    """The labels describe an excerpt's last three messages. Nothing is fitted on these."""
    debates = sets.rows(data, "drifteval")
    tags = re.compile(r"\[(?:DIS)?AGREE\]")
    talks = [
        (row["question"], [(f"S{n % 3}", tags.sub("", t)) for n, t in enumerate(row["excerpt"])])
        for row in debates
    ]
    audits = audit_all(talks, judge)
    truth, ids = ["lack_of_progress" in r["labels"] for r in debates], [r["id"] for r in debates]
    stale = [-sum(len(turn.new_points) for turn in audit.turns[-3:]) for audit in audits]
    alarm = [any(s.kind == "stagnation" for s in audit.signals) for audit in audits]
    yield (
        f"DriftEval: AUC of few new points {figure(roc_auc_score, truth, stale, ids)}, F1 of the "
        f"stagnation signal {figure(f1, truth, alarm, ids)}; {sum(truth)} of {len(truth)} labelled"
    )


TASKS = {
    task.__name__: task
    for task in (restatement, cosine, long_talks, agreement, answers, concession, units, progress)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--judge", nargs="+", default=["rules", "local"])
    parser.add_argument("--task", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--part", choices=["fit", "report"], default="report")
    arguments = parser.parse_args()
    for task in arguments.task:
        for judge in arguments.judge:
            for line in TASKS[task](arguments.data, arguments.part, judge):
                print(f"{task}, {judge}, {line}", flush=True)


if __name__ == "__main__":
    main()
