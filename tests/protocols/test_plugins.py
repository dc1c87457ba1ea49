from importlib.metadata import EntryPoint

from moot import Moot
from moot.core.events import SignalRaised
from moot.core.history import of_type
from moot.core.signals import Signal
from moot.protocols import registry
from moot.protocols.counting import count
from moot.protocols.opening import answer_alone
from tests.panelists import chair, panel_of


async def show_of_hands(chamber):
    await answer_alone(chamber)
    return await count(chamber)


def call_time(transcript, thresholds):
    yield Signal(kind="lunch", turn=len(transcript) - 1, reason="It is noon", action="stop")


async def test_a_protocol_can_be_handed_in():
    async with Moot(protocols={"hands": show_of_hands}) as client:
        verdict = await client.ask("Go?", protocol="hands", motion=True, models=panel_of("FOR"))
    assert (verdict.protocol, verdict.answer, verdict.usage.calls) == ("hands", "FOR", 1)


async def test_another_package_adds_a_protocol_and_a_monitor(client, monkeypatch, request):
    declared = {"moot.protocols": "show_of_hands", "moot.monitors": "call_time"}

    def entry_points(group):
        return [EntryPoint(declared[group], f"{__name__}:{declared[group]}", group)]

    monkeypatch.setattr(registry, "entry_points", entry_points)
    for cached in (registry._plugins, registry.monitors):
        cached.cache_clear()
        request.addfinalizer(cached.cache_clear)
    options = {"motion": True, "models": panel_of("FOR", "AGAINST"), "chair": chair()}

    assert (await client.ask("Go?", protocol="show_of_hands", **options)).usage.calls == 2
    verdict = await client.ask("Go?", protocol="debate", judge="rules", **options)

    assert (verdict.debate.rounds, verdict.stop_detail) == (1, "Round 1: It is noon.")
    assert len(of_type(SignalRaised, await client.events("last"))) == 1
