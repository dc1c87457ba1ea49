"""The Gemini API."""

from tests.standins.server import StandIn

_FINISH = {"stop": "STOP", "length": "MAX_TOKENS", "filtered": "SAFETY"}
_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


class GoogleServer(StandIn):
    route = "/v1beta/models/"

    def streams(self, request):
        return ":streamGenerateContent" in request.path

    def error(self, error):
        status = _STATUSES.get(error.status, "INTERNAL")
        body = {"code": error.status, "message": error.message, "status": status}
        return {"error": body | ({"details": [{"reason": error.code}]} if error.code else {})}

    def whole(self, request, reply):
        parts = _thoughts(reply) + ([{"text": reply.text}] if reply.text else [])
        return self._last(request, parts, reply)

    def opening(self, request, reply):
        for part in _thoughts(reply) + [{"text": piece} for piece in reply.pieces()]:
            yield self._chunk(request, [part])

    def ending(self, request, reply):
        yield self._last(request, [], reply)

    def _last(self, request, parts, reply):
        usage = {
            "promptTokenCount": reply.input_tokens,
            "candidatesTokenCount": reply.output_tokens,
            "totalTokenCount": reply.input_tokens + reply.output_tokens,
        }
        chunk = self._chunk(request, parts, finishReason=_FINISH[reply.finish])
        return chunk | {"usageMetadata": usage}

    def _chunk(self, request, parts, **more):
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "index": 0, **more}],
            "modelVersion": request.path.removeprefix(self.route).partition(":")[0],
            "responseId": "r1",
        }


def _thoughts(reply):
    return [{"text": reply.reasoning, "thought": True}] if reply.reasoning else []
