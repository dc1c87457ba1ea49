"""Catch an HTTP 200 that is not what was asked for, before an SDK misreads it."""

import json
from typing import Any

import httpx2


class NotAReply(Exception):
    """The address answered with something else. The message says what."""


class ErrorInReply(Exception):
    """An error in the body of an HTTP 200, as OpenRouter and some gateways send them."""

    def __init__(self, body: object) -> None:
        super().__init__("an error inside an HTTP 200")
        self.body = body


async def straighten(request: httpx2.Request, response: httpx2.Response) -> httpx2.Response:
    content_type = response.headers.get("content-type", "")
    if response.status_code != 200 or not ("json" in content_type or "html" in content_type):
        return response
    try:
        content = await response.aread()
    finally:
        await response.aclose()
    if content.lstrip().startswith(b"<"):
        raise NotAReply("it is a web page")
    wanted_stream = request.method == "POST" and b'"stream":true' in request.content
    if not wanted_stream and b'"error"' not in content:
        return response
    try:
        reply = json.loads(content)
        choices = reply.get("choices") or []
        for part in (reply, *choices):
            if part.get("error") or part.get("finish_reason") == "error":
                raise ErrorInReply(part.get("error"))
    except (ValueError, AttributeError, TypeError):
        raise NotAReply("it is not the JSON of one") from None
    return _as_stream(reply) if wanted_stream and choices else response


def _as_stream(reply: dict[str, Any]) -> httpx2.Response:
    """Keep the paid-for answer of a server that ignores `stream`."""
    for choice in reply["choices"]:
        choice["delta"] = choice.pop("message", {})
        choice["finish_reason"] = choice.get("finish_reason") or "stop"
    chunk = json.dumps(reply | {"object": "chat.completion.chunk"})
    return httpx2.Response(
        200,
        headers={"content-type": "text/event-stream"},
        content=f"data: {chunk}\n\ndata: [DONE]\n\n",
    )
