"""OpenAI's formats. Ollama, OpenRouter and NAME@URL servers speak its Chat Completions too."""

import re
from dataclasses import replace

from tests.standins import schemas
from tests.standins.server import Reply, StandIn

_FINISH = {"stop": "stop", "length": "length", "filtered": "content_filter"}
_ALWAYS_REASONS = re.compile(r"o\d|gpt-5(-mini|-nano)?$")


class OpenAIServer(StandIn):
    root = "/v1"
    route = "/chat/completions"

    def spec(self, name="stand-in"):
        return f"{name}@{self.url}"

    def objections(self, request):
        body = request.body
        form = body.get("response_format", {}).get("json_schema", {})
        if form.get("strict"):
            yield from schemas.openai_strict(form["schema"])
        effort = body.get("reasoning_effort")
        if _ALWAYS_REASONS.match(body["model"]):
            if "max_tokens" in body:
                yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            if body.get("temperature", 1) != 1:
                yield "Unsupported value: 'temperature' supports only the default (1)."
            if effort == "none" or (effort == "minimal" and body["model"].startswith("o")):
                yield f"Unsupported value: 'reasoning_effort' does not support '{effort}'."

    def error(self, error):
        return {"error": {"message": error.message, "type": "error", "code": error.code}}

    def whole(self, request, reply):
        message = {"role": "assistant", "content": reply.text}
        if reply.reasoning:
            message["reasoning"] = reply.reasoning
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": _FINISH.get(reply.finish, reply.finish),
        }
        return self._envelope(request, "chat.completion", [choice]) | _usage(reply)

    def opening(self, request, reply):
        yield self._chunk(request, {"role": "assistant", "content": ""})
        if reply.reasoning:
            yield self._chunk(request, {"reasoning": reply.reasoning})
        for piece in reply.pieces():
            yield self._chunk(request, {"content": piece})

    def ending(self, request, reply):
        yield self._chunk(request, {}, _FINISH.get(reply.finish, reply.finish))
        if request.body.get("stream_options", {}).get("include_usage"):
            yield self._envelope(request, "chat.completion.chunk", []) | _usage(reply)
        yield "[DONE]"

    def _chunk(self, request, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return self._envelope(request, "chat.completion.chunk", [choice])

    def _envelope(self, request, kind, choices):
        model = request.body["model"]
        return {"id": "c1", "object": kind, "created": 1, "model": model, "choices": choices}


class OllamaServer(OpenAIServer):
    """A word is a token here."""

    context = 4096

    def objections(self, request):
        effort = request.body.get("reasoning_effort", "none")
        if effort not in ("high", "medium", "low", "none"):
            yield f"invalid reasoning value: '{effort}'"

    def answer(self, request):
        outcome = super().answer(request)
        tokens = sum(len(message["content"].split()) for message in request.body["messages"])
        if isinstance(outcome, Reply) and tokens >= self.context:
            return replace(outcome, input_tokens=self.context // 2 + 2)
        return outcome


class OpenRouterServer(OpenAIServer):
    root = "/api/v1"

    def objections(self, request):
        maker = request.body["model"].partition("/")[0]
        rules = {"google": schemas.openapi, "anthropic": schemas.anthropic}
        if form := request.body.get("response_format", {}).get("json_schema"):
            yield from rules.get(maker, schemas.openai_strict)(form["schema"])

    def error(self, error):
        return {"error": {"message": error.message, "code": error.status}}

    def _envelope(self, request, kind, choices):
        return super()._envelope(request, kind, choices) | {"provider": "Upstream"}


class ResponsesServer(StandIn):
    """The Responses API, as far as plain text."""

    root = "/v1"
    route = "/responses"
    error = OpenAIServer.error

    def objections(self, request):
        form = request.body.get("text", {}).get("format", {})
        if form.get("strict"):
            yield from schemas.openai_strict(form["schema"])
        if "seed" in request.body:
            yield "Unknown parameter: 'seed'."

    def whole(self, request, reply):
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
        usage = {
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
        }
        output = [message | {"content": content}] if reply.text else []
        done = {"status": "completed", "output": output, "usage": usage}
        if reason := {"length": "max_output_tokens", "filtered": "content_filter"}.get(
            reply.finish
        ):
            done |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
        return self._started(request) | done

    def opening(self, request, reply):
        yield {"type": "response.created", "response": self._started(request)}
        place = {"item_id": "m1", "output_index": 0, "content_index": 0, "logprobs": []}
        for piece in reply.pieces():
            yield {"type": "response.output_text.delta", "delta": piece, **place}

    def ending(self, request, reply):
        whole = self.whole(request, reply)
        yield {"type": f"response.{whole['status']}", "response": whole}

    def _started(self, request):
        return {
            "id": "r1",
            "object": "response",
            "created_at": 1,
            "model": request.body["model"],
            "status": "in_progress",
            "output": [],
        }


def _usage(reply):
    usage = {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
    }
    return {"usage": usage if reply.cost is None else usage | {"cost": reply.cost}}
