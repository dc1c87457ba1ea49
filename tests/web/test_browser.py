"""The app in Chromium, from a form to a verdict."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

import pytest
from playwright.async_api import expect

from moot.core.calls import Download
from moot.reports.exports import EXPORTS
from moot.server.guards import Access
from tests.cases import CASE, jurors
from tests.panelists import panel_of, panelist
from tests.server.serving import Gate, serving
from tests.talkers import Talkers, people
from tests.web.visiting import HOSTILE, MEMO, Speaker, debaters

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def fill_in(page, url, protocol, kind="motion"):
    await page.goto(url)
    await page.get_by_label("Question", exact=True).fill("Move to Postgres?")
    await page.check(f"[name=kind][value={kind}]")
    await page.check(f"[name=protocol][value={protocol}]")


async def press(page, name):
    await page.get_by_role("button", name=name).click()


async def ask(page, url, protocol, kind="motion"):
    await fill_in(page, url, protocol, kind)
    await press(page, "Ask the panel")


async def test_a_council_has_tabs_for_the_keyboard_and_reviews_a_click_away(page):
    async with serving() as served:
        await ask(page, served.url, "council", "open")
        await expect(page.locator("#verdict")).to_contain_text("weighed cost against risk")
        await page.focus("#member-1")
        await page.keyboard.press("ArrowRight")
        await expect(page.locator(".panel:visible")).to_contain_text("Hiring gets easier")
        await expect(page.locator("#review-1")).to_be_hidden()
        await page.click(".matrix a")
        await expect(page.locator("#review-1")).to_be_visible()


async def test_delphi_marks_what_a_member_changed(page):
    revision = {"decision": "REVISE", "position": "FOR", "text": "It would be cheap to run."}
    mover = panelist("test:mover", "AGAINST", "It would be costly to run.", reflect=revision)
    async with serving([mover, *panel_of("FOR", "FOR")]) as served:
        await ask(page, served.url, "delphi")
        await expect(page.locator(".panel:visible .stamp")).to_have_text("REVISE")
        await expect(page.locator(".panel:visible del")).to_contain_text("costly")
        await expect(page.locator(".panel:visible ins")).to_contain_text("cheap")
        await expect(page.locator(".votes tbody td")).to_have_text(["2", "3", "1", "0"])


async def test_a_debate_on_a_dropped_document_with_a_person_in_it(page):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "memo.txt"));
        document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    async with serving(debaters()) as served:
        await fill_in(page, served.url, "debate")
        await page.fill("[name=rounds]", "2")
        await page.select_option("[name=sides]", "free")
        await page.select_option("[name=mode]", "participatory")
        await page.evaluate(drop, MEMO)
        await press(page, "Ask the panel")
        await page.get_by_label("Your words").fill("@Nobody, why?")
        await press(page, "Say this")
        await expect(page.get_by_role("alert")).to_contain_text("Unknown member 'Nobody'")
        await expect(page.get_by_label("Your words")).to_have_value("@Nobody, why?")
        await page.get_by_label("Your words").fill("Mind the holidays.")
        await press(page, "Say this")
        await expect(page.locator(".aside.person")).to_contain_text("Mind the holidays.")
        await press(page, "Go to the closing ballot")
        await expect(page.locator(".answer")).to_have_text("FOR")
        await page.locator(".map .verified").first.click()
        await expect(page.locator(".remark:target")).to_contain_text("verified, memo.txt")
        await page.locator(".map .node").first.click()
        await expect(page.locator(".said:target")).to_contain_text("The queue is failing")


async def test_a_roundtable_links_a_dissent_to_its_answers(page):
    talkers = Talkers(["FOR", "FOR", "FOR", "AGAINST"])
    async with serving([talkers], protocol="roundtable", personas=people(4)) as served:
        await ask(page, served.url, "roundtable")
        await expect(page.locator(".novelty")).to_contain_text("Stopped")
        await page.locator(".remark:has(strong:text-is('Answered')) a").first.click()
        await expect(page.locator(".said:target")).to_contain_text("To the dissent of Dario")


async def test_a_jury_from_a_case_file(page):
    async with serving([jurors("yyyyyn")], protocol="roundtable", personas=people(6)) as served:
        await page.goto(f"{served.url}/jury")
        await page.check("[value=own]")
        file = {"name": "c.json", "mimeType": "text/plain", "buffer": json.dumps(CASE).encode()}
        await page.set_input_files("[name=case_file]", file)
        await press(page, "Seat the jury")
        await expect(page.locator(".answer")).to_have_text("yes")
        await expect(page.locator("#jury tfoot td").last).to_have_text("yes 5, no 1")


async def test_a_split_vote_is_decided_by_a_person(page):
    async with serving(panel_of("FOR", "AGAINST")) as served:
        await page.set_viewport_size({"width": 360, "height": 700})
        await ask(page, served.url, "vote")
        await expect(page.locator("#verdict")).to_contain_text("Human decision required")
        assert await page.evaluate("document.documentElement.scrollWidth") == 360
        await page.check("[value='option 2']")
        await page.get_by_label("Reason").fill("We can't staff it.")
        await press(page, "Record the decision")
        await expect(page.locator(".options .chosen")).to_contain_text("Option 2")
        (verdict,) = await served.service.desk.runs()
        assert (verdict.answer, verdict.decision.reason) == ("AGAINST", "We can't staff it.")


@asynccontextmanager
async def relay(url):
    """A way to the server whose connections a test can cut. Gives its address and the knife."""
    writers, port = set(), int(url.rpartition(":")[2])

    async def pump(reader, writer):
        writers.add(writer)
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def join(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    def cut():
        while writers:
            writers.pop().transport.abort()

    async with await asyncio.start_server(join, "127.0.0.1", 0) as server:
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", cut
        finally:
            cut()


async def test_a_download_and_streamed_text_survive_a_reload_and_a_lost_connection(page):
    download = Download(label="Downloading a model", done=250, total=1000)
    slow = Speaker("test:slow", "Backups are cheap", " and quick.", download)
    quick = Speaker("test:quick", "Backups restore", " in minutes.", download)
    quick.let.set()
    async with serving([slow, quick]) as served, relay(served.url) as (url, cut):
        await ask(page, url, "vote")
        await expect(page.locator("progress")).to_have_attribute("value", "250")
        slow.fetched.set()
        quick.fetched.set()
        so_far = ["Backups are cheap", "Backups restore in minutes."]
        await expect(page.locator(".draft .prose")).to_have_text(so_far)
        await page.reload()
        await expect(page.locator(".draft .prose")).to_have_text(so_far)
        cut()
        await expect(page.locator("#offline")).to_be_visible()
        await expect(page.locator("#offline")).to_be_hidden()
        await expect(page.locator(".draft .prose")).to_have_text(so_far)
        cut()
        slow.let.set()
        await expect(page.locator(".answer")).to_have_text("FOR")
        whole = ["Backups are cheap and quick.", so_far[1]]
        await expect(page.locator(".said .prose")).to_have_text(whole)


async def test_updates_leave_alone_what_the_reader_opened_and_focused(page):
    gate = Gate("reflect")
    async with serving(gate.models) as served:
        await ask(page, served.url, "delphi")
        await expect(page.locator("#meter")).to_contain_text("Revise or affirm")
        await page.locator(".claims summary").first.click()
        gate.opened.set()
        await expect(page.locator(".answer")).to_have_text("FOR")
        await expect(page.locator(".claims[open] summary")).to_be_focused()
        followed = await page.locator("#flow").text_content()
        await page.reload()
        assert (await page.locator("#flow").text_content()).split() == followed.split()


async def test_markup_in_a_reply_does_nothing_live_or_exported(page, tmp_path):
    gate = Gate()
    async with serving([panelist("test:hostile", "FOR", HOSTILE), *gate.models]) as served:
        await ask(page, served.url, "delphi")
        await expect(page.locator("#draft-0")).to_contain_text("<script>")
        gate.opened.set()
        await expect(page.locator(".answer")).to_have_text("FOR")
        report = tmp_path / "report.html"
        events = await served.service.desk.events("last")
        report.write_text(EXPORTS["html"](events), "utf-8")
        for url in (None, report.as_uri()):
            if url:
                await page.goto(url)
            await expect(page.locator(".panel:visible .prose strong")).to_have_text("Bold")
            assert await page.locator("main :is(img, script), .prose [href^=java]").count() == 0
            assert await page.evaluate("window.hacked") is None
    await page.emulate_media(media="print")
    await expect(page.locator(".panel:visible")).to_have_count(4)
    assert await page.evaluate("document.querySelector('#turn-0').checkVisibility()")


async def test_signing_in_and_out(page):
    async with serving(access=Access(token="open sesame")) as served:
        await page.goto(f"{served.url}/history")
        await page.get_by_label("Token").fill("open sesame")
        await press(page, "Sign in")
        await expect(page.locator("h1")).to_have_text("History")
        await ask(page, served.url, "vote")
        await expect(page.locator(".answer")).to_have_text("FOR")
        await press(page, "Sign out")
        await page.goto(served.url)
        await expect(page.locator("h1")).to_have_text("Sign in")
