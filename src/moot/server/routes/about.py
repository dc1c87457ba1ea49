"""What the server offers."""

from fastapi import APIRouter

from moot.server.menu import Menu, menu_of
from moot.server.routes.shared import Serving

router = APIRouter(tags=["server"])


@router.get("/v1/panels")
async def list_panels(service: Serving) -> Menu:
    """The protocols, models and panels that a request can name, and the limits on it."""
    return menu_of(service.offer)
