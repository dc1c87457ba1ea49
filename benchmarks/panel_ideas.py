"""What was tried beside the members' weights, and whether it holds on unseen rows.

Each idea adds features to a conditional logit over the options, with every member asked.
"""

import json
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.model_selection import KFold

from moot.evaluation.comparison import calibration_error

OPTIONS = "ABCDEFGHIJ"
SHRINKAGE = (3, 30)


def fit(features, gold, absent, penalty):
    """`features` is rows by options by features."""

    def loss(weights):
        scores = features @ weights + absent
        total = logsumexp(scores, axis=1)
        expected = np.einsum("rof,ro->f", features, np.exp(scores - total[:, None]))
        chosen = features[np.arange(len(gold)), gold].sum(0)
        value = total.sum() - chosen @ weights + penalty @ weights**2 / 2
        return value, expected - chosen + penalty * weights

    return minimize(loss, np.zeros(len(penalty)), jac=True, method="L-BFGS-B").x


def held_out(features, gold, absent, penalty, seed):
    chances = np.zeros(absent.shape)
    for train, test in KFold(10, shuffle=True, random_state=seed).split(gold):
        weights = fit(features[train], gold[train], absent[train], penalty)
        scores = features[test] @ weights + absent[test]
        chances[test] = np.exp(scores - logsumexp(scores, axis=1, keepdims=True))
    return chances


def ideas(raw, models, votes):
    categories = sorted({row.get("category") or "" for row in raw})
    within = np.array([[(row.get("category") or "") == c for c in categories] for row in raw])
    pairs = [votes[..., a] * votes[..., b] for a, b in combinations(range(len(models)), 2)]
    said = [[(row.get("reasoning") or {}).get(model) or "" for model in models] for row in raw]
    told = np.array([[bool(text) for text in texts] for texts in said])
    length = np.log1p([[len(text) for text in texts] for texts in said])
    length = (length - (length * told).sum(0) / told.sum(0)) * told
    hedges = ("closest", "none of the", "however", "not sure", "assum")
    hedged = np.array([[any(h in text.lower() for h in hedges) for text in each] for each in said])
    by_category = votes[:, :, :, None] * within[:, None, None, :]
    return {
        "overlap of errors: a term for each pair": np.stack(pairs, 2),
        "skill by category": by_category.reshape(*votes.shape[:2], -1),
        "difficulty by category": by_category.sum(2),
        "reasoning: its length and its hedges": np.stack(
            [(votes * length[:, None]).sum(2), (votes * hedged[:, None]).sum(2)], 2
        ),
    }


def try_ideas(path, gathered, repeats):
    raw = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    models, rows = list(gathered.models), gathered.answered
    votes = (
        np.array([[[each.blind[m] == o for m in models] for o in OPTIONS] for each in rows]) * 1.0
    )
    gold = np.array([OPTIONS.index(each.row.gold) for each in rows])
    absent = np.array([[0 if o in each.row.labels else -1e9 for o in OPTIONS] for each in rows])
    reasoned = np.array([bool(row.get("reasoning")) for row in raw])

    def measure(name, extra, shrinkage):
        features = np.concatenate([votes, extra], 2)
        penalty = np.r_[[0.1] * len(models), [shrinkage] * extra.shape[2]]
        found = []
        for seed in range(repeats):
            chances = held_out(features, gold, absent, penalty, seed)
            right, sure = chances.argmax(1) == gold, chances.max(1)
            gap = calibration_error(list(zip(sure, right, strict=True)))
            surest = right[np.argsort(-sure)[: len(rows) // 2]]
            brier = ((sure - right) ** 2).mean()
            found.append((right.mean(), right[reasoned].mean(), brier, gap, 1 - surest.mean()))
        print(f"  {name}: " + ", ".join(f"{value:.3f}" for value in np.mean(found, 0)))

    print(
        f"\nAccuracy, accuracy on the {reasoned.sum()} rows with reasoning, Brier score, "
        "calibration error, error in the surer half"
    )
    measure("weights alone", votes[..., :0], 0)
    for name, extra in ideas(raw, models, votes).items():
        for shrinkage in SHRINKAGE:
            measure(f"{name} (penalty {shrinkage})", extra, shrinkage)
