"""Who may see the pages, and from where a form may come."""

import time

import pytest

from moot.server.guards import Access
from moot.server.web.sessions import COOKIE, new_session
from tests.server.serving import serving
from tests.web.visiting import submit

TOKEN = "open-sesame"


@pytest.fixture
async def guarded():
    async with serving(access=Access(token=TOKEN)) as server:
        yield server


async def test_every_page_needs_a_session(guarded):
    paths = ["/", "/jury", "/history", "/stats", "/audit", "/runs/a", "/runs/a/live"]
    for path in (*paths, "/runs/a/export.json"):
        for reply in (await guarded.http.get(path), await submit(guarded, path, question="Why?")):
            assert reply.status_code == 401 and 'name="token"' in reply.text
    assert await guarded.service.desk.runs() == []
    assert (await guarded.http.get("/static/app.css")).status_code == 200


async def test_the_cookie_is_not_the_token_and_opens_only_the_pages(guarded):
    assert (await submit(guarded, "/sign-in", token="wröng")).status_code == 401
    cookie = (await submit(guarded, "/sign-in", token=TOKEN)).headers["set-cookie"]
    assert TOKEN not in cookie and "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert (await guarded.http.get("/history")).status_code == 200
    assert (await guarded.http.get("/v1/runs")).status_code == 401


async def test_stale_and_forged_sessions_are_refused(guarded):
    stale = new_session(TOKEN, 0)
    extended = f"{int(time.time()) + 99}.{stale.partition('.')[2]}"
    for session in (stale, extended, new_session("another", time.time()), TOKEN):
        reply = await guarded.http.get("/", headers={"Cookie": f"{COOKIE}={session}"})
        assert reply.status_code == 401


async def test_signing_in_leads_only_to_this_server(guarded):
    for given in ("//example.com", "/\\example.com", "https://example.com", "/\t/example.com"):
        reply = await submit(guarded, "/sign-in", token=TOKEN, next=given)
        assert reply.headers["location"] == "/"


async def test_a_form_from_elsewhere_starts_nothing_and_pages_carry_the_policy():
    async with serving() as served:
        cross_site = {"Origin": served.url, "Sec-Fetch-Site": "cross-site"}
        for headers in ({}, {"Origin": "null"}, {"Origin": "http://localhost:3000"}, cross_site):
            reply = await served.http.post("/", data={"question": "Why?"}, headers=headers)
            assert reply.status_code == 403
        assert await served.service.desk.runs() == []
        for path in ("/", "/runs/missing"):
            policy = (await served.http.get(path)).headers["content-security-policy"]
            assert policy.startswith("default-src 'none'") and "unsafe" not in policy
