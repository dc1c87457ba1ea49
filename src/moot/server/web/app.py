"""The pages' routes, and the checks and headers that they all share."""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot.core.errors import MootError
from moot.reports.html.rendering import stylesheet
from moot.server.errors import Refusal
from moot.server.guards import Access
from moot.server.service import Service
from moot.server.web import audit, history, live, run, sessions, start
from moot.server.web.pages import error_page, templates
from moot.server.web.paths import is_page

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    # With no-referrer a browser would send the app's own forms with the Origin "null".
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FORM = ["GET", "POST"]


class Pages:
    """ASGI middleware that answers for every page, inside the guard, and passes on the rest."""

    def __init__(self, app: ASGIApp, service: Service, access: Access) -> None:
        self._api = app
        self._access = access
        # Windows' registry may call a script plain text, which a browser then refuses to run.
        for ending, media_type in _STATIC_TYPES.items():
            mimetypes.add_type(media_type, ending)
        self._pages = Starlette(
            routes=[
                Route("/", start.ask, methods=_FORM),
                Route("/jury", start.jury, methods=_FORM),
                Route("/runs/{run_id}", run.run_page, methods=_FORM),
                Route("/runs/{run_id}/live", live.updates),
                Route("/runs/{run_id}/export.{format}", run.export),
                Route("/history", history.history),
                Route("/stats", history.statistics),
                Route("/audit", audit.audit, methods=_FORM),
                Route("/sign-in", sessions.sign_in, methods=_FORM),
                Route("/sign-out", sessions.sign_out, methods=["POST"]),
                Route("/static/views.css", _view_styles),
                Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            ],
            exception_handlers={MootError: error_page, HTTPException: error_page},
        )
        self._pages.state.service = service
        self._pages.state.access = access
        for name in templates().list_templates():  # Or the first visitor would wait for this.
            templates().get_template(name)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not is_page(scope["path"]):
            return await self._api(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request({**scope, "app": self._pages})
        handle: ASGIApp = self._pages
        if not sessions.may_see(request, self._access):
            back = f"{request.url.path}?{request.url.query}".removesuffix("?")
            handle = sessions.sign_in_form(request, back)
        elif request.method == "POST" and not _from_own_page(request):
            refusal = Refusal(403, "This form did not come from one of this server's pages.")
            handle = error_page(request, refusal)
        return await handle(scope, receive, with_headers)


def _from_own_page(request: Request) -> bool:
    """A browser names the Origin of every POST, and the guard has refused any other site's."""
    site = request.headers.get("sec-fetch-site", "same-origin")
    return "origin" in request.headers and site == "same-origin"


async def _view_styles(_: Request) -> Response:
    return Response(stylesheet(), media_type="text/css")
