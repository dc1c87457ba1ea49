"""moot.toml and panel files. Both hold settings and, if they like, who sits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from moot.core.calibration import Calibration
from moot.core.calls import Price
from moot.core.errors import InputError, unknown
from moot.core.panel import MAX_SEATS, Member, SeatSettings
from moot.core.personas import Persona
from moot.core.settings import Settings
from moot.inputs.personas import checked, places_in
from moot.inputs.structured import read_data, validated
from moot.inputs.text import beside, read_text

PRESETS = Path(__file__).with_name("presets")


class SeatEntry(SeatSettings):
    """A seat as people write it. Its name and model are filled in when they are left out."""

    name: str | None = None
    model: str | None = None


def _as_table(seat: object) -> object:
    if isinstance(seat, Member):
        return seat.model_dump()
    return {"model": seat} if isinstance(seat, str) else seat


Entry = Annotated[SeatEntry, BeforeValidator(_as_table)]


class Layer(Settings):
    """What one source says: the flags, the environment or a file. Only fields set there count."""

    members: tuple[Entry, ...] = Field((), max_length=MAX_SEATS)
    models: tuple[str, ...] = Field((), max_length=MAX_SEATS)
    seats: int | None = Field(None, ge=1, le=MAX_SEATS)
    chair: Entry | None = None
    judge: str | None = None
    panel: str | None = None
    personas: str | tuple[Persona, ...] = ()
    """The pool to draw from, or the file that holds it."""
    quotas: tuple[str, ...] = ()
    calibration: str | Calibration | None = None
    """What `moot calibrate` learned, or the file that holds it."""
    prices: dict[str, Price] = Field(default_factory=dict)

    @field_validator("models", mode="before")
    @classmethod
    def _split(cls, models: object) -> object:
        return models.replace(",", " ").split() if isinstance(models, str) else models

    @field_validator("quotas", mode="before")
    @classmethod
    def _one_or_more(cls, quotas: object) -> object:
        return quotas.split(",") if isinstance(quotas, str) else quotas

    @property
    def settings(self) -> dict[str, Any]:
        return {n: getattr(self, n) for n in self.model_fields_set if n in Settings.model_fields}


class ConfigFile(Layer):
    panels: dict[str, Layer] = Field(default_factory=dict)


def read_config_file(path: Path) -> ConfigFile:
    config = validated(ConfigFile, read_data(path), str(path))
    panels = {name: _load_templates(panel, path) for name, panel in config.panels.items()}
    return config.model_copy(update=_template_updates(config, path) | {"panels": panels})


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def find_panel(name: str, own: Mapping[str, Layer]) -> Layer:
    """One of the user's named panels, a preset, or a file."""
    if name in own:
        return own[name]
    path = PRESETS / f"{name}.toml" if name in preset_names() else Path(name)
    if not path.suffix:
        raise unknown("panel", name, [*own, *preset_names()])
    return _load_templates(validated(Layer, read_data(path), name), path)


def _load_templates(layer: Layer, source: Path) -> Layer:
    return layer.model_copy(update=_template_updates(layer, source))


def _template_updates(layer: Layer, source: Path) -> dict[str, Any]:
    """A .j2 template, a calibration or a file of personas lies beside the file that names it."""

    def text(template: str) -> str:
        if "\n" in template or not template.endswith(".j2"):
            return template
        try:
            return read_text(beside(source, template))
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def load(seat: SeatEntry) -> SeatEntry:
        templates = {name: text(template) for name, template in seat.templates.items()}
        return seat.model_copy(update={"templates": templates})

    pool, learned = layer.personas, layer.calibration
    return {
        "calibration": str(beside(source, learned)) if isinstance(learned, str) else learned,
        "members": tuple(map(load, layer.members)),
        "chair": layer.chair and load(layer.chair),
        "personas": str(beside(source, pool))
        if isinstance(pool, str)
        else checked(pool, places_in(str(source), pool)),
    }
