"""The forms, without a browser and so without JavaScript."""

import csv
import json
import mimetypes

import pytest

from moot.server.web import history
from moot.testing import ModelError
from tests.cases import CASE, jurors
from tests.deployment.test_workers import queueing, working
from tests.panelists import broken, panel_of
from tests.server.serving import Gate, serving
from tests.talkers import people
from tests.web.visiting import MEMO, debaters, soup, started, submit, visit, words

VOTE = {"question": "Move to Postgres?", "kind": "motion", "protocol": "vote"}


@pytest.fixture
async def served():
    async with serving() as server:
        yield server


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"options": "Postgres"}, "A choice needs 2 to 26 options"),
        ({"budget": "lots"}, "Budget: Input should be a valid number"),
        ({"seats": "99"}, "allows 12 seats at most"),
        ({"models": "other:model"}, "not on offer"),
    ],
)
async def test_an_error_gives_its_cause_and_keeps_the_form(served, wrong, cause):
    typed = VOTE | {"question": "Which <one>?", "kind": "choice", "options": "A\nB"} | wrong
    reply = await submit(served, "/", {"documents": ("memo.txt", MEMO.encode())}, **typed)
    page = soup(reply.text)
    assert reply.status_code == 422
    assert cause in words(page.select_one("[role=alert]"))
    assert page.select_one("textarea[name=question]").text == "Which <one>?"
    assert page.select_one("[name=options]").text == typed["options"]
    kind, protocol, kept = (each["value"] for each in page.select("[checked]"))
    assert (kind, protocol) == ("choice", "vote")
    run_id = await started(served, **VOTE, kept=kept)
    assert "Documents: memo.txt" in words(await visit(served, f"/runs/{run_id}"))


async def test_an_estimate_starts_nothing(served):
    reply = await submit(served, "/", **VOTE, do="plan")
    assert "likely cost $" in words(soup(reply.text).select_one(".plan"))
    assert await served.service.desk.runs() == []


async def test_an_example_runs_and_can_be_followed_up_and_deleted(served):
    example = (await visit(served, "/")).select_one(".first .examples form")
    run_id = await started(served, **{e["name"]: e["value"] for e in example.select("input")})
    assert (await visit(served, f"/?follow={run_id}")).select_one("[value=vote][checked]")
    later = await started(served, **VOTE, follow=run_id)
    assert (await visit(served, f"/runs/{later}")).select_one(f".asked [href='/runs/{run_id}']")
    await submit(served, f"/runs/{run_id}", do="delete")
    gone = await served.http.get(f"/runs/{run_id}")
    assert (gone.status_code, words(soup(gone.text).h1)) == (404, "There is nothing here")


async def test_cancel_and_resume():
    gate = Gate()
    async with serving(gate.models) as served:
        path = f"/runs/{await served.start()}"
        await gate.reached.wait()
        await submit(served, path, do="cancel")
        assert (await visit(served, path)).select_one(".cancelled ~ form [value=resume]")
        gate.opened.set()
        await started(served, path, do="resume")
        assert words((await visit(served, path)).select_one(".answer")) == "FOR"


async def test_a_run_that_was_cut_short_resumes_with_more_room(served):
    path = f"/runs/{await started(served, **VOTE | {'protocol': 'council'}, max_calls='4')}"
    assert (await visit(served, path)).select_one("[name=max_calls]")
    await started(served, path, do="resume", max_calls="20")
    assert (await visit(served, path)).select_one(".verdict.decided")


async def test_a_supervised_debate_offers_only_to_go_on_or_end():
    async with serving(debaters()) as served:
        run_id = await started(served, **VOTE | {"protocol": "debate"}, mode="supervised")
        page = await visit(served, f"/runs/{run_id}")
        assert [button["value"] for button in page.select("#pause button")] == ["resume", "end"]


async def test_a_failure_is_shown_as_no_vote_and_can_be_retried():
    lost = broken("test:lost", ModelError("key", "The key was refused."))
    async with serving([*panel_of("FOR", "FOR"), lost]) as served:
        run_id = await started(served, **VOTE)
        page = await visit(served, f"/runs/{run_id}")
        assert "The key was refused." in words(page.select_one(".failures"))
        assert words(page.select(".votes tr")[-1]) == "No vote 1 1"
        assert await started(served, f"/runs/{run_id}", do="retry") != run_id


async def test_a_decision_without_a_choice_keeps_its_reason():
    async with serving(panel_of("FOR", "AGAINST")) as served:
        path = f"/runs/{await started(served, **VOTE)}"
        form = soup((await submit(served, path, do="decide", reason="Cost.")).text).select_one(
            ".decision"
        )
        assert "Fill in the choice." in words(form)
        assert form.textarea.text == "Cost."


