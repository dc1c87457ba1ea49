"""The views and the exports, straight from a run's events."""

import csv
import io

import pytest

from moot import Moot
from moot.core.documents import Document
from moot.core.history import Lifecycle
from moot.core.verdict import Verdict
from moot.protocols.registry import BUILT_IN
from moot.reports.exports import EXPORTS
from moot.reports.html.prose import changes, prose
from moot.server.web.live import Screen
from moot.testing import ModelError
from tests.debate.cast import debater, hold, says
from tests.debate.test_rounds import META
from tests.panelists import broken, chair, panel_of, panelist
from tests.talkers import Talkers, seating
from tests.web.visiting import HOSTILE, MEMO, debaters, soup, words


async def exported(client, format="html"):
    return EXPORTS[format](await client.events("last"))


def test_markdown_keeps_its_emphasis_and_loses_its_powers():
    shown = soup(prose(HOSTILE))
    assert {tag.name for tag in shown.find_all()} == {"p", "strong", "a", "h4"}
    assert [link["href"] for link in shown.select("[href]")] == ["http://127.0.0.1:1/pixel.png"]
    assert "<script>" in shown.text and "\u202e" not in shown.text


def test_changes_are_marked_and_escaped():
    assert changes("We should wait for <b>", "We should wait for spring") == (
        "We should wait for <del>&lt;b&gt;</del>",
        "We should wait for <ins>spring</ins>",
    )
    assert changes("Keep the present queue.", "Move the orders now.") is None


async def test_a_debates_report_stands_alone_and_its_links_lead_somewhere(client):
    memo = Document(name="memo.txt", pages=(MEMO,))
    await hold(client, debaters(), documents=[memo], sides="free", rounds=2)
    page = soup(await exported(client))
    assert not page.select("script, link, form, [src], [style]")
    ids = [each["id"] for each in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {link["href"] for link in page.select("[href]")} <= {f"#{id}" for id in ids}
    assert {"Moved", "Concession", "Unresponsive"} <= set(map(words, page.select(".timeline .tag")))
    assert "conceded" in words(page.select_one(".remark mark"))
    assert len(page.select(".map .verified")) == 2
    assert "NOT FOUND" in words(page.select_one(page.select_one(".map .unfound")["href"]))
    assert page.select(".map .arrow")


async def test_a_debate_about_itself_shows_its_final_recommendations(client):
    closing = {"action": "revise", "revision": "The budget."}
    models = [
        debater(name, *(says(side, f"{META}, point {n}{name}.") for n in range(4)), **closing)
        for name, side in (("a", "FOR"), ("b", "AGAINST"))
    ]
    await hold(client, models, rounds=4)
    findings = words(soup(await exported(client)).select_one("#debate"))
    assert "a: revise. To revise: The budget." in findings


async def test_every_moment_of_a_run_has_a_report(client):
    await hold(client, debaters(), rounds=2)
    events = await client.events("last")
    for end in range(1, len(events), 5):
        assert 'class="status running"' in EXPORTS["html"](events[:end])


@pytest.mark.parametrize("protocol", BUILT_IN)
async def test_a_run_in_which_nobody_answered_says_why(client, protocol):
    lost = broken("test:lost", ModelError("key", "The key was refused."))
    await client.ask("Ship it?", protocol=protocol, models=[lost], seats=3, judge="rules")
    page = soup(await exported(client))
    assert "The key was refused." in words(page.select_one(".verdict.failed"))


async def test_numbers_are_plotted(client):
    await client.ask("How many?", number=True, protocol="vote", models=panel_of(100, 104, 110))
    page = soup(await exported(client))
    assert words(page.select_one(".answer")) == "104"
    assert [dot["cx"] for dot in page.select("circle.final")] == ["0.0%", "40.0%", "100.0%"]


async def test_a_protocol_from_another_package_gets_a_page():
    async def lottery(chamber):
        found = {"answer": "Bo", "details": {"odds": {"<A>": 2}}}
        return Verdict(status="decided", summary="Drawn by *lot*.", **found)

    async with Moot(protocols={"lottery": lottery}) as client:
        await client.ask("Who goes?", protocol="lottery", models=panel_of("A"))
        page = soup(await exported(client))
    assert words(page.select_one("#verdict em")) == "lot"
    assert "The answer Bo" in words(page.select_one("#verdict"))
    assert '"<A>": 2' in words(page.select_one("#details"))


async def test_an_update_does_not_grow_with_the_run(client):
    talk = seating(Talkers(["FOR", "AGAINST"] * 2), min_statements=40, max_statements=40)
    await client.ask("Ship it?", motion=True, protocol="roundtable", **talk)
    first, *later = await client.events("last")
    screen = Screen([first])
    sizes = [len(screen.after(event)) for event in later if not isinstance(event, Lifecycle)]
    assert max(sizes[-40:]) < 1.2 * max(sizes[:80])


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "007", "1/2"])
async def test_text_in_a_spreadsheet_stays_text(client, text):
    models = [panelist("test:a", "FOR", text), panelist("test:b", "FOR", 'Très "bien",\nnon?')]
    await client.ask(text, motion=True, protocol="vote", models=models, chair=chair())
    sheet = await exported(client, "csv")
    assert sheet.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(sheet[1:])))
    assert [row["text"] for row in rows[:3]] == [f"'{text}", f"'{text}", 'Très "bien",\nnon?']
    assert (rows[-1]["kind"], rows[-1]["position"]) == ("verdict", "FOR")


def test_the_command_goes_by_the_files_ending(cli, voters, tmp_path):
    cli("ask", "Ship it?", "--motion", "--protocol", "vote", "--model", voters.spec("FOR-0"))
    cli("export", "last", "--out", tmp_path / "run.html")
    assert words(soup((tmp_path / "run.html").read_text("utf-8")).h1) == "Ship it?"
    assert '"statement"' in cli("export", "last", "--format", "csv").out
