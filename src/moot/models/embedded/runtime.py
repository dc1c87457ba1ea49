"""One loaded copy of each model for the whole process, answering one call at a time."""

import atexit
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from moot.core.calls import Completion, OnDownload, OnText, Request
from moot.models.embedded.cache import ModelFile, obtain
from moot.models.embedded.generate import generate
from moot.models.embedded.jobs import Abandoned, Job
from moot.models.embedded.server import Server
from moot.models.embedded.source import Source

# How long the next seat waits, in case the last one is about to be asked about its reply.
_FOLLOW_UP_SECONDS = 0.15


@dataclass(frozen=True, eq=False)
class _Call:
    request: Request
    job: Job[str, Completion]


class Runtime:
    """A thread of its own runs the calls, so it belongs to no event loop."""

    def __init__(self, file: Path) -> None:
        self._server = Server(file)
        self._changed = threading.Condition()
        self._waiting: list[_Call] = []
        self._running: _Call | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="moot-embedded", daemon=True)
        self._thread.start()

    async def complete(self, request: Request, timeout: float, on_text: OnText) -> Completion:
        job: Job[str, Completion] = Job(partial(generate, self._server, request, timeout))
        with self._changed:
            self._waiting.append(_Call(request, job))
            self._changed.notify()
        return await job.result(on_text)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._running:
                self._running.job.abandon()
            self._changed.notify()
        self._thread.join()
        self._server.close()

    def _serve(self) -> None:
        last_speech: Request | None = None
        while call := self._next(last_speech):
            call.job.run()
            if not call.request.choices:
                last_speech = call.request
            elif not _follows(call.request, last_speech):
                last_speech = None

    def _next(self, last_speech: Request | None) -> _Call | None:
        """First come, first served, but for questions on the conversation still in memory."""

        def follow_up() -> _Call | None:
            return next((c for c in self._waiting if _follows(c.request, last_speech)), None)

        with self._changed:
            self._running = None
            if last_speech:
                self._changed.wait_for(follow_up, _FOLLOW_UP_SECONDS)
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if not self._closed:
                self._running = follow_up() or self._waiting[0]
                self._waiting.remove(self._running)
            return self._running


def _follows(request: Request, speech: Request | None) -> bool:
    if speech is None or not request.choices:
        return False
    asked = speech.messages
    if asked and asked[-1].role == "assistant":  # a prefill, which the reply has lengthened
        asked = asked[:-1]
    return request.messages[: len(asked)] == asked


@dataclass(frozen=True)
class Loaded:
    runtime: Runtime
    version: str


_loaded: dict[Source, Loaded] = {}
_runtimes: dict[Path, Runtime] = {}
_fetching: dict[Source, threading.Lock] = {}
_starting = threading.Lock()
_exiting = threading.Event()


async def load(source: Source, on_download: OnDownload | None) -> Loaded:
    if source in _loaded:
        return _loaded[source]
    job = Job(partial(_load, source))
    # Not asyncio.to_thread: the process would wait at exit for a download that has stalled.
    threading.Thread(target=job.run, name="moot-download", daemon=True).start()
    return await job.result(on_download)


def _load(source: Source, report: OnDownload) -> Loaded:
    with _fetching.setdefault(source, threading.Lock()):
        if source not in _loaded:
            file = obtain(source, report)
            _loaded[source] = Loaded(_runtime_for(file), file.version)
        return _loaded[source]


def _runtime_for(file: ModelFile) -> Runtime:
    path = file.path.resolve()
    with _starting:
        if _exiting.is_set():
            raise Abandoned
        if path not in _runtimes:
            _runtimes[path] = Runtime(file.path)
        return _runtimes[path]


@atexit.register
def _close_all() -> None:
    """llama.cpp's threads crash the process if they are still running when it unloads."""
    _exiting.set()
    with _starting:
        for runtime in _runtimes.values():
            runtime.close()
