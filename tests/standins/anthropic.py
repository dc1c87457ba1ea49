"""Anthropic's Messages API."""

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
            "stop_reason": _FINISH[reply.finish],
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
        }

    def opening(self, request, reply):
        whole = self.whole(request, reply)
        usage = {"input_tokens": reply.input_tokens, "output_tokens": 1}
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
            "delta": {"stop_reason": _FINISH[reply.finish]},
            "usage": {"output_tokens": reply.output_tokens},
        }
        yield {"type": "message_stop"}
