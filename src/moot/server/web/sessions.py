"""Signing in. The cookie is an expiry time signed with the token, and opens only the pages."""

import hmac
import re
import secrets
import time

from starlette.requests import Request
from starlette.responses import Response

from moot.server.errors import Refusal
from moot.server.guards import Access
from moot.server.web.forms import Typed
from moot.server.web.pages import go_to, page

COOKIE = "moot_session"
_SECONDS = 7 * 24 * 3600
_SESSION = re.compile(r"([0-9]{1,12})\.([0-9a-f]{32})\.([0-9a-f]{64})")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def new_session(token: str, now: float) -> str:
    expiry, salt = str(int(now) + _SECONDS), secrets.token_hex(16)
    return f"{expiry}.{salt}.{_signature(token, expiry, salt)}"


def may_see(request: Request, access: Access) -> bool:
    path = request.scope["path"]
    if path == "/sign-in" or path.startswith("/static/") or access.admits(request.headers):
        return True
    if not (access.token and (found := _SESSION.fullmatch(request.cookies.get(COOKIE, "")))):
        return False
    expiry, salt, signature = found.groups()
    signed = hmac.compare_digest(signature, _signature(access.token, expiry, salt))
    return signed and int(expiry) > time.time()


def sign_in_form(request: Request, back: str, error: Refusal | None = None) -> Response:
    """It stands in for any page, and leads back to it."""
    response = page(request, "sign_in", error, back=back)
    response.status_code = 401
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def sign_in(request: Request) -> Response:
    if not (token := request.app.state.access.token):
        return go_to("/")
    typed = await Typed.of(request)
    back = typed.text("next")
    if request.method != "POST":
        return page(request, "sign_in", back=back)
    if not hmac.compare_digest(typed.text("token").encode(), token.encode()):
        return sign_in_form(request, back, Refusal(401, "That is not this server's token."))
    response = go_to(back if _OWN_PATH.fullmatch(back) and back != "/sign-out" else "/")
    secure = request.headers["origin"].startswith("https:")
    session = new_session(token, time.time())
    response.set_cookie(COOKIE, session, _SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


async def sign_out(_: Request) -> Response:
    response = go_to("/sign-in")
    response.delete_cookie(COOKIE)
    return response


def _signature(token: str, expiry: str, salt: str) -> str:
    return hmac.new(token.encode(), f"session {expiry} {salt}".encode(), "sha256").hexdigest()
