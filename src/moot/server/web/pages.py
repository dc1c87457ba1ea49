"""Rendering a page, with or without an error on it."""

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from moot.reports.html.rendering import environment
from moot.server.errors import refusal_for
from moot.server.service import Service


def templates() -> Environment:
    return environment("moot.server.web")


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def page(
    request: Request, name: str, error: Exception | None = None, **context: object
) -> Response:
    refusal = refusal_for(error) if error else None
    text = templates().get_template(f"{name}.html")
    shared = {
        "path": request.scope["path"],
        "guarded": bool(request.app.state.access.token),
        "error": refusal and refusal.detail,
    }
    if refusal:
        return HTMLResponse(text.render(shared | context), refusal.status_code, refusal.headers)
    return HTMLResponse(text.render(shared | context))


def error_page(request: Request, error: Exception) -> Response:
    return page(request, "error", error, missing=refusal_for(error).status_code == 404)


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)
