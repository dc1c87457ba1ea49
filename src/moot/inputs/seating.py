"""Settles a panel and its settings from layers, the one that wins first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from moot.core.errors import InputError
from moot.core.panel import MAX_SEATS, Member, Panel
from moot.core.personas import IN_CHARACTER, Persona
from moot.core.settings import Settings
from moot.inputs.casting import draw
from moot.inputs.panel_files import Layer, SeatEntry
from moot.inputs.personas import built_in_pool, checked, places_in, read_personas
from moot.inputs.structured import validated

DEFAULT_MODEL = "local"
DEFAULT_SEATS = 3
DEFAULT_PERSONAS = 6
# Members of these never learn each other's names, so a seat can go by its model's.
_ANONYMOUS_PROTOCOLS = ("council", "delphi", "vote", "auto")
_NAMES = """
Ana Ben Cleo Dario Eva Farid Greta Hugo Ines Jonas Kira Leo Mara Nico Olga Pavel Quinn Rosa Sami
Tara Uma Viktor Wanda Xavi Yara Zeno
"""
_PERSPECTIVES = (
    "You are practical. You care about cost, effort and simplicity.",
    "You are cautious. You care about risks and what could go wrong.",
    "You take the long view. You care about growth and lasting effects.",
    "You speak for the people affected. You care about what they need.",
    "You are an analyst. You care about evidence and numbers.",
    "You are a sceptic. You question what the others take for granted.",
)


def settle_settings(layers: Sequence[Layer]) -> Settings:
    values = {name: value for layer in reversed(layers) for name, value in layer.settings.items()}
    return validated(Settings, values)


@dataclass(frozen=True)
class _Sources:
    """What the layers say of who sits."""

    chosen: int
    """The layer that names the models, or one past the last."""
    models: list[SeatEntry]
    entries: Sequence[SeatEntry]
    own_models: bool
    """Whether the entries come from that layer, and so keep the models that they name."""
    seats: int | None


def settle_panel(layers: Sequence[Layer], protocol: str, seed: int = 0) -> Panel:
    sources = _sources(layers)
    if protocol in IN_CHARACTER:
        pool = own_pool(layers)
        quotas = next((layer.quotas for layer in layers if layer.quotas), ())
        seated = _deal(sources, _table_size(layers, sources, len(pool), bool(quotas)))
        seated = _with_personas(seated, pool, quotas, seed, jurors=protocol != "roundtable")
    else:
        count = sources.seats or len(sources.entries) or len(sources.models) or DEFAULT_SEATS
        seated = _deal(sources, count)
    # A chair from a weaker layer is ignored: `--model local` must not reach a paid chair.
    chair = _chair(layers[: sources.chosen + 1], seated[0])
    prices = {spec: price for layer in reversed(layers) for spec, price in layer.prices.items()}

    def member(entry: SeatEntry, name: str) -> Member:
        price = entry.price or prices.get(entry.model or "")
        return validated(Member, dict(entry) | {"name": name, "price": price}, name)

    names = _names(seated, by_model=protocol in _ANONYMOUS_PROTOCOLS)
    judge = next((layer.judge for layer in layers if layer.judge), "local")
    members = list(map(member, _with_perspectives(seated), names))
    panel = {
        "members": members,
        "chair": member(chair, chair.name or "Chair"),
        "judge": judge,
        "judge_price": prices.get(judge),
    }
    return validated(Panel, panel)


def _sources(layers: Sequence[Layer]) -> _Sources:
    chosen = next((i for i, layer in enumerate(layers) if _models_of(layer)), len(layers))
    source = layers[chosen] if chosen < len(layers) else Layer()
    # The seats of a panel that a flag names outlast a change of models.
    casts = layers[: max(chosen + 1, 2 if layers[0].panel else 1)]
    entries = next((layer.members for layer in casts if layer.members), ())
    seats = next((layer.seats for layer in casts if layer.seats), None)
    return _Sources(chosen, _models_of(source), entries, entries is source.members, seats)


def _table_size(layers: Sequence[Layer], sources: _Sources, pool: int, quotas: bool) -> int:
    """A file that fits a table is seated whole. So is a panel that was chosen for this run."""
    entries, models = sources.entries, sources.models
    whole = pool if pool <= (DEFAULT_PERSONAS if quotas else MAX_SEATS) else 0
    meant = sources.chosen == 0 or layers[0].panel or any(entry.persona for entry in entries)
    listed = len(entries) or (len(models) if len(models) > 1 else 0)
    return sources.seats or whole or (listed if meant else 0) or max(listed, DEFAULT_PERSONAS)


def _deal(sources: _Sources, count: int) -> list[SeatEntry]:
    """So many seats, each with a model."""
    if count < len(sources.models):
        raise InputError(f"{len(sources.models)} models don't fit in {count} seats. Raise --seats.")
    dealt = cycle(sources.models or [SeatEntry(model=DEFAULT_MODEL)])
    return [
        entry if entry.model and sources.own_models else _with_model(entry, next(dealt))
        for entry in _fill(sources.entries, count)
    ]


def _chair(layers: Sequence[Layer], first_seat: SeatEntry) -> SeatEntry:
    chair = next((layer.chair for layer in layers if layer.chair), None) or SeatEntry()
    return chair if chair.model else _with_model(chair, first_seat)


def own_pool(layers: Sequence[Layer]) -> tuple[Persona, ...]:
    """The personas that the user gave, if any."""
    given = next((layer.personas for layer in layers if layer.personas), ())
    return read_personas(given) if isinstance(given, str) else checked(given, places_in("", given))


def _with_personas(
    entries: Sequence[SeatEntry],
    pool: Sequence[Persona],
    quotas: Sequence[str],
    seed: int,
    *,
    jurors: bool,
) -> list[SeatEntry]:
    """A seat that has a character keeps it, unless the user gave personas or quotas."""
    if jurors:  # An adviser's outlook would sit on every jury of a study.
        entries = [
            entry.model_copy(update={"perspective": None, "role": None}) for entry in entries
        ]
    if pool or quotas:
        drawn = draw(pool or built_in_pool(), len(entries), quotas, seed)
        return [
            entry.model_copy(update={"persona": persona, "name": persona.name, "perspective": None})
            for entry, persona in zip(entries, drawn, strict=True)
        ]
    names = [entry.name or (entry.persona and entry.persona.name) or None for entry in entries]
    free = [persona for persona in built_in_pool() if persona.name not in names]
    spare = iter(draw(free, min(len(entries), len(free)), (), seed))
    cast = []
    for entry, name in zip(entries, names, strict=True):
        has_character = entry.persona or entry.perspective or entry.role
        persona = entry.persona if has_character else next(spare, None)
        name = name or (persona and persona.name) or None
        cast.append(entry.model_copy(update={"persona": persona, "name": name}))
    return cast


def _models_of(layer: Layer) -> list[SeatEntry]:
    listed = [SeatEntry(model=model) for model in layer.models]
    return listed or [entry for entry in layer.members if entry.model]


def _fill(entries: Sequence[SeatEntry], count: int) -> list[SeatEntry]:
    """Seats beyond those written down repeat them, under other names."""
    again = (
        entry.model_copy(update={"name": None, "persona": None})
        for entry in cycle(entries or [SeatEntry()])
    )
    return [*entries[:count], *islice(again, max(0, count - len(entries)))]


def _with_model(entry: SeatEntry, source: SeatEntry) -> SeatEntry:
    """A key and a price belong to the model that they were written for, and travel with it."""
    if entry.model == source.model:
        return entry
    travelling = {"model", "price", "api_key_env"}
    return entry.model_copy(update={name: getattr(source, name) for name in travelling})


def _with_perspectives(entries: Sequence[SeatEntry]) -> list[SeatEntry]:
    """One model in several seats would say the same thing in each, so each gets an outlook."""
    seats_of = Counter(entry.model for entry in entries)
    outlooks = cycle(_PERSPECTIVES)
    return [
        entry.model_copy(update={"perspective": next(outlooks)})
        if seats_of[entry.model] > 1 and not (entry.perspective or entry.role or entry.persona)
        else entry
        for entry in entries
    ]


def _names(entries: Sequence[SeatEntry], *, by_model: bool) -> list[str]:
    taken = {entry.name.casefold() for entry in entries if entry.name}
    short = [_short_name(entry.model or "") for entry in entries]
    distinct = len({name.casefold() for name in short} - taken - {"", "chair", "judge"})
    if by_model and distinct == len(entries):
        return [entry.name or name for entry, name in zip(entries, short, strict=True)]
    spare = (name for name in _NAMES.split() if name.casefold() not in taken)
    return [entry.name or next(spare) for entry in entries]


def _short_name(spec: str) -> str:
    model, at, _ = spec.partition("@http")
    return (model if at else spec.partition(":")[2]).split("/")[-1][:80]
