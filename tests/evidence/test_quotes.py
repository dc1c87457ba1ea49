import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.documents import Document
from moot.core.quotes import QuoteIndex, quoted_spans


def check(text, quote):
    return QuoteIndex([Document(name="a.md", pages=(text,))]).check(quote)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("The  plan\nis\u00a0SAFE to ship.", "“the plan is safe to ship.”"),
        ("It’s a “ﬁnal” oﬀer — sign it.", 'It\'s a "final" offer - sign it'),
        ("The imple-\nmentation is well-\nknown.", "The implementation is well-known"),
        ("The imple\u00admentation was late.", "the implementation was late"),
        ("The cafe\u0301 opens in May.", "The café opens in May"),
        ("A **very** _large_ [saving](http://x.test/a) is due.", "a very large saving is due"),
        ("> Costs rose\n> in every region.", "Costs rose in every region"),
        ("Costs rose by 5% to $40,000.", "Costs rose by 5 % to $40,000"),
        ("It takes 10–20 working days.", "takes 10-20 working days"),
        ("Costs rose sharply, as we feared, in May.", "Costs rose sharply [...] in May"),
        ("We waited... and then it failed.", "We waited… and then it failed"),
        ("The plan is not safe to ship.", "not safe to ship"),
        ("It is not cheap. The plan is safe to ship.", "The plan is safe to ship"),
        ("It is not cheap, but the plan is safe.", "the plan is safe"),
        ("If it is not renewed, the lease ends in May.", "the lease ends in May"),
        ("It is not only cheap to run each day.", "cheap to run each day"),
        ("- no backups\n- restores take two days", "restores take two days"),
        ("# No backups\nRestores take two days.", "restores take two days"),
        ("Not safe to ship in May. Safe to ship in June.", "safe to ship"),
        ("int parse(node *\ntree, char * name)", "int parse(node * tree, char *name)"),
        ("| Acme Ltd | 40 | 500 |", "Acme Ltd, 40, 500"),
        ("+if total != limit:\n+    raise Error", "if total != limit: raise Error"),
        ("我们认为这个计划在五月之前是安全的。", "这个计划在五月之前是安全的"),
    ],
)
def test_a_faithful_quote_is_verified(text, quote):
    result = check(text, quote)
    assert (result.status, result.document, result.page) == ("verified", "a.md", None)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Costs rose by 15% in the year.", "Costs rose by 16% in the year"),
        ("Some 15% of users left early.", "5% of users left early"),
        ("Some 2.5% of users left early.", "5% of users left early"),
        ("Some .5% of users left early.", "5% of users left early"),
        ("Some 2.5% of users left early.", "Some 25% of users left early"),
        ("Some 5–10% of users left early.", "10% of users left early"),
        ("Some <5% of users left early.", "5% of users left early"),
        ("We saw -5% growth in Spain.", "5% growth in Spain"),
        ("We saw -$5 profit per order sold.", "5 profit per order sold"),
        ("Growth in Spain was −5% then.", "Growth in Spain was 5%"),
        ("The licence costs 40,000 a year.", "The licence costs 40"),
        ("The licence costs 40 000 a year.", "The licence costs 40"),
        ("The licence costs 40 million.", "The licence costs 40"),
        ("The licence costs five million.", "The licence costs five"),
        ("The licence costs 40k a year.", "The licence costs 40"),
        ("The licence costs €40 a year.", "The licence costs $40 a year"),
        ("Over twenty-five people were hurt.", "five people were hurt"),
        ("The plan is not safe to ship.", "The plan is safe to ship"),
        ("The plan is not safe to ship.", "safe to ship"),
        ("The plan isn’t really safe to ship.", "safe to ship"),
        ("The plan is **not**\nsafe to ship.", "safe to ship"),
        ("It is not, however, safe to ship.", "safe to ship"),
        ("We have no evidence from Dr. Lee that the drug works.", "the drug works"),
        ("It is false that the drug works.", "the drug works"),
        ("The trial failed to show that the drug works.", "the drug works"),
        ("The whole plan is not safe to ship.", "The whole plan is ... safe to ship"),
        ("The board will approve it not.", "The board will approve it"),
        ("The whole board can't agree.", "The whole board can"),
        ("The plan is unsafe to ship today.", "safe to ship today"),
        ("The plan is un-\nsafe to ship today.", "safe to ship today"),
        ("It is non-toxic to small children.", "toxic to small children"),
        ("The team is not able to ship.", "The team is notable to ship"),
        ("The small plan costs 5 and the large 90 a month.", "The small plan costs … 90 a month"),
        ("if total != limit: raise Error", "if total == limit: raise Error"),
        ("result = total - discount_rate", "result = total * discount_rate"),
    ],
)
def test_a_misquote_is_not_verified_and_shows_the_real_text(text, quote):
    result = check(f"Here is a preamble. {text}", quote)
    assert result.status == "not_found"
    assert " ".join(text.split()).rstrip(".") in result.nearest


@pytest.mark.parametrize("quote", ["", "...", "safe", "the plan", "that is what there is", "5%"])
def test_a_trivial_quote_verifies_nothing(quote):
    result = check("That is what there is: the plan is 5% safe.", quote)
    assert (result.verified, result.reason) == (False, "it is too short to check")


def test_an_invented_quote_has_no_source():
    result = check("The plan is safe to ship.", "Penguins migrate every winter")
    assert (result.verified, result.document, result.nearest) == (False, None, None)


def test_pages_are_found_through_headers_and_footers():
    bodies = [
        "Intro.\nThe move will save a con-",
        "siderable sum. It is not",
        "safe to ship today.",
    ]
    pages = [f"Acme board report\n{body}\nPage {n} of 3" for n, body in enumerate(bodies, 1)]
    other = Document(name="b.md", pages=("Other text.",))
    index = QuoteIndex([other, Document(name="a.pdf", pages=pages, paged=True)])
    assert index.check("will save a considerable sum").source == "a.pdf, page 1"
    assert index.check("will save a considerable sum").verified
    result = index.check("It is not safe to ship")
    assert (result.verified, result.page) == (True, 2)
    assert index.check("Acme board report").verified
    assert index.check("safe to ship today").reason == "it leaves out a negation"


@given(st.text(), st.text())
def test_any_text_is_a_quote_of_itself_unless_trivial(text, other):
    assert check(text, text).reason in (None, "it is too short to check")
    assert check(text, other).quote == Document(name=other, pages=()).name


def test_quotations_are_picked_out_of_prose():
    prose = (
        'The 5" "fix" isn\'t one: "costs rose by 5%" and “it’s not safe today”. '
        "The users' view is 'we don't want it', and Ana's is `x = \"not a real quote\"`.\n"
        '> Restores take\n> two days\n\nAgain, "costs rose by 5%".'
    )
    assert quoted_spans(prose) == [
        "costs rose by 5%",
        "it’s not safe today",
        "we don't want it",
        "Restores take two days",
    ]