async def test_a_study_gives_intervals_and_leads_to_jurors_who_can_be_questioned():
    async with serving([jurors("yyyyyy")], protocol="roundtable", personas=people(6)) as served:
        case = {"source": "own", "case": json.dumps(CASE), "format": "json"}
        run_id = await started(served, "/jury", **case, juries="2", without="Photo")
        page = await visit(served, f"/runs/{run_id}")
        assert "yes (2 of 2) 100% 34% to 100%" in map(words, page.select(".interval"))
        jury = page.select_one(".trials a")["href"]
        asked = await started(served, jury, do="interview", name="Ana", question="Why?")
        assert "Ana answers" in words(await visit(served, f"/runs/{asked}"))


async def test_a_jury_compares_two_arguments_and_shows_both():
    async with serving([jurors("yyyyyy")], protocol="roundtable", personas=people(6)) as served:
        case = {"source": "own", "case": json.dumps(CASE), "format": "json", "juries": "1"}
        form = soup((await submit(served, "/jury", **case, argument="It was old.")).text)
        assert "give both the side" in words(form.select_one("[role=alert]"))
        assert form.select_one("[open] [name=argument]").text == "It was old."
        run_id = await started(served, "/jury", **case, side="ames", argument="It was old.")
        page = await visit(served, f"/runs/{run_id}")
        assert "What changes with another argument for Ames" in words(page)
        assert "Ames, in the other versionIt was old." in words(page.select_one(".asked"))


async def test_a_queued_run_says_that_no_worker_is_running_until_one_takes_it(postgres):
    gate = Gate()
    async with queueing() as served:
        path = f"/runs/{await served.start()}"
        page = await visit(served, path)
        assert words(page.select_one("#meter strong")) == "In the queue"
        assert "No worker is running" in words(page.select_one("#drafts"))
        async with served.http.stream("GET", f"{path}/live") as live:
            lines = live.aiter_lines()
            await anext(line async for line in lines if "No worker is running" in line)
            async with working(gate.models):
                await anext(line async for line in lines if "Answering alone" in line)
                assert "worker" not in words(await visit(served, path))


async def test_scripts_keep_their_type_whatever_the_system_calls_them():
    mimetypes.add_type("text/plain", ".js")
    async with serving() as served:
        reply = await served.http.get("/static/app.js")
    assert reply.headers["content-type"].startswith("text/javascript")


async def test_an_estimate_gives_each_stage_once():
    async with serving(panel_of(*["FOR"] * 5)) as served:
        reply = await submit(served, "/", **VOTE | {"protocol": "auto"}, do="plan")
    rows = [words(row) for row in soup(reply.text).select(".plan tr")]
    assert [row for row in rows if "alone" in row] == ["Answering alone4 to 5"]


@pytest.mark.parametrize(("choice", "cell"), [("2,500", "2500.0"), ("2,5", "'2,5"), ("-,", "'-,")])
async def test_a_spreadsheet_takes_only_a_clear_number_for_one(choice, cell):
    async with serving(panel_of(10, 900)) as served:
        path = f"/runs/{await started(served, **VOTE | {'kind': 'number'})}"
        await started(served, path, do="decide", choice=choice, reason="Measured.")
        rows = csv.DictReader((await served.http.get(f"{path}/export.csv")).text.splitlines())
    assert [row["position"] for row in rows if row["kind"] == "decision"] == [cell]


async def test_history_searches_and_pages_and_statistics_count(served, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 1)
    for question in ("Tea & cake?", "Coffee?", "Tea & toast?"):
        await started(served, **VOTE | {"question": question})
    page = await visit(served, "/history?search=tea+%26")
    older = await visit(served, page.find("a", string="Older")["href"])
    found = [words(each.select_one(".runs a")) for each in (page, older)]
    assert found == ["Tea & toast?", "Tea & cake?"]
    assert not older.find("a", string="Older")
    assert words((await visit(served, "/stats")).select_one(".totals dd")) == "3"


async def test_an_uploaded_transcript_is_audited(served):
    talk = (
        b"Ana: Shipping on Friday risks the weekend.\nBen: I agree.\nAna: Exactly.\nBen: I agree."
    )
    page = soup((await submit(served, "/audit", {"file": ("talk.txt", talk)})).text)
    assert "4 turns by 2 speakers" in words(page.select_one(".audited"))
    assert len(page.select(".novelty rect")) == 4
    assert (await submit(served, "/audit")).status_code == 422
