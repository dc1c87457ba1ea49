"""Errors as HTTP replies: in OpenAI's shape on its routes, and as `detail` on the rest."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from moot.core.base import storable
from moot.core.errors import InputError, MootError
from moot.reports.advice import without_flags
from moot.server.limits import Busy, Conflict
from moot.server.logs import log
from moot.store.conversations import UnknownConversation
from moot.store.database import StoreError
from moot.store.store import RunBusy, UnknownRun

_OPENAI_PATHS = ("/v1/chat/", "/v1/models")
_OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_STATUSES = (
    ((UnknownRun, UnknownConversation), 404),
    ((Conflict, RunBusy), 409),
    ((InputError,), 422),
    ((Busy,), 429),
)
_MEANINGS = {
    400: "The request can't be read, or its Host is not this server's.",
    401: "The token is missing or wrong.",
    403: "The request comes from a web page that may not use this server.",
    404: "There is no such thing.",
    409: "The run is not in a state to take this.",
    413: "The body is too large.",
    422: "The request can't be used. Nothing was spent on it.",
    429: "The server is full. Retry-After says when to try again.",
    502: "The panel gave no answer.",
    503: "The journal can't be used, or the run's driver does not respond.",
}
_PROBLEMS_SHOWN = 5


class Problem(BaseModel):
    detail: str


class OpenAIError(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class OpenAIProblem(BaseModel):
    error: OpenAIError


class Refusal(HTTPException):
    """With the two fields that OpenAI's clients branch on."""

    def __init__(
        self,
        status: int,
        message: str,
        *,
        param: str | None = None,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(status, storable(message), headers)
        self.param = param and storable(param)
        self.code = code

    def for_openai(self) -> OpenAIProblem:
        kind = "server_error" if self.status_code >= 500 else "invalid_request_error"
        kind = _OPENAI_TYPES.get(self.status_code, kind)
        error = OpenAIError(message=self.detail, type=kind, param=self.param, code=self.code)
        return OpenAIProblem(error=error)

    def response(self, path: str) -> Response:
        if path.startswith(_OPENAI_PATHS):
            status = 400 if self.status_code == 422 else self.status_code
            return JSONResponse(self.for_openai().model_dump(), status, self.headers)
        return JSONResponse({"detail": self.detail}, self.status_code, self.headers)


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        return Refusal(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, RequestValidationError):
        return _invalid(error)
    if isinstance(error, StoreError):
        log.error("%s", error)  # It names a path on this machine.
        return Refusal(503, "The server can't use its journal. Its log says why.")
    status = next((status for kinds, status in _STATUSES if isinstance(error, kinds)), 503)
    headers = {"Retry-After": "5"} if status == 429 else None
    return Refusal(status, without_flags(str(error)), headers=headers)


def problems(*statuses: int, shape: type[BaseModel] = Problem) -> dict[int | str, dict[str, Any]]:
    """A route's errors, for the schema."""
    return {status: {"model": shape, "description": _MEANINGS[status]} for status in statuses}


def handle_errors(app: FastAPI, routers: Sequence[APIRouter]) -> None:
    routes = [route for each in routers for route in each.routes if isinstance(route, APIRoute)]

    async def reply(request: Request, error: Exception) -> Response:
        path = request.scope["path"]
        response = refusal_for(error).response(path)
        if response.status_code == 405:
            # Starlette names only the methods of the first route with this path.
            methods = {m for r in routes if r.path_regex.match(path) for m in r.methods or ()}
            response.headers["Allow"] = ", ".join(sorted(methods)) or response.headers["Allow"]
        return response

    for kind in (MootError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, reply)


def _invalid(error: RequestValidationError) -> Refusal:
    """Unlike FastAPI's own reply, this repeats no value: one may be a key, or megabytes long."""
    found = error.errors()[:_PROBLEMS_SHOWN]
    if found[0]["type"] == "json_invalid":
        return Refusal(422, "The body is not valid JSON.")
    if isinstance(error.body, bytes):
        return Refusal(422, "Send the body as JSON, with Content-Type: application/json")
    places = [".".join(map(str, each["loc"][1:] or each["loc"]))[:100] for each in found]
    told = [f"{place}: {each['msg']}." for place, each in zip(places, found, strict=True)]
    return Refusal(422, " ".join(told), param=places[0])
