"""The operator's models, panels and caps. Only this module turns a request into `Options`."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from moot.api.calibrated import calibration_in, check_calibration
from moot.api.options import Options, arrange, layers_for
from moot.core.errors import InputError, unknown
from moot.core.events import RunStarted
from moot.core.panel import Member, Panel, without_address
from moot.core.personas import IN_CHARACTER
from moot.core.settings import Settings
from moot.inputs.config import Config
from moot.inputs.panel_files import find_panel, preset_names
from moot.judges import OFFLINE_JUDGES
from moot.protocols.registry import protocol_names
from moot.server.limits import Limits
from moot.server.requests import Seating

N = TypeVar("N", int, float)

_WHO_SITS = ("models", "members", "seats", "chair", "panel")
_BOUNDED = {
    "seats": "seats",
    "rounds": "rounds",
    "min_statements": "statements",
    "max_statements": "statements",
}
# A request's field that is in neither list never reaches the engine.
_HARMLESS = (
    *("options", "motion", "number", "tolerance", "category", "then", "personas", "quotas"),
    *("sides", "mode", "seed", "temperature", "budget", "max_calls"),
)
_FOR_PERSONAS = ("personas", "quotas", "min_statements", "max_statements")


class Offer:
    def __init__(self, config: Config, flags: Options, limits: Limits) -> None:
        """`flags` are the operator's. With the config, they give the default panel and the caps."""
        self.limits = limits
        self.default_panel, self.settings = arrange(flags, config)
        if calibration := calibration_in(layers_for(flags, config)):
            flags = {
                **flags,
                "calibration": calibration,
            }  # Read once, whatever becomes of the file.
        check_calibration(calibration, self.default_panel, self.settings)
        self.flags = flags
        self.protocols = protocol_names()
        own = config.from_file.panels
        self._layers = {name: find_panel(name, own) for name in (*own, *preset_names())}
        self.panels: dict[str, Panel] = {}
        for name in self._layers:
            try:
                self.panels[name] = arrange(cast(Options, self._with_panel(name)), config)[0]
            except InputError as error:
                # A preset may not suit the operator's personas. Then it is just not offered.
                if name in own:
                    raise InputError(f"In the panel {name}: {error}") from None
        self._seats: dict[str, Member] = {}
        for panel in (self.default_panel, *self.panels.values()):
            for member in (*panel.members, panel.chair):
                self._seats.setdefault(member.model, member)
        self.models = _by_name(self._seats)
        self._judges = {panel.judge for panel in (self.default_panel, *self.panels.values())}

    def options(self, request: Seating, protocol: str | None = None) -> Options:
        asked = {n: value for n, value in request if value is not None and value is not False}
        for name, limit in _BOUNDED.items():
            self.limits.check(limit, asked.get(name))
        if request.panel and request.panel not in self.panels:
            raise unknown("panel", request.panel, self.panels)
        options = self._with_panel(request.panel) if request.panel else dict(self.flags)
        if protocol:
            if protocol not in self.protocols:
                raise unknown("protocol", protocol, self.protocols)
            if protocol not in IN_CHARACTER:
                options = {n: value for n, value in options.items() if n not in _FOR_PERSONAS}
            options["protocol"] = protocol
        options |= {name: asked[name] for name in (*_HARMLESS, *_BOUNDED) if name in asked}
        if request.panel:
            layer = self._layers[request.panel]
            options["budget"] = _lower(request.budget, layer.budget)
            options["max_calls"] = _lower(request.max_calls, layer.max_calls)
        if request.models:
            self.limits.check("seats", len(request.models))
            options["models"] = [self._spec(name) for name in request.models]
            if not (request.seats or request.panel):
                options.pop("seats", None)
        if request.chair:
            options["chair"] = self._spec(request.chair)
        return cast(Options, options)

    def admit(self, start: RunStarted) -> RunStarted:
        """The run under the operator's caps, with each model's key and price in its seats."""
        settings = start.settings.model_copy(update=self.caps(start.settings))
        if study := start.study:
            study = study.model_copy(update={"juries": tuple(map(self._seated, study.juries))})
        update = {"panel": self._seated(start.panel), "settings": settings, "study": study}
        return start.model_copy(update=update)

    def caps(self, settings: Settings) -> dict[str, object]:
        """The stricter of the run's limits and the operator's."""
        return {
            "budget": _lower(settings.budget, self.settings.budget),
            "max_calls": _lower(settings.max_calls, self.settings.max_calls),
            "local_only": settings.local_only or self.settings.local_only,
        }

    def _with_panel(self, name: str) -> dict[str, Any]:
        layer = self._layers[name]
        # A request that names a panel is more particular than the operator's defaults.
        overruled = {*_WHO_SITS, *layer.model_fields_set}
        options: dict[str, Any] = {n: v for n, v in self.flags.items() if n not in overruled}
        if layer.seats:
            options["seats"] = layer.seats
        if not (layer.models or any(entry.model for entry in layer.members)):
            # It only says who sits, so the default panel's models play them.
            seats = layer.seats or len(layer.members) or None
            options["models"] = _models_of(self.default_panel)[:seats]
            if not layer.chair:
                options["chair"] = self.default_panel.chair.model
        return options | {"panel": name}

    def _spec(self, name: str) -> str:
        if name in self._seats:
            return name
        if name not in self.models:
            # The name is not repeated: it may be an address with a password in it.
            raise InputError(f"That model is not on offer. Choose from: {', '.join(self.models)}.")
        return self.models[name]

    def _seated(self, panel: Panel) -> Panel:
        # A follow-up inherits the panel of a run that may have been started at the command line.
        offered = panel.judge in (*self._judges, *OFFLINE_JUDGES)
        judged = panel if offered else self.default_panel
        update = {
            "members": tuple(map(self._seat, panel.members)),
            "chair": self._seat(panel.chair),
            "judge": judged.judge,
            "judge_price": judged.judge_price,
        }
        return panel.model_copy(update=update)

    def _seat(self, member: Member) -> Member:
        own = self._seats.get(member.model)
        if own is None:
            raise InputError(
                f"{member.name}'s model, {without_address(member.model)}, is not on offer here. "
                "Name one of this server's panels, or some of its models."
            )
        update = {
            "price": member.price or own.price,
            "api_key_env": member.api_key_env or own.api_key_env,
        }
        return member.model_copy(update=update)


def _models_of(panel: Panel) -> list[str]:
    return list(dict.fromkeys(member.model for member in panel.members))


def _by_name(specs: Iterable[str]) -> Mapping[str, str]:
    named: dict[str, str] = {}
    for number, spec in enumerate(specs, 1):
        name = without_address(spec)
        named[f"{name} ({number})" if name in named else name] = spec
    return named


def _lower(a: N | None, b: N | None) -> N | None:
    return min((cap for cap in (a, b) if cap is not None), default=None)
