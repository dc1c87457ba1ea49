"""What an operator sees of a process: a log line for each turn in a run's life, and metrics."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from moot.api.desk import Desk
from moot.core import events
from moot.core.panel import without_address
from moot.server.logs import log
from moot.store.database import StoreError
from moot.store.store import Store

_CALL_SECONDS = (0.5, 1, 2, 5, 10, 20, 40, 80, 160)
_ALIVE_SECONDS = 30


class Telemetry:
    """Counts what this process stores, so each event is counted by exactly one."""

    def __init__(self, desk: Desk) -> None:
        self.store = desk.store
        self.registry = registry = CollectorRegistry()

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(f"moot_{name}", help, labels, registry=registry)

        self._started = counter("runs_started", "Runs stored.", "protocol")
        self._resumed = counter("runs_resumed", "Runs that went on after a pause or a take-over.")
        self._finished = counter("runs_finished", "Runs ended.", "protocol", "status")
        self._calls = counter("calls", "Calls to models: ok, or the fault.", "model", "outcome")
        self._tokens = counter("tokens", "Tokens in and out.", "model", "direction")
        self._cost = counter("cost_dollars", "The cost that is known.", "model")
        self._seconds = Histogram(
            "moot_call_seconds", "Time a call.", ["model"], registry=registry, buckets=_CALL_SECONDS
        )
        in_flight = Gauge("moot_calls_in_flight", "Calls under way.", registry=registry)
        in_flight.set_function(lambda: desk.models.traffic.in_flight)
        ProcessCollector(registry=registry)
        if self.store.database.shared:
            registry.register(_Backlog(self.store))
        desk.runner.custody.writer.observer = self._hear

    def _hear(self, stored: Sequence[events.Event]) -> None:
        for event in stored:
            match event:
                case events.CallFinished(reused=False):
                    self._count(event)
                case events.MemberFailed(failure=failure):
                    _tell(event, "A seat abstained.", stage=failure.stage, fault=failure.fault)
                case events.RunStarted():
                    self._started.labels(event.settings.protocol).inc()
                    _tell(event, "Started.", protocol=event.settings.protocol)
                case events.RunResumed():
                    self._resumed.inc()
                    _tell(event, "Resumed.")
                case events.RunPaused():
                    _tell(event, "Paused.", reason=event.reason)
                case events.RunFinished(verdict=verdict):
                    self._finished.labels(verdict.protocol, verdict.status).inc()
                    ending = verdict.model_dump(include={"status", "stop_reason", "usage"})
                    _tell(event, f"Ended as {verdict.status}.", **ending)

    def _count(self, call: events.CallFinished) -> None:
        model, usage = without_address(call.model), call.usage
        self._calls.labels(model, call.fault or "ok").inc()
        self._tokens.labels(model, "input").inc(usage.input_tokens)
        self._tokens.labels(model, "output").inc(usage.output_tokens)
        self._cost.labels(model).inc(usage.known_cost)
        self._seconds.labels(model).observe(call.seconds)


class _Backlog(Collector):
    """Read from the database at each scrape, so every process reports the same."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        from moot.store.queue import backlog

        with suppress(StoreError):
            now = backlog(self._store, _ALIVE_SECONDS)
            yield GaugeMetricFamily("moot_runs_waiting", "Runs that await a worker.", now.waiting)
            yield GaugeMetricFamily("moot_runs_running", "Runs with a worker.", now.running)
            yield GaugeMetricFamily("moot_workers", "Workers heard from lately.", now.workers)


def _tell(event: events.Event, message: str, **fields: object) -> None:
    log.info("%s", message, extra={"run_id": event.run_id, **fields})
