"""Start llama.cpp on a loopback port, with settings for a small machine."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from moot.core.calls import ModelError

_CONTEXT_TOKENS = 4096
_SAVED_PROMPTS_MIB = 1024
# Writing is limited by memory bandwidth, so threads beyond these only wait for each other.
_MOST_THREADS = 8
# By default OpenMP spins for milliseconds on a thread that another process has displaced.
_SPINS_BEFORE_SLEEP = "3000"


def launch(file: Path, key: str) -> Any:
    """xllamacpp's server, which answers only those who give the key."""
    llama = _import_llama()
    try:
        return llama.Server(_settings(llama, file, key))
    except RuntimeError as error:
        raise ModelError(
            "model",
            f"llama.cpp could not load {file}: it is damaged, of an unsupported "
            "architecture, or too big for this machine's memory.",
            "Delete it and download it again, or seat another model.",
        ) from error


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
    settings.n_ctx = _CONTEXT_TOKENS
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
