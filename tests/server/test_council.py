import json
from pathlib import Path

import pytest

from moot.testing import ModelError
from tests.panelists import REASONS, broken, labels_by_text, panel_of, panelist, prompt_of
from tests.server.serving import Gate, serving

ROOT = "/api/conversations"
COUNCIL = ["stage1", "stage2", "stage3"]
SAVED = {
    "id": "3f2c-saved",
    "created_at": "2025-11-23T10:00:00.123456",
    "title": "Tides",
    "pinned": True,
    "messages": [
        {"role": "user", "content": "Why two tides a day?"},
        {
            "role": "assistant",
            "stage1": [{"model": "a/b", "response": "Half a pair: \ud83d, and \u0000."}],
            "stage2": [],
            "stage3": {"model": "a/b", "response": "There are two bulges."},
            "notes": {"stars": 5},
        },
    ],
}


async def begin(served):
    return f"{ROOT}/{(await served.http.post(ROOT, json={})).json()['id']}"


async def streamed(served, path, content="Which database, naïvely?"):
    """Read as llm-council's client reads: each chunk by itself, with nothing carried over."""
    async with served.http.stream("POST", f"{path}/message/stream", json={"content": content}) as r:
        lines = [
            line async for chunk in r.aiter_raw() for line in chunk.decode("ascii").split("\n")
        ]
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


def types_for(stages, *ending):
    return [*(f"{stage}_{step}" for stage in stages for step in ("start", "complete")), *ending]


def save(folder, name, data):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, name).write_text(json.dumps(data))


async def test_a_conversation_streams_survives_a_reload_and_is_followed_up():
    models = panel_of(None, None, None)
    async with serving(models) as served:
        origin = {"Origin": "http://localhost:3000"}
        created = await served.http.post(ROOT, json={}, headers=origin)
        assert created.headers["access-control-allow-origin"] == origin["Origin"]
        assert (created.json()["title"], created.json()["messages"]) == ("New Conversation", [])
        path = f"{ROOT}/{created.json()['id']}"
        frames = {frame["type"]: frame for frame in await streamed(served, path)}
        assert list(frames) == types_for(COUNCIL, "title_complete", "complete")
        asked, answered = (await served.http.get(path)).json()["messages"]
        assert asked == {"role": "user", "content": "Which database, naïvely?"}
        assert all(answered[stage] == frames[f"{stage}_complete"]["data"] for stage in COUNCIL)
        assert answered["metadata"] == frames["stage2_complete"]["metadata"]

        again = await streamed(served, path, "And its cost?")
        assert [frame["type"] for frame in again] == types_for(COUNCIL, "complete")
        prompt = prompt_of(models[0].requests[-1])
        assert asked["content"] in prompt and answered["stage3"]["response"] in prompt
        [listed] = (await served.http.get(ROOT)).json()
        assert (listed["title"], listed["message_count"]) == (asked["content"], 4)

        assert (await served.http.delete(path)).json() == {"status": "deleted", "id": listed["id"]}
        for reply in (
            await served.http.get(path),
            await served.http.post(f"{path}/message/stream", json={"content": "Hello?"}),
        ):
            assert (reply.status_code, reply.json()) == (404, {"detail": "Conversation not found"})
        assert (await served.http.get("/v1/runs")).json() == []


async def test_each_readers_shuffled_labels_are_mapped_back():
    texts = REASONS[:4]

    def rank(request):
        labels = best, second, _ = labels_by_text(prompt_of(request), *texts)
        review = f"{best} is best. Responses {best[-1]} and {second[-1]} are sound."
        return {"text": review, "ranking": labels, "unacceptable": [], "objection": None}

    models = [panelist(f"test:m{n}", text=text, rank=rank) for n, text in enumerate(texts)]
    async with serving(models, seed=3) as served:
        path = await begin(served)
        reply = (await served.http.post(f"{path}/message", json={"content": "Which?"})).json()
    assert list(reply) == [*COUNCIL, "metadata"]
    assert reply["stage1"] == [
        {"model": m.spec, "response": t} for m, t in zip(models, texts, strict=True)
    ]
    for own, review in zip("ABCD", reply["stage2"], strict=True):
        a, b, c = "ABCD".replace(own, "")
        assert review["parsed_ranking"] == [f"Response {letter}" for letter in (a, b, c)]
        assert review["ranking"] == f"Response {a} is best. Responses {a} and {b} are sound."
    assert reply["metadata"]["label_to_model"]["Response C"] == "test:m2"
    best = {"model": "test:m0", "average_rank": 1, "rankings_count": 3}
    assert reply["metadata"]["aggregate_rankings"][0] == best


