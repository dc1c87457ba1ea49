from pathlib import Path

from tests.panelists import panel_of, prompt_of
from tests.server.serving import MOTION, serving

CASE = {
    "title": "Ash v. Birch",
    "facts": "A branch fell on a parked car.",
    "arguments": {"Plaintiff": "The tree was rotten.", "Defendant": "The storm was a freak."},
    "instructions": "Decide whether the owner took reasonable care.",
    "burden": "More likely than not.",
    "form": [{"id": "liable", "text": "Is Birch liable?"}],
    "sides": "liable",
}
BRIEF = {"max_statements": 6}


async def outcome(served, path, **body):
    reply = await served.http.post(path, json=body)
    assert reply.status_code == 202, reply.text
    return await served.outcome(reply.json()["run_id"])


async def test_a_jury_reads_an_uploaded_exhibit_and_a_juror_is_questioned():
    models = panel_of("yes")
    async with serving(models) as served:
        file = {"file": ("survey.txt", b"The trunk was hollow.")}
        upload = (await served.http.post("/v1/documents", files=file)).json()
        case = CASE | {"exhibits": ["survey.txt"]}
        verdict = await outcome(served, "/v1/juries", case=case, documents=[upload["id"]], **BRIEF)
        assert (verdict["protocol"], verdict["answer"], verdict["seats"]) == ("jury", "yes", 6)
        juror = verdict["usage_by_member"][0]["member"]
        asked = await outcome(
            served, "/v1/interviews", run=verdict["run_id"], name=juror, question="Why?"
        )
    assert (asked["parent"], asked["usage"]["calls"]) == (verdict["run_id"], 1)
    assert "The trunk was hollow." in prompt_of(models[0].requests[0])


async def test_a_study_is_planned_and_held_to_the_operators_cap():
    models = panel_of("yes")
    async with serving(models, max_calls=20) as served:
        plan = await served.http.post("/v1/plans/jury", json={"case": "example", "juries": 2})
        assert (plan.status_code, models[0].requests) == (200, [])
        verdict = await outcome(served, "/v1/juries", case=CASE, juries=3, max_calls=999, **BRIEF)
        assert len((await served.http.get("/v1/runs")).json()) == 1
    assert (verdict["protocol"], verdict["stop_reason"]) == ("study", "budget")
    assert 0 < len(models[0].requests) <= verdict["usage"]["calls"] <= 20


async def test_a_case_names_no_file_on_the_server_and_keeps_to_the_limits():
    Path("notes.txt").write_text("Private.")
    async with serving(panel_of("yes"), {"juries": 2, "seats": 6}) as served:
        for path, body, cause in [
            ("juries", {"case": CASE | {"exhibits": ["notes.txt"]}}, "was not uploaded"),
            ("juries", {"case": "notes.txt"}, "case.yaml"),
            ("juries", {"case": CASE, "compare": "notes.txt"}, "compare.yaml"),
            ("juries", {"case": CASE, "personas": "notes.txt"}, "personas"),
            ("juries", {"case": CASE, "juries": 3}, "2 juries at most"),
            ("juries", {"case": CASE, "compare": CASE}, "2 juries at most"),
            ("juries", {"case": CASE | {"jurors": 12}}, "6 seats at most"),
            ("juries", {"case": CASE, "min_statements": 51}, "50 statements at most"),
            ("runs", MOTION | {"protocol": "study"}, "Unknown protocol"),
            ("runs", MOTION | {"protocol": "roundtable", "then": ["So?"] * 5}, "5 questions"),
        ]:
            reply = await served.http.post(f"/v1/{path}", json=body)
            assert (reply.status_code, cause in reply.text) == (422, True), reply.text


async def test_a_roundtable_seats_the_personas_that_it_is_sent():
    personas = [{"name": name, "occupation": "Baker"} for name in ("Ida", "Joe", "Kit")]
    async with serving(panel_of("FOR")) as served:
        verdict = await served.ask(protocol="roundtable", personas=personas, **BRIEF)
        crowd = [{"name": f"Baker {n}", "occupation": "Baker"} for n in range(13)]
        body = MOTION | {"protocol": "roundtable", "personas": crowd}
        assert (await served.http.post("/v1/runs", json=body)).status_code == 422
    assert [seat["member"] for seat in verdict["usage_by_member"]][:3] == ["Ida", "Joe", "Kit"]


async def test_a_talk_without_a_length_of_its_own_stops_at_the_servers_limit():
    async with serving(panel_of("FOR"), {"statements": 8}) as served:
        reply = await served.http.post("/v1/plans/run", json=MOTION | {"protocol": "roundtable"})
    assert sum(s["calls"] for s in reply.json()["stages"] if s["name"] == "discussion") == 8
