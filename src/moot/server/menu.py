"""What a client can choose from."""

from moot.core.base import Record
from moot.core.panel import Member, Panel
from moot.server.limits import Limits
from moot.server.offer import Offer


class SeatOnOffer(Record):
    name: str
    model: str
    role: str | None


class PanelOnOffer(Record):
    members: list[SeatOnOffer]
    chair: SeatOnOffer


class Menu(Record):
    protocols: list[str]
    default_protocol: str
    models: list[str]
    default_panel: PanelOnOffer
    panels: dict[str, PanelOnOffer]
    budget: float | None
    max_calls: int | None
    limits: Limits


def menu_of(offer: Offer) -> Menu:
    names = {spec: name for name, spec in offer.models.items()}

    def seat(member: Member) -> SeatOnOffer:
        return SeatOnOffer(name=member.name, model=names[member.model], role=member.role)

    def shown(panel: Panel) -> PanelOnOffer:
        return PanelOnOffer(members=list(map(seat, panel.members)), chair=seat(panel.chair))

    return Menu(
        protocols=offer.protocols,
        default_protocol=offer.settings.protocol,
        models=list(offer.models),
        default_panel=shown(offer.default_panel),
        panels={name: shown(panel) for name, panel in offer.panels.items()},
        budget=offer.settings.budget,
        max_calls=offer.settings.max_calls,
        limits=offer.limits,
    )