async def test_delphi_adds_its_stage_and_an_objection_escalates(monkeypatch):
    monkeypatch.setenv("DELPHI_MODE", "true")
    objection = {"objection": "It loses data."}
    revised = {"decision": "REVISE", "text": "Wait a year.", "justification": "Risk.", **objection}
    models = [
        panelist("test:steady"),
        panelist("test:mover", reflect=revised, rank=objection),
        panelist("test:lost", reflect=ModelError("server", "Down.")),
    ]
    async with serving(models) as served:
        path = await begin(served)
        frames = {frame["type"]: frame for frame in await streamed(served, path)}
        stored = (await served.http.get(path)).json()["messages"][1]
        whole = (await served.http.post(f"{path}/message", json={"content": "Sure?"})).json()
    stages = ["stage1", "stage1_5", "stage2", "stage3"]
    assert list(frames) == types_for(stages, "title_complete", "complete")
    assert frames["stage1_5_complete"]["metadata"] == {"needs_human_review": True}
    assert whole["stage1_5"] == stored["stage1_5"] == frames["stage1_5_complete"]["data"]
    steady, mover = stored["stage1_5"]
    assert (steady["decision"], steady["has_material_disagreement"]) == ("AFFIRM", False)
    assert (mover["decision"], mover["round2_response"]) == ("REVISE", "Wait a year.")
    assert stored["stage3"]["needs_human_review"]
    assert stored["stage3"]["response"].startswith("HUMAN DECISION REQUIRED")
    assert "lost (reflect): Down." in stored["stage3"]["response"]


@pytest.mark.parametrize("seats", [1, 2])
async def test_a_panel_too_small_to_rank_still_gives_every_frame(seats):
    async with serving(panel_of(None), seats=seats) as served:
        frames = await streamed(served, await begin(served))
    assert [frame["type"] for frame in frames] == types_for(COUNCIL, "title_complete", "complete")
    assert len({answer["model"] for answer in frames[1]["data"]}) == seats
    assert frames[3]["metadata"]["aggregate_rankings"] == []


async def test_a_failed_council_is_an_error_and_never_an_answer():
    async with serving([broken("test:down", ModelError("server", "Down."))]) as served:
        path = await begin(served)
        frames = await streamed(served, path)
        whole = await served.http.post(f"{path}/message", json={"content": "Again?"})
        stored = (await served.http.get(path)).json()["messages"][1]
    assert [frame["type"] for frame in frames] == ["stage1_start", "error"]
    assert "Down." in frames[1]["message"] and whole.status_code == 502
    assert (stored["stage3"], stored["error"]) == (None, frames[1]["message"])


async def test_closing_the_page_loses_no_answer():
    gate = Gate("rank")
    async with serving(gate.models) as served:
        path = await begin(served)
        async with served.http.stream("POST", f"{path}/message/stream", json={"content": "Go?"}):
            await gate.reached.wait()
        partial = (await served.http.get(path)).json()["messages"][1]
        assert (partial["stage3"], "loading" in partial) == (None, True)
        gate.opened.set()
        await served.outcome(partial["metadata"]["run_id"])
        assert (await served.http.get(path)).json()["messages"][1]["stage3"][
            "model"
        ] == "test:chair"


def test_importing_names_a_corrupt_file_and_adds_nothing_twice(cli):
    folder = "llm-council/data/conversations"
    save(folder, "good.json", SAVED)
    save(folder, "undated.json", SAVED | {"id": "undated", "created_at": "Tuesday"})
    Path(folder, "cut.json").write_text(json.dumps(SAVED)[:60])
    first = cli("import", "llm-council", "--json")
    assert (first.code, first.json["imported"]) == (2, [SAVED["id"]])
    assert "cut.json" in first.err and "undated.json" in first.err
    again = cli("import", f"{folder}/good.json", "--json")
    assert (again.code, again.json["imported"], again.json["unchanged"]) == (0, [], [SAVED["id"]])
    save(".", "other.json", SAVED | {"messages": [{"role": "user", "content": "Else."}]})
    assert "other.json: Conversation 3f2c-saved was imported with" in cli("import", ".").err
    assert cli("import", "nowhere").code == 2


@pytest.fixture
def imported(cli):
    """In two goes, as when llm-council was still in use after the first."""
    for messages in (SAVED["messages"][:1], SAVED["messages"]):
        save("saved", "one.json", SAVED | {"messages": messages})
        assert cli("import", "saved", "--json").json["imported"] == [SAVED["id"]]


async def test_an_imported_conversation_loses_nothing_and_can_be_continued(imported):
    models = panel_of(None, None)
    async with serving(models) as served:
        path, newer = f"{ROOT}/{SAVED['id']}", await begin(served)
        assert (await served.http.get(path)).json() == SAVED
        listed = (await served.http.get(ROOT)).json()
        assert [f"{ROOT}/{each['id']}" for each in listed] == [newer, path]
        await streamed(served, path, "And neap tides?")
        assert (await served.http.get(path)).json()["title"] == "Tides"
    assert "There are two bulges." in prompt_of(models[0].requests[0])
