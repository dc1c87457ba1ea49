"""The adaptive vote on five models' recorded answers to MMLU-Pro.

python -m benchmarks.panel --data DIR [--ideas]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean, median

from moot.core.errors import InputError
from moot.core.evaluations import ADAPTIVE, VOTE
from moot.core.settings import Settings
from moot.evaluation.answers import replayed
from moot.evaluation.calibrating import calibrate
from moot.evaluation.comparison import calibration_error, compare
from moot.inputs.labelled import read_labelled

MAX_ERROR = 0.15


def scored(gathered, rows, calibration, max_error=None):
    """None if the bound is refused."""
    try:
        return compare(replace(gathered, answered=rows), Settings(max_error=max_error), calibration)
    except InputError:
        return None


def cross_validated(gathered, repeats):
    """Ten folds. Each is scored under a calibration, bound included, learned on the other nine."""
    found = {None: [], MAX_ERROR: []}
    for seed in range(repeats):
        rows = Random(seed).sample(gathered.answered, len(gathered.answered))
        results = {bound: [] for bound in found}
        for fold in range(10):
            train = [row for n, row in enumerate(rows) if n % 10 != fold]
            calibration = calibrate(train, list(gathered.models))
            for bound, kept in results.items():
                test = rows[fold::10]
                # A refused bound decides nothing.
                held = scored(gathered, test, calibration, bound)
                for each, row in zip(
                    test, (held or scored(gathered, test, calibration)).rows, strict=True
                ):
                    kept.append(
                        (row, row.answer == each.row.gold, bool(held) and not row.escalated)
                    )
        for bound, kept in results.items():
            errors = [not right for _, right, decided in kept if decided]
            found[bound].append(
                {
                    "accuracy": fmean(right for _, right, _ in kept),
                    "calls": fmean(row.calls for row, *_ in kept),
                    "calibration error": calibration_error([(r.confidence, y) for r, y, _ in kept]),
                    "decided": len(errors) / len(kept),
                    "error among them": fmean(errors),
                }
            )
    for bound, repeats in found.items():
        print(f"\nCross-validated, --max-error {bound}: mean (least to most)")
        for name in repeats[0]:
            values = [each[name] for each in repeats]
            print(f"  {name}: {fmean(values):.3f} ({min(values):.3f} to {max(values):.3f})")


def report(title, trials):
    """Each trial is the evaluation without the bound, with it, and with it on every row."""
    print(f"\n{title}, {len(trials)} times")
    for name, found in (("no bound", [t[0] for t in trials]), ("bound", [t[1] for t in trials])):
        held = [each for each in found if each]
        own = [each.method(ADAPTIVE) for each in held]
        gaps = [each.calibration_error for each in held]
        ahead = [each.method(ADAPTIVE).accuracy >= each.method(VOTE).accuracy for each in held]
        print(
            f"  {name}: refused {1 - len(held) / len(found):.0%}; of the rest: accuracy "
            f"{fmean(m.accuracy for m in own):.3f}, at least the vote's in {fmean(ahead):.0%}; "
            f"calls {fmean(m.calls for m in own):.2f}, at most 2.7 in "
            f"{fmean(m.calls <= 2.7 for m in own):.0%}; median calibration error "
            f"{median(gaps):.3f}, at most 0.04 in {fmean(gap <= 0.04 for gap in gaps):.0%}; "
            f"decided {fmean(m.decided for m in own):.3f}, half or more in "
            f"{fmean(m.decided >= 0.5 for m in own):.0%}; error among them "
            f"{fmean(m.decided_error.value for m in own):.3f}, over {MAX_ERROR} in "
            f"{fmean(m.decided_error.value > MAX_ERROR for m in own):.0%}"
        )
    broken = [bool(t[2]) and t[2].method(ADAPTIVE).decided_error.value > MAX_ERROR for t in trials]
    print(f"  the error on all rows passed the bound in {fmean(broken):.1%}")


def trial(gathered, train, test):
    calibration = calibrate(train, list(gathered.models))
    cases = ((test, None), (test, MAX_ERROR), (gathered.answered, MAX_ERROR))
    return [scored(gathered, rows, calibration, bound) for rows, bound in cases]


def halves(gathered, repeats):
    count = len(gathered.answered)
    orders = (Random(seed).sample(gathered.answered, count) for seed in range(repeats))
    trials = [trial(gathered, rows[: count // 2], rows[count // 2 :]) for rows in orders]
    report("Learned on a random half and scored on the other", trials)


def resampled(gathered, repeats):
    """With the file as the whole population, the true error of each rule is known."""

    def draw(random):
        rows = enumerate(random.choices(gathered.answered, k=1000))
        # Each draw is a question of its own.
        return [
            replace(
                each,
                row=replace(
                    each.row, id=n, question=each.row.question.model_copy(update={"text": str(n)})
                ),
            )
            for n, each in rows
        ]

    randoms = map(Random, range(repeats))
    trials = [trial(gathered, draw(random), draw(random)) for random in randoms]
    report("Learned on 1,000 rows drawn with replacement and scored on 1,000 more", trials)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--ideas", action="store_true", help="Try what might close the gap.")
    given = parser.parse_args()
    path = given.data / "mmlu_pro_panel.jsonl"

    started = time.perf_counter()
    gathered = replayed(read_labelled(path))
    whole = compare(gathered, Settings(), None)
    print(f"{whole.questions} rows, read and replayed in {time.perf_counter() - started:.1f} s")
    for method in whole.methods:
        print(f"  {method.name}: {method.accuracy:.3f} in {method.calls:.2f} calls")
    anyone = fmean(each.row.gold in each.blind.values() for each in gathered.answered)
    print(f"  some model is right: {anyone:.3f}")
    if given.ideas:
        from benchmarks.panel_ideas import try_ideas

        try_ideas(path, gathered, max(1, given.repeats // 10))
    else:
        cross_validated(gathered, max(1, given.repeats // 10))
        halves(gathered, given.repeats)
        resampled(gathered, given.repeats)


if __name__ == "__main__":
    main()
