import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.documents import Document
from moot.judges import embeddings, retrieval
from moot.judges.passages import cut, whole_pages
from moot.judges.retrieval import select_passages

FILLER = [f"The garden committee met in room {n}\nand discussed the roses." for n in range(60)]


def report(*facts, name="report.pdf"):
    """Six pages of filler, with the facts in the middle of page 4."""
    lines = [*FILLER[:35], *facts, *FILLER[35:]]
    pages = [" ".join(lines[start : start + 10]) for start in range(0, len(lines), 10)]
    return Document(name=name, pages=pages, paged=True)


def shown(selection):
    return "\n".join(passage.text for passage in selection.passages)


@pytest.fixture
def no_embeddings(monkeypatch, tmp_path):
    monkeypatch.setenv(embeddings.FOLDER_VARIABLE, str(tmp_path / "nothing"))


def test_documents_that_fit_come_whole_without_the_model(monkeypatch):
    monkeypatch.delattr(embeddings, "embed")
    documents = [
        Document(name="a.pdf", pages=("One", "", "Two"), paged=True),
        Document(name="b.md", pages=("Six",)),
    ]
    selection = select_passages(documents, ["?"], 9)
    assert [p.source for p in selection.passages] == ["a.pdf, page 1", "a.pdf, page 3", "b.md"]
    assert (selection.retrieved, selection.notice) == (False, None)


def test_meaning_finds_a_paraphrase_and_words_find_a_figure():
    facts = ["Several physicians resigned over their wages.", *FILLER[:12], "Lot 48,213 is void."]
    selection = select_passages([report(*facts)], ["Why did doctors quit?", "48213"], 600)
    assert selection.method == "meaning_and_words"
    assert facts[0] in shown(selection) and facts[-1] in shown(selection)


def test_running_out_of_time_is_reported_and_words_still_count(monkeypatch):
    monkeypatch.setattr(retrieval, "EMBEDDING_SECONDS", 0)
    selection = select_passages([report("Okafor left.")], ["Okafor"], 600)
    assert "Okafor" in shown(selection)
    assert selection.notice.endswith("There was time to read 0% for meaning.")


def test_a_sentence_that_matches_by_words_is_read_for_meaning_before_any_piece(monkeypatch):
    monkeypatch.setattr(retrieval, "EMBEDDING_SECONDS", 0)
    monkeypatch.setattr(retrieval, "_REREAD_SECONDS", 0)
    monkeypatch.setattr(retrieval, "_MATCHING_SECONDS", 600)
    fact = "Physicians left the garden over their low wages."
    assert fact in shown(select_passages([report(fact)], ["Why did doctors quit the garden?"], 300))


@pytest.mark.usefixtures("no_embeddings")
class TestByWordsAlone:
    @pytest.mark.parametrize("budget", [300, 1200, 3000])
    def test_passages_are_whole_sentences_in_order_within_the_budget(self, budget):
        document = report("The Okafor migration costs too much.")
        selection = select_passages([document], ["Should Okafor migrate?"], budget)
        assert budget / 2 < selection.characters <= budget
        assert [p.page for p in selection.passages if "Okafor" in p.text] == [4]
        places = [" ".join(document.pages).index(p.text) for p in selection.passages]
        assert places == sorted(places)
        assert all(p.text.startswith("The") and p.text.endswith(".") for p in selection.passages)
        assert f"{selection.characters:,} of {selection.total_characters:,}" in selection.notice
        assert "matching words alone" in selection.notice

    def test_a_less_relevant_document_is_still_heard(self):
        other = Document(name="z.md", pages=("Tulips bloom in spring. " * 99,))
        selection = select_passages([report(), other], ["roses"], 1200)
        assert {p.document for p in selection.passages} == {"report.pdf", "z.md"}

    def test_documents_left_out_are_counted(self):
        many = [report(name=f"{n}.pdf") for n in range(9)] + [report("Okafor left.", name="z.pdf")]
        selection = select_passages(many, ["Okafor"], 1200)
        assert "Okafor" in shown(selection)
        assert f"from {10 - len({p.document for p in selection.passages})} of" in selection.notice

    def test_rows_come_with_their_header(self):
        rows = "".join(f"| Vendor{n} | {n * 7} |\n" for n in range(500))
        text = "Prices follow. " * 60 + f"\n\n| name | cost |\n{rows}"
        lines = shown(select_passages([Document(name="a", pages=(text,))], ["Vendor321"], 700))
        assert {"| name | cost |", "| Vendor321 | 2247 |"} <= set(lines.split("\n"))


@given(st.text("ab .|\n", min_size=1).filter(str.strip), st.integers(4, 40))
def test_cutting_loses_nothing(text, size):
    pieces = cut(whole_pages([Document(name="a", pages=(text,))]), size)
    assert "".join(piece.text for piece in pieces) == text
    assert all(len(piece.text) <= size for piece in pieces)
