"""Fit the local judge's heads: python -m benchmarks.judges.fit --data DIR [--check]

Only the "fit" topics of ArgKP, Perspectrum and DeliData are read, with the text files here.
"""

import argparse
import random
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.judges import sets
from moot.core.text import sentences
from moot.judges.embeddings import load_embedder
from moot.judges.features import Features
from moot.judges.heads import WEIGHTS_FILE, Head, Heads, shipped_heads

CUTS = np.arange(-2, 2, 0.05)
LONGEST_REPLY = 8
CORPUS_WEIGHTS = (7500, 5000, 1500)
OWN_SENTENCE_WEIGHT = 4


def head(weights: np.ndarray, bias: float) -> Head:
    return Head(weights=[round(float(each), 3) + 0.0 for each in weights], bias=round(bias, 3))


def fit_restatement(features: Features, corpora: list[list[sets.Pair]]) -> Head:
    """One head and one cut for all corpora. Within a corpus, both classes weigh the same."""
    xs = [np.array([features.of_pair(p.earlier, p.later, p.topic) for p in c]) for c in corpora]
    ys = [np.array([pair.label for pair in corpus]) for corpus in corpora]
    shares = zip(CORPUS_WEIGHTS, ys, strict=True)
    weights = np.concatenate([share / np.where(y, y.sum(), (~y).sum()) for share, y in shares])
    model = LogisticRegression(C=1, max_iter=5000, tol=1e-8)
    model.fit(np.vstack(xs), np.concatenate(ys), sample_weight=weights)
    scores = [model.decision_function(x) for x in xs]
    cut = max(CUTS, key=lambda c: sum(f1_score(y, s > c) for y, s in zip(ys, scores, strict=True)))
    return head(model.coef_[0], model.intercept_[0] - cut)


def fit_crowding(features: Features, restates: Head, data: Path) -> float:
    """How the bar must rise for false repeats to stay as rare after many points as after one."""
    rng, sizes = random.Random(0), (1, 2, 4, 8)
    topics = {t: p for t, p in sets.perspectives(data, "fit").items() if len(p) > max(sizes)}
    best: dict[int, list[float]] = {size: [] for size in sizes}
    for topic, points in topics.items():
        for point in points:
            others = rng.sample([each for each in points if each is not point], max(sizes))
            scores = [restates.score(features.of_pair(point[0], o[0], topic)) for o in others]
            for size in sizes:
                best[size].append(max(scores[:size]))
    bars = [np.quantile(best[size], 0.9) for size in sizes]
    slope = np.polyfit(np.log(sizes), bars, 1)[0]
    return round(float(slope), 3)


def fit_answer_bars(features: Features, other_points: list[sets.Pair]) -> list[float]:
    """The likeness that another point on the topic passes by chance one time in four.

    A longer reply has more chances. Its sentences are alike, so n of them count as √n.
    """
    likeness = [features.likeness(p.earlier, p.later, p.topic) for p in other_points]
    shares = [0.75 ** (size**-0.5) for size in range(1, LONGEST_REPLY + 1)]
    return [round(float(each), 3) for each in np.quantile(likeness, shares)]


def fit_agreement(features: Features, data: Path, arguments: list[str]) -> Head:
    chat, own = sets.delidata(data, "fit"), sets.written_sentences()
    texts = [*(pair.later for pair in chat), *own, *arguments]
    x = np.array([features.of_remark(*sentences(text) or [text]) for text in texts])
    y = np.array(
        [pair.label for pair in chat]
        + ["agrees" in labels for labels in own.values()]
        + [False] * len(arguments)
    )
    weights = np.array([1] * len(chat) + [OWN_SENTENCE_WEIGHT] * len(own) + [1] * len(arguments))
    groups = [pair.group for pair in chat] + texts[len(chat) :]
    model = LogisticRegression(C=2, max_iter=2000, tol=1e-6)
    unseen = cross_val_predict(
        model,
        x,
        y,
        groups=groups,
        cv=GroupKFold(5),
        method="decision_function",
        params={"sample_weight": weights},
    )
    cut = max(CUTS[::4], key=lambda cut: f1_score(y, unseen > cut))
    model.fit(x, y, sample_weight=weights)
    return head(model.coef_[0], model.intercept_[0] - cut)


def fit_kind(features: Features, label: str, arguments: list[str]) -> Head:
    own = sets.written_sentences()
    x = np.array([features.of_remark(*sentences(text) or [text]) for text in (*own, *arguments)])
    y = np.array([label in labels for labels in own.values()] + [False] * len(arguments))
    weights = np.where(y, OWN_SENTENCE_WEIGHT, [2] * len(own) + [0.5] * len(arguments))
    model = LogisticRegression(C=5, max_iter=2000, tol=1e-6).fit(x, y, sample_weight=weights)
    return head(model.coef_[0], model.intercept_[0])


def fit(data: Path) -> Heads:
    features = Features(load_embedder())
    argkp, perspectrum = sets.argkp(data, "fit"), sets.perspectrum(data, "fit")
    restates = fit_restatement(features, [argkp, perspectrum, sets.written_exchanges("=", "-~")])
    other_points = [pair for pair in argkp if not pair.label]
    rng = random.Random(0)
    arguments = [
        *rng.sample(sorted({pair.later for pair in argkp}), 400),
        *rng.sample(sorted({pair.earlier for pair in perspectrum}), 1000),
    ]
    return Heads(
        restates=restates,
        crowding=fit_crowding(features, restates, data),
        answers_above=fit_answer_bars(features, other_points),
        agrees=fit_agreement(features, data, arguments),
        empty=fit_kind(features, "empty", arguments),
        meta=fit_kind(features, "meta", arguments),
    )


def numbers(heads: Heads) -> np.ndarray:
    fitted = (heads.restates, heads.agrees, heads.empty, heads.meta)
    return np.concatenate(
        [[heads.crowding], heads.answers_above] + [[*each.weights, each.bias] for each in fitted]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--check", action="store_true", help="compare with the shipped weights")
    arguments = parser.parse_args()
    heads = fit(arguments.data)
    if arguments.check:
        gap = np.abs(numbers(heads) - numbers(shipped_heads())).max()
        print(f"The largest difference from the shipped weights is {gap:.3f}.")
        sys.exit(int(gap > 0.05))
    WEIGHTS_FILE.write_text(heads.model_dump_json() + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
