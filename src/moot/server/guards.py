"""Who may call: checks of Host, Origin, token and size, before any route sees a request."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from moot.core.errors import InputError
from moot.models.endpoints import is_loopback
from moot.server.errors import Refusal
from moot.server.limits import Limits
from moot.server.web.paths import TAKE_FILES, is_page

COUNCIL_ORIGINS = ("http://localhost:5173", "http://localhost:3000")
_COUNCIL_PATHS = "/api/"
_UPLOAD_PATHS = ("/v1/documents", *TAKE_FILES)
_OPEN_PATHS = ("/health", "/ready")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)


@dataclass(frozen=True)
class Access:
    """`host` is the address to listen on, and `names` are further names that the server goes by."""

    host: str = "127.0.0.1"
    names: Collection[str] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise InputError(
                f"Anyone who can reach {self.host or 'this machine'} could spend your credit. "
                "Set MOOT_TOKEN to a long secret, or leave out --host."
            )
        if not self.token and self.names:
            raise InputError("A server that goes by other names can be reached. Set MOOT_TOKEN.")

    def goes_by(self, host_header: str) -> bool:
        """A page can point its own name at this machine, and would then count as same-origin."""
        if not (found := _HOST.fullmatch(host_header.lower())):
            return False
        name = found[1] or found[2]
        if is_loopback(name) or name in (own.lower() for own in (self.host, *self.names)):
            return True
        try:
            ip_address(name)
        except ValueError:
            return False
        return not is_loopback(self.host)

    def admits(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return not self.token or (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode("latin-1"), self.token.encode())
        )


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app = app
        self._access = access
        self._limits = limits
        # Outside the token check, since a browser's preflight carries no token.
        self._for_council = CORSMiddleware(
            self._let_in,
            allow_origins=COUNCIL_ORIGINS,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("Authorization", "Content-Type"),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"]
        host, origin = headers.get("host", ""), headers.get("origin")
        handle: ASGIApp = self._let_in
        if not self._access.goes_by(host):
            fix = "Its operator can add a name with --allow-host."
            handle = Refusal(400, f"This server does not go by that Host. {fix}").response(path)
        elif origin in COUNCIL_ORIGINS and path.startswith(_COUNCIL_PATHS):
            handle = self._for_council
        elif origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            handle = Refusal(403, "Pages from that Origin may not use this server.").response(path)
        return await handle(scope, receive, send)

    async def _let_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        most = self._limits.upload_bytes if path in _UPLOAD_PATHS else self._limits.body_bytes
        handle: ASGIApp = self._app
        # The pages check for a session themselves, and lead to the sign-in form without one.
        if path not in _OPEN_PATHS and not is_page(path) and not self._access.admits(headers):
            handle = Refusal(
                401,
                "Send the server's token as: Authorization: Bearer TOKEN",
                code="invalid_api_key",
                headers={"WWW-Authenticate": "Bearer"},
            ).response(path)
        elif int(headers.get("content-length", 0)) > most:
            handle = Refusal(413, f"The body passes the limit of {most:,} bytes.").response(path)
        elif "transfer-encoding" in headers:
            handle = RequestBodyLimitMiddleware(self._app, most)
        await handle(scope, receive, send)
