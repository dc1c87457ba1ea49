"""The public data sets, each split by topic into a part to fit on and a part to report on."""

import json
import random
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zlib import crc32

Part = Literal["fit", "report"]
Row = dict[str, Any]


class Pair(NamedTuple):
    """Two turns on a topic, and whether the later one stands in some relation to the earlier."""

    topic: str
    earlier: str
    later: str
    label: bool
    group: str
    """What intervals resample: cases in a group are not independent."""


def rows(data: Path, name: str, part: Part | None = None, by: str = "topic") -> list[Row]:
    """A third of the topics are held out for the report."""
    with (data / f"{name}.jsonl").open(encoding="utf-8") as file:
        every = [json.loads(line) for line in file]
    if part is None:
        return every
    return [row for row in every if (crc32(row[by].encode()) % 3 == 0) == (part == "report")]


def argkp(data: Path, part: Part) -> list[Pair]:
    """A key point, then an argument on the same side that does or does not make it."""
    return [
        Pair(row["topic"], point, row["text"], label, row["topic"])
        for row in rows(data, "argkp", part)
        for label, points in ((True, row["matches"]), (False, row["non_matches"]))
        for point in points
    ]


def perspectives(data: Path, part: Part) -> dict[str, list[list[str]]]:
    """For each topic, its points, each in one or more wordings."""
    by_topic = defaultdict(list)
    for row in rows(data, "perspectrum", part):
        by_topic[row["topic"]].append(row["texts"])
    return by_topic


def perspectrum(data: Path, part: Part) -> list[Pair]:
    """A paraphrase after its original, and after another point on the topic."""
    rng, pairs = random.Random(0), []
    for topic, points in perspectives(data, part).items():
        for texts in points:
            others = [other for other in points if other is not texts]
            for later in texts[1:3] if others else ():
                pairs.append(Pair(topic, texts[0], later, True, topic))
                pairs.append(Pair(topic, rng.choice(rng.choice(others)), later, False, topic))
    return pairs


def delidata(data: Path, part: Part) -> list[Pair]:
    """Each message after the one before it, and whether it agrees."""
    topic = "Which cards must be turned over to test the rule?"
    pairs = []
    for row in rows(data, "delidata", part, by="id"):
        said = [event for event in row["events"] if event.get("text", "").strip()]
        for before, event in zip([{"text": "Hello"}, *said], said, strict=False):
            label = event["label"] == "agree"
            pairs.append(Pair(topic, before["text"], event["text"], label, row["id"]))
    return pairs


def disapere(data: Path, part: Part, *, whole_passage: bool) -> list[Pair]:
    """A reply after a review sentence that it answers, and after one of that review's others."""
    rng, pairs = random.Random(0), []
    for row in rows(data, "disapere", part):
        review = row["review"]
        for targets, group in groupby(row["reply"], key=lambda each: each["responds_to"]):
            if not isinstance(targets, list) or not targets:
                continue
            others = [
                index
                for index, each in enumerate(review)
                if index not in targets and each["act"] in ("request", "evaluative", "fact")
            ]
            texts = [each["text"] for each in group]
            for reply in (["\n".join(texts)] if whole_passage else texts) if others else ():
                for label, indexes in ((True, targets), (False, others)):
                    claim = review[rng.choice(indexes)]["text"]
                    pairs.append(Pair(row["topic"], claim, reply, label, row["topic"]))
    return pairs


def concessions(data: Path, part: Part) -> list[Pair]:
    """A reply sentence after the first review sentence that it answers."""
    return [
        Pair(
            row["topic"],
            row["review"][each["responds_to"][0]]["text"],
            each["text"],
            each["act"] == "concede-criticism",
            row["topic"],
        )
        for row in rows(data, "disapere", part)
        for each in row["reply"]
        if isinstance(each["responds_to"], list) and each["responds_to"]
    ]


def written_sentences() -> dict[str, set[str]]:
    """The project's own model-labelled sentences, each with what is true of it."""
    labelled, labels = {}, set()
    for line in Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            labels = set(line.strip("[]").split())
        elif line and not line.startswith("#"):
            labelled[line] = labels
    return labelled


def written_exchanges(positive: str, negative: str) -> list[Pair]:
    """The project's own model-labelled claims, each with its replies that bear those marks."""
    pairs, latest = [], {}
    text = Path(__file__).with_name("exchanges.txt").read_text(encoding="utf-8")
    for line in filter(None, text.splitlines()):
        mark, said = line[0], line[2:]
        latest[mark] = said
        if mark in positive + negative:
            pairs.append(Pair(latest["?"], latest[">"], said, mark in positive, latest["?"]))
    return pairs
