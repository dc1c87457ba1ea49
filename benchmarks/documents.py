"""Time and memory to read a 300-page PDF, retrieve from it and check quotes against it.

Run from the repository's root, on Linux or macOS: python -m benchmarks.documents
It fails on time, memory, a wrong quote check or finding no fact. Recall is only reported.
"""

import random
import resource
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moot.core.quotes import QuoteIndex
from moot.inputs.documents import read_documents
from moot.judges.retrieval import select_passages
from tests.inputs.samples import pdf

PAGES = 300
SENTENCES_PER_PAGE = 36
MAX_SECONDS, MAX_MEGABYTES = 30, 1000

# Each planted fact by its page, with the question that should find it.
FACTS = {
    41: ("What does Okafor charge?", "Okafor Logistics will not charge more than 48,200 a year."),
    187: ("How long was the database down?", "The database outage in March lasted nine hours."),
    266: ("Why did doctors quit the clinic?", "Physicians left the clinic over their low wages."),
}
_WHO = ["The finance team", "Our supplier", "The clinic", "An auditor", "The database group"]
_DID = ["reviewed", "postponed", "approved", "questioned", "measured", "reported on", "revised"]
_WHAT = ["the storage budget", "a hiring plan", "delivery times", "the lease", "customer refunds"]
_WHEN = ["before the audit", "in the spring", "after a long debate", "at the board's request"]


def generated_pdf() -> bytes:
    draw = random.Random(0)
    pages = []
    for number in range(1, PAGES + 1):
        sentences = [
            " ".join(map(draw.choice, (_WHO, _DID, _WHAT, _WHEN)))
            + f", under item {draw.randrange(9999)}."
            for _ in range(SENTENCES_PER_PAGE)
        ]
        if number in FACTS:
            sentences.insert(SENTENCES_PER_PAGE // 2, FACTS[number][1])
        pages.append(f"Annual report\n{textwrap.fill(' '.join(sentences), 95)}\nPage {number}")
    return pdf(pages)


@contextmanager
def timed(step: str, seconds: dict[str, float]) -> Iterator[None]:
    start, cpu = time.perf_counter(), time.process_time()
    yield
    seconds[step] = time.perf_counter() - start
    print(f"{step:<34}{seconds[step]:6.2f} s ({time.process_time() - cpu:.2f} s of CPU)")


def main() -> int:
    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.pdf")
        path.write_bytes(generated_pdf())
        with timed(f"Read {PAGES} pages", seconds):
            documents = read_documents([path])
    questions = [question for question, _ in FACTS.values()]
    selections = []
    for budget in (60_000, 1_200):
        with timed(f"Retrieve {budget:,} characters", seconds):
            selections.append(select_passages(documents, questions, budget))
    with timed("Index for quotes", seconds):
        index = QuoteIndex(documents)
    with timed("Check 3 quotes and 3 misquotes", seconds):
        true = [index.check(fact) for _, fact in FACTS.values()]
        false = [index.check(fact.replace(" ", " never ", 1)) for _, fact in FACTS.values()]

    passed = [check.page for check in true if check.verified] == list(FACTS)
    passed &= not any(check.verified for check in false)
    for selection in selections:
        text = " ".join(" ".join(passage.text for passage in selection.passages).split())
        found = sum(fact in text for _, fact in FACTS.values())
        print(f"{found} of {len(FACTS)} planted facts found. {selection.notice}")
        passed &= found > 0 and selection.method == "meaning_and_words"
    # A run retrieves at one budget, so only the slower one counts.
    ready = sum(seconds.values()) - min(s for step, s in seconds.items() if "Retrieve" in step)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"Ready in {ready:.1f} s, with a peak of {megabytes:.0f} MB.")
    return 0 if passed and ready <= MAX_SECONDS and megabytes <= MAX_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
