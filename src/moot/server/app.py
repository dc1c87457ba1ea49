"""The ASGI application."""

from typing import Any

from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route

from moot.api.options import moot_version
from moot.server.chat import routes as chat
from moot.server.council import routes as council
from moot.server.errors import OpenAIProblem, handle_errors, problems
from moot.server.guards import Access, Guard
from moot.server.mcp.tools import mcp_server
from moot.server.routes import about, audits, documents, juries, plans, probes, runs
from moot.server.service import Service
from moot.server.web.app import Pages

_ANY_ROUTE = (400, 401, 403, 413, 422, 503)


def create_app(service: Service, access: Access) -> FastAPI:
    """Whoever serves it keeps the service open meanwhile."""
    tools = mcp_server(service)
    mcp = tools.streamable_http_app(
        stateless_http=True,  # A run's id is all the state that a client needs.
        max_request_body_size=service.offer.limits.body_bytes,
        # The guard makes these checks, for every route alike.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app = FastAPI(
        lifespan=lambda _: tools.session_manager.run(),
        title="Moot",
        summary="Put a question to a panel of language models.",
        version=moot_version(),
        # These pages would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.telemetry = service.telemetry
    routers = [
        each.router for each in (probes, about, runs, juries, plans, documents, audits, council)
    ]
    for router in routers:
        app.include_router(router, responses=problems(*_ANY_ROUTE))
    app.include_router(chat.router, responses=problems(*_ANY_ROUTE, shape=OpenAIProblem))
    app.router.routes.append(Route("/mcp", mcp, methods=["POST"]))
    handle_errors(app, [*routers, chat.router])
    app.add_middleware(Pages, service=service, access=access)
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
