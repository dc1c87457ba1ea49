"""A client is never told to use a flag or a command."""

from moot.testing import ScriptedModel
from tests.panelists import panel_of
from tests.server.serving import MOTION, serving
from tests.web.visiting import visit, words

TABLE = MOTION | {"protocol": "roundtable"}


async def test_errors_name_no_flag_and_leave_typed_text_alone(served):
    three = ["test:model-0", "test:model-1", "test:model-2"]
    for path, body, said in [
        ("runs", MOTION | {"mode": "supervised"}, "or choose the protocol debate."),
        ("runs", MOTION | {"quotas": ["a=b:1"]}, "or choose the protocol roundtable."),
        ("runs", MOTION | {"number": True}, "Give only one of options, motion and number."),
        ("runs", MOTION | {"models": three, "seats": 2}, "Ask for more seats."),
        ("runs", {"question": "Why?", "protocol": "debate", "sides": "assigned"}, "or a choice."),
        ("runs", TABLE | {"min_statements": 9, "max_statements": 8}, "than max_statements 8."),
        ("juries", {"case": "example", "rule": "most"}, "Rule: Write"),
    ]:
        detail = (await served.http.post(f"/v1/{path}", json=body)).text
        assert said in detail, body
        assert "--" not in detail
    typed = "Add: --protocol debate"
    reply = await served.http.post("/v1/juries", json={"case": "example", "rule": typed})
    assert reply.json()["detail"].endswith(f"not {typed!r}.")


async def test_an_unknown_price_is_explained_without_flags():
    async with serving([ScriptedModel("test:unpriced", []), *panel_of("FOR")]) as served:
        refused = await served.http.post("/v1/runs", json=MOTION | {"budget": 1})
        plan = await served.http.post("/v1/plans/run", json=MOTION | {"budget": 1, "max_calls": 9})
    assert refused.json()["detail"].endswith("Limit the number of calls as well.")
    assert plan.json()["notices"][-1].endswith("Only the cap on calls limits what it spends.")


async def test_a_pages_notices_name_no_flag(served):
    verdict = await served.ask({"question": "Why?", "protocol": "roundtable", "max_statements": 6})
    page = await visit(served, f"/runs/{verdict['run_id']}")
    assert "Ask a motion or a choice to get that." in words(page.select_one(".accounts"))
