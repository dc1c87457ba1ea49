"""The ASGI application."""

from typing import Any

from fastapi import FastAPI

from moot.api.options import moot_version
from moot.server.errors import handle_errors, problems
from moot.server.guards import Access, Guard
from moot.server.routes import about, documents, runs
from moot.server.service import Service

_ANY_ROUTE = (400, 401, 403, 413, 422, 503)


def create_app(service: Service, access: Access) -> FastAPI:
    """Whoever serves it keeps the service open meanwhile."""
    app = FastAPI(
        title="Moot",
        summary="Put a question to a panel of language models.",
        version=moot_version(),
        # These pages would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for module in (about, runs, documents):
        app.include_router(module.router, responses=problems(*_ANY_ROUTE))
    handle_errors(app)
    app.add_middleware(Guard, access=access, limits=service.offer.limits)
    if access.token:
        _declare_token(app)
    return app


def _declare_token(app: FastAPI) -> None:
    """The guard checks the token, so FastAPI does not know of it."""
    plain = app.openapi

    def with_token() -> dict[str, Any]:
        schema = plain()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"token": []}]}

    vars(app)["openapi"] = with_token
