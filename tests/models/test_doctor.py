from tests.standins import Error, OpenAIServer


def test_doctor_finds_a_cap_that_the_server_has_no_room_for(cli):
    def short_context(body):
        too_large = Error(400, "'max_tokens' is too large. The maximum context length is 2048.")
        return too_large if body["max_tokens"] > 2048 else "ok"

    with OpenAIServer(short_context) as server:
        checks = cli("doctor", "--model", server.spec(), "--json").json
    assert {(check["ok"], "lower max_tokens" in check["message"]) for check in checks} == {
        (False, True)
    }
