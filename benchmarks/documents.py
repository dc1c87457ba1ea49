"""Time and memory to read a 300-page PDF, retrieve from it and check quotes against it.

Run from the repository's root: python -m benchmarks.documents
It fails on time, on memory, on a wrong quote check, or if too few facts of a kind are retrieved.
"""

import random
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

BUDGET = 12_000

# Questions, each with the planted fact that answers it, by what the two have in common.
FACTS = {
    "a rare word": {
        "What does Okafor charge?": "Okafor Logistics will not charge more than 48,200 a year.",
        "Who owns the Leeds warehouse?": "A pension fund bought the warehouse in Leeds.",
        "What went wrong with invoice 77120?": "Invoice 77120 was paid twice by mistake.",
        "When does the patent expire?": "Protection under our main patent ends in 2031.",
    },
    "only words that fill the document": {
        "How long was the database down?": "The database outage in March lasted nine hours.",
        "Why did doctors quit the clinic?": "Physicians left the clinic over their low wages.",
        "Is the supplier going bust?": "Our supplier has filed for bankruptcy protection.",
        "Can we get out of the lease?": "Either party may end the lease on one month of notice.",
    },
    "no word": {
        "Was anybody hurt at work?": "Two employees were injured in a forklift accident.",
        "Have we been hacked?": "Intruders broke into the mail server and stole passwords.",
        "Is anyone suing us?": "A former partner has brought a lawsuit against the company.",
        "Did the storm do damage?": "High winds and flooding wrecked the roof of the depot.",
    },
}
# Moot does not reliably find a lone sentence with no word in common. That is only reported.
AT_LEAST = {"a rare word": 4, "only words that fill the document": 3, "no word": 0}
ANSWERS = {question: fact for facts in FACTS.values() for question, fact in facts.items()}
PLANTED = dict(
    zip(random.Random(0).sample(range(1, PAGES + 1), len(ANSWERS)), ANSWERS.values(), strict=True)
)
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
        if number in PLANTED:
            sentences.insert(SENTENCES_PER_PAGE // 2, PLANTED[number])
        pages.append(f"Annual report\n{textwrap.fill(' '.join(sentences), 95)}\nPage {number}")
    return pdf(pages)


@contextmanager
def timed(step: str, seconds: dict[str, float]) -> Iterator[None]:
    start, cpu = time.perf_counter(), time.process_time()
    yield
    seconds[step] = time.perf_counter() - start
    print(f"{step:<34}{seconds[step]:6.2f} s ({time.process_time() - cpu:.2f} s of CPU)")


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.pdf")
        path.write_bytes(generated_pdf())
        with timed(f"Read {PAGES} pages", seconds):
            documents = read_documents([path])
    with timed(f"Retrieve {BUDGET:,} characters", seconds):
        selection = select_passages(documents, list(ANSWERS), BUDGET)
    with timed("Index for quotes", seconds):
        index = QuoteIndex(documents)
    with timed("Check the quotes and misquotes", seconds):
        true = [index.check(fact) for fact in PLANTED.values()]
        false = [index.check(fact.replace(" ", " never ", 1)) for fact in PLANTED.values()]

    passed = [check.page for check in true if check.verified] == list(PLANTED)
    passed &= not any(check.verified for check in false)
    print(f"The quote checks were {'all right' if passed else 'WRONG'}. {selection.notice}")
    text = " ".join(" ".join(passage.text for passage in selection.passages).split())
    for shared, facts in FACTS.items():
        missed = [question for question, fact in facts.items() if fact not in text]
        found = len(facts) - len(missed)
        print(f"Sharing {shared}: {found} of {len(facts)} found, {AT_LEAST[shared]} needed.")
        print(*(f"  Missed: {question}\n" for question in missed), sep="", end="")
        passed &= found >= AT_LEAST[shared]
    ready, megabytes = sum(seconds.values()), peak_megabytes()
    print(f"Ready in {ready:.1f} s, with a peak of {megabytes:.0f} MB.")
    return 0 if passed and ready <= MAX_SECONDS and megabytes <= MAX_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
