"""Start llama.cpp with settings for a small machine, and talk to it.

Calls go to llama.cpp's own routes, not through the adapter for providers: only these take a
prompt as tokens and report progress while reading it, and they need no SDK to be imported.
"""

import json
import math
import os
import secrets
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

from moot.core.calls import Fault, ModelError

CONTEXT_TOKENS = 4096
_SAVED_PROMPTS_MIB = 1024
# Writing is limited by memory bandwidth, so threads beyond these only wait for each other.
_MOST_THREADS = 8
# By default OpenMP spins for milliseconds on a thread that another process has displaced.
_SPINS_BEFORE_SLEEP = "3000"


class Server:
    def __init__(self, file: Path) -> None:
        llama = _import_llama()
        key = secrets.token_urlsafe()
        try:
            self._llama = llama.Server(_settings(llama, file, key))
        except RuntimeError as error:
            raise ModelError(
                "model",
                f"llama.cpp could not load {file}: it is damaged, of an unsupported "
                "architecture, or too big for this machine's memory.",
                "Delete it and download it again, or seat another model.",
            ) from error
        self._client = httpx2.Client(
            base_url=self._llama.listening_address,
            headers={"Authorization": f"Bearer {key}"},
            trust_env=False,  # No proxy may come between us and our own port.
            # llama.cpp drops connections that have been idle, and new ones cost nothing here.
            limits=httpx2.Limits(max_keepalive_connections=0),
        )

    def post(self, route: str, body: dict[str, Any], timeout: float) -> Any:
        with self._response(route, body, timeout) as response:
            return json.loads(response.read())

    def stream(self, body: dict[str, Any], timeout: float) -> Generator[dict[str, Any], None, None]:
        """The events of a completion. Closing the iterator stops it."""
        body = {**body, "stream": True, "return_progress": True}
        with self._response("/completion", body, timeout) as response:
            pending = b""
            # Not iter_lines, which also breaks at separators that JSON leaves unescaped.
            for chunk in response.iter_bytes():
                *lines, pending = (pending + chunk).split(b"\n")
                for line in lines:
                    if line.startswith(b"data: "):
                        event = json.loads(line.removeprefix(b"data: "))
                        if "error" in event:
                            raise _failure(event["error"])
                        yield event

    def close(self) -> None:
        self._client.close()
        del self._llama  # xllamacpp stops its threads in the destructor.

    @contextmanager
    def _response(
        self, route: str, body: dict[str, Any], timeout: float
    ) -> Iterator[httpx2.Response]:
        try:
            with self._client.stream("POST", route, json=body, timeout=timeout) as response:
                if response.is_error:
                    raise _failure(json.loads(response.read())["error"])
                yield response
        except httpx2.TimeoutException as error:
            cause = f"The embedded model made no progress for {timeout:g} seconds."
            fix = "Close other busy programs, or raise --timeout."
            raise ModelError("timeout", cause, fix) from error
        except httpx2.HTTPError as error:
            cause = f"The embedded model stopped answering ({type(error).__name__})."
            raise ModelError("server", cause, "Try again.") from error


def _failure(error: dict[str, Any]) -> ModelError:
    if error.get("type") == "exceed_context_size_error":
        return ModelError(
            "context",
            f"The prompt has {error['n_prompt_tokens']:,} tokens, and the embedded model holds "
            f"{error['n_ctx']:,}.",
            "Shorten the question or the documents, or seat a model with a longer context.",
        )
    fault: Fault = "refused" if error.get("code") == httpx2.codes.BAD_REQUEST else "server"
    return ModelError(fault, f"The embedded model could not answer: {error.get('message')}")


def _import_llama() -> Any:
    chosen = "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ
    if not chosen:
        os.environ["GOMP_SPINCOUNT"] = _SPINS_BEFORE_SLEEP  # read once, as the library loads
    try:
        import xllamacpp
    except ImportError as error:
        fix = (
            "Install OpenMP: the package libgomp1 on Debian and Ubuntu, libgomp on Fedora."
            if "libgomp" in str(error)
            else "Reinstall xllamacpp."
        )
        raise ModelError("model", f"llama.cpp does not start here: {error}.", fix) from error
    finally:
        if not chosen:
            del os.environ["GOMP_SPINCOUNT"]
    return xllamacpp


def _settings(llama: Any, file: Path, key: str) -> Any:
    threads = min(available_cores(), _MOST_THREADS)
    settings = llama.CommonParams()
    settings.model.path = str(file)
    settings.hostnames = ["127.0.0.1"]
    settings.port = 0
    settings.api_keys = [key]
    settings.ui = False
    settings.endpoint_slots = False
    settings.verbosity = -1
    settings.warmup = False
    settings.sse_ping_interval = -1  # Pings would hide a stall from the time-out.
    settings.n_threads_http = 2
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = threads
    # Weights are repacked for the CPU, and mapping the file as well would hold them twice.
    settings.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
    settings.n_ctx = CONTEXT_TOKENS
    # Several slots write faster together, but each would have to read the shared prefix.
    settings.n_parallel = 1
    # A batch can't be interrupted, so keep it small. Below 64, long prompts are read slower.
    settings.n_batch = settings.n_ubatch = max(64, 16 * threads)
    settings.cache_ram_mib = _SAVED_PROMPTS_MIB
    # At zero, every call saves the last prompt and looks among the saved ones for a better start.
    settings.slot_prompt_similarity = 0.0
    return settings


def available_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    # A container may see every core of its host, yet be allowed the time of only a few.
    with suppress(OSError, ValueError):
        quota, period = quota_file.read_text(encoding="ascii").split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores
