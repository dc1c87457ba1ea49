"""OpenAI's formats. Ollama, OpenRouter and NAME@URL servers speak its Chat Completions too."""

from tests.standins.server import StandIn

_FINISH = {"stop": "stop", "length": "length", "filtered": "content_filter"}


class OpenAIServer(StandIn):
    root = "/v1"
    route = "/chat/completions"

    def spec(self, name="stand-in"):
        return f"{name}@{self.url}"

    def error(self, error):
        return {"error": {"message": error.message, "type": "error", "code": error.code}}

    def whole(self, request, reply):
        message = {"role": "assistant", "content": reply.text}
        if reply.reasoning:
            message["reasoning"] = reply.reasoning
        choice = {"index": 0, "message": message, "finish_reason": _FINISH[reply.finish]}
        return self._envelope(request, "chat.completion", [choice]) | _usage(reply)

    def opening(self, request, reply):
        yield self._chunk(request, {"role": "assistant", "content": ""})
        if reply.reasoning:
            yield self._chunk(request, {"reasoning": reply.reasoning})
        for piece in reply.pieces():
            yield self._chunk(request, {"content": piece})

    def ending(self, request, reply):
        yield self._chunk(request, {}, _FINISH[reply.finish])
        if request.body.get("stream_options", {}).get("include_usage"):
            yield self._envelope(request, "chat.completion.chunk", []) | _usage(reply)
        yield "[DONE]"

    def _chunk(self, request, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return self._envelope(request, "chat.completion.chunk", [choice])

    def _envelope(self, request, kind, choices):
        model = request.body["model"]
        return {"id": "c1", "object": kind, "created": 1, "model": model, "choices": choices}


class OpenRouterServer(OpenAIServer):
    root = "/api/v1"

    def error(self, error):
        return {"error": {"message": error.message, "code": error.status}}

    def _envelope(self, request, kind, choices):
        return super()._envelope(request, kind, choices) | {"provider": "Upstream"}


class ResponsesServer(StandIn):
    """The Responses API, as far as plain text."""

    root = "/v1"
    route = "/responses"
    error = OpenAIServer.error

    def whole(self, request, reply):
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
        usage = {
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        }
        done = {"status": "completed", "output": [message | {"content": content}], "usage": usage}
        return self._started(request) | done

    def opening(self, request, reply):
        yield {"type": "response.created", "response": self._started(request)}
        place = {"item_id": "m1", "output_index": 0, "content_index": 0, "logprobs": []}
        for piece in reply.pieces():
            yield {"type": "response.output_text.delta", "delta": piece, **place}

    def ending(self, request, reply):
        yield {"type": "response.completed", "response": self.whole(request, reply)}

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
    }
    return {"usage": usage if reply.cost is None else usage | {"cost": reply.cost}}
