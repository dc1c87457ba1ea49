"""Anthropic's Messages API."""

from tests.standins import schemas
from tests.standins.server import StandIn

_FINISH = {"stop": "end_turn", "length": "max_tokens", "filtered": "refusal"}
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class AnthropicServer(StandIn):
    route = "/v1/messages"

    def objections(self, request):
        body = request.body
        if form := body.get("output_config", {}).get("format"):
            yield from schemas.anthropic(form["schema"])
        for name in body.keys() & {"temperature", "seed"}:
            yield f"{name}: Extra inputs are not permitted"
        budget = body.get("thinking", {}).get("budget_tokens")
        if budget is not None and not 1024 <= budget < body["max_tokens"]:
            yield "thinking.budget_tokens must be at least 1024, and less than max_tokens"
        if budget is not None and body["model"].startswith(("claude-opus-5", "claude-sonnet-5")):
            yield "thinking.type.enabled is not supported for this model"

    def error(self, error):
        kind = _ERROR_TYPES.get(error.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": error.message}}

    def whole(self, request, reply):
        content = [{"type": "text", "text": reply.text}] if reply.text else []
        if reply.reasoning:
            content.insert(0, {"type": "thinking", "thinking": reply.reasoning, "signature": "s"})
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": content,
            "stop_reason": _FINISH.get(reply.finish, reply.finish),
            "usage": {
                "input_tokens": reply.input_tokens - reply.cached_tokens,
                "cache_read_input_tokens": reply.cached_tokens,
                "output_tokens": reply.output_tokens,
            },
        }

    def opening(self, request, reply):
        whole = self.whole(request, reply)
        usage = whole["usage"] | {"output_tokens": 1}
        started = whole | {"content": [], "stop_reason": None, "usage": usage}
        yield {"type": "message_start", "message": started}
        for index, block in enumerate(whole["content"]):
            kind = block["type"]
            yield {
                "type": "content_block_start",
                "index": index,
                "content_block": block | {kind: ""},
            }
            for piece in reply.pieces() if kind == "text" else [reply.reasoning]:
                delta = {"type": f"{kind}_delta", kind: piece}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}

    def ending(self, request, reply):
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": _FINISH.get(reply.finish, reply.finish)},
            "usage": {"output_tokens": reply.output_tokens},
        }
        yield {"type": "message_stop"}
