"""The server itself: whether it is up, and what it offers."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from moot.server.menu import Menu, menu_of
from moot.server.routes.shared import Serving

router = APIRouter(tags=["server"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/health", openapi_extra={"security": []})
async def health() -> Health:
    """Needs no token."""
    return Health()


@router.get("/v1/panels")
async def list_panels(service: Serving) -> Menu:
    """The protocols, models and panels that a request can name, and the limits on it."""
    return menu_of(service.offer)
