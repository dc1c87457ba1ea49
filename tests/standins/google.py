"""The Gemini API."""

from tests.standins import schemas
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

    def objections(self, request):
        model, config = self._model(request), request.body.get("generationConfig", {})
        if schema := config.get("responseJsonSchema"):
            yield from schemas.google(schema)
        if not -(2**31) <= config.get("seed", 0) < 2**31:
            yield "Invalid value at 'generation_config.seed' (TYPE_INT32)"
        budget = config.get("thinkingConfig", {}).get("thinking_budget")
        if budget and model == "gemini-2.5-flash-lite" and budget < 512:
            yield "The thinking budget is invalid. Please choose a value between 512 and 24576."
        if model.startswith("gemma-3"):
            if "systemInstruction" in request.body:
                yield f"Developer instruction is not enabled for models/{model}"
            if schema:
                yield f"JSON mode is not enabled for models/{model}"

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
            "cachedContentTokenCount": reply.cached_tokens,
            "candidatesTokenCount": reply.output_tokens - reply.reasoning_tokens,
            "thoughtsTokenCount": reply.reasoning_tokens,
            "totalTokenCount": reply.input_tokens + reply.output_tokens,
        }
        chunk = self._chunk(request, parts, finishReason=_FINISH.get(reply.finish, reply.finish))
        return chunk | {"usageMetadata": usage}

    def _chunk(self, request, parts, **more):
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "index": 0, **more}],
            "modelVersion": self._model(request),
            "responseId": "r1",
        }

    def _model(self, request):
        return request.path.removeprefix(self.route).partition(":")[0]


def _thoughts(reply):
    return [{"text": reply.reasoning, "thought": True}] if reply.reasoning else []
