import errno
import random
import signal
import sys
import threading

import gguf
import pytest
from huggingface_hub import constants

from moot.core.calls import ModelError
from moot.models.embedded import EmbeddedModel, convert
from moot.models.embedded.cache import cache_folder, obtain
from moot.models.embedded.source import DEFAULT_REPOSITORY, parse_source
from moot.models.limits import Limits
from tests.models.embedded.hub_standin import REVISION, toy_checkpoint

WEIGHTS = random.Random(0).randbytes(400_000)
FILE = "m-Q4_0.gguf"
OBTAIN = """
from moot.models.embedded.cache import obtain
from moot.models.embedded.source import Repository
print(obtain(Repository("maker/m"), lambda step: print(step.label, step.done)).path)
"""


@pytest.fixture(autouse=True)
def published(hub):
    hub.repositories["maker/m"] = {FILE: WEIGHTS}


def get(spec="local:maker/m", report=lambda _: None):
    return obtain(parse_source(spec), report)


def failure(spec="local:maker/m"):
    with pytest.raises(ModelError) as caught:
        get(spec)
    return caught.value


def cached_files():
    return {path.name for path in cache_folder().rglob("*") if path.is_file()} - {"lock"}


def test_a_download_reports_progress_and_then_needs_no_network(hub):
    steps = []
    file = get(report=steps.append)
    assert file.path.read_bytes() == WEIGHTS
    assert file.version == f"maker/m@{REVISION[:12]} Q4_0"
    assert steps[-1].done == steps[-1].total == len(WEIGHTS)
    assert get() == file
    assert (hub.listings, hub.downloads) == (["maker/m"], [(FILE, 0)])


def test_every_shard_arrives_beside_the_first(hub):
    shards = {f"q8/m-Q8_0-0000{n}-of-00002.gguf": bytes([n]) for n in (1, 2)}
    hub.repositories["maker/m"] |= shards
    first = get("local:maker/m:Q8_0").path
    assert first.read_bytes() == b"\1"
    assert first.with_name("m-Q8_0-00002-of-00002.gguf").read_bytes() == b"\2"


def test_the_default_is_its_makers_gguf(hub):
    hub.repositories[f"{DEFAULT_REPOSITORY}-GGUF"] = {"smollm2-q4_k_m.gguf": WEIGHTS}
    assert get("local").version == f"{DEFAULT_REPOSITORY}-GGUF@{REVISION[:12]} Q4_K_M"
    assert DEFAULT_REPOSITORY not in hub.listings


def test_the_default_is_converted_when_its_gguf_is_refused(hub):
    hub.repositories[DEFAULT_REPOSITORY] = toy_checkpoint()
    steps = []
    assert get("local", steps.append).version == f"{DEFAULT_REPOSITORY}@{REVISION[:12]} Q8_0"
    assert {step.label.split()[0] for step in steps} == {"Downloading", "Converting"}
    assert cached_files() == {"converted.gguf", "manifest.json"}


def test_a_large_model_gets_four_bits_and_llama_cpps_row_order(hub, monkeypatch):
    monkeypatch.setattr(convert, "_SMALLEST_FOR_FOUR_BITS", 1)
    hub.repositories["maker/m"] = toy_checkpoint()
    embeddings, queries = gguf.GGUFReader(get().path).tensors
    assert (embeddings.tensor_type.name, queries.tensor_type.name) == ("Q8_0", "Q4_0")
    rows = gguf.dequantize(queries.data, queries.tensor_type)[:8, 0]
    assert rows.tolist() == [0, 2, 1, 3, 4, 6, 5, 7]


def test_an_interrupted_conversion_keeps_its_download(hub):
    def interrupt(step):
        if step.label.startswith("Converting"):
            raise KeyboardInterrupt

    hub.repositories["maker/m"] = toy_checkpoint()
    with pytest.raises(KeyboardInterrupt):
        get(report=interrupt)
    assert len(gguf.GGUFReader(get().path).tensors) == 2
    assert hub.downloads.count(("model.safetensors", 0)) == 1


@pytest.mark.parametrize("change", [{"model_type": "gpt2"}, {"rope_scaling": {"factor": 8}}])
def test_an_unsupported_model_is_refused_before_its_weights_download(hub, change):
    hub.repositories["maker/m"] = toy_checkpoint(**change)
    error = failure()
    assert error.fault == "model" and "Seat a GGUF" in str(error)
    assert ("model.safetensors", 0) not in hub.downloads


@pytest.mark.parametrize("keep", [0, 20, -10])
def test_broken_safetensors_are_refused_and_removed(hub, keep):
    files = hub.repositories["maker/m"] = toy_checkpoint()
    files["model.safetensors"] = files["model.safetensors"][:keep]
    assert failure().fault == "model"
    assert cached_files() == set()


def test_a_repository_without_a_model_or_without_access(hub):
    hub.repositories["maker/m"] = {"README.md": b"hello"}
    assert "no GGUF file" in str(failure())
    assert "HF_TOKEN" in str(failure("local:maker/private"))


@pytest.mark.parametrize(("ranges", "restart"), [(True, len(WEIGHTS) // 2), (False, 0)])
def test_a_dropped_connection_is_picked_up(hub, ranges, restart):
    hub.cuts, hub.honours_ranges = 1, ranges
    assert get().path.read_bytes() == WEIGHTS
    assert hub.downloads == [(FILE, 0), (FILE, restart)]


def test_a_damaged_download_is_not_kept(hub):
    hub.damages = True
    assert failure().fault == "download"
    hub.damages = False
    assert get().path.read_bytes() == WEIGHTS


def test_a_cached_file_that_was_cut_short_is_fetched_again():
    get().path.write_bytes(WEIGHTS[:10])
    assert get().path.read_bytes() == WEIGHTS


def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    error = failure("local")
    assert error.fault == "download" and "Connect once" in str(error)


def test_offline_mode_makes_no_request(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in str(failure())
    assert hub.listings == []


def test_a_full_disk(hub, monkeypatch):
    def no_space(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    hub.repositories["maker/m"] = toy_checkpoint()
    monkeypatch.setattr(gguf.GGUFWriter, "write_tensor_data", no_space)
    error = failure()
    assert error.fault == "download" and "disk is full" in str(error)


async def test_progress_arrives_on_the_loops_thread_and_junk_does_not_load(capfd):
    threads = set()
    with pytest.raises(ModelError, match="could not load") as caught:
        model = EmbeddedModel("local:maker/m", Limits())
        await model.prepare(lambda _: threads.add(threading.current_thread()))
    assert caught.value.fault == "model"
    assert threads == {threading.current_thread()}
    assert capfd.readouterr() == ("", "")


def test_a_killed_download_is_resumed(hub, python):
    hub.second_half.clear()
    child = python(OBTAIN)
    assert any(int(line.split()[-1]) >= len(WEIGHTS) // 2 for line in child.stdout)
    child.kill()
    child.wait()
    hub.second_half.set()
    assert get().path.read_bytes() == WEIGHTS
    assert hub.downloads[-1][1] > 0
    assert cached_files() == {FILE, "manifest.json"}


def test_two_first_runs_download_once(hub, python):
    hub.second_half.clear()
    first = python(OBTAIN)
    assert first.stdout.readline().startswith("Downloading")
    second = python(OBTAIN)
    assert second.stdout.readline().startswith("Waiting")
    hub.second_half.set()
    paths = {child.stdout.readlines()[-1].strip() for child in (first, second)}
    assert paths == {str(get().path)}
    assert hub.downloads == [(FILE, 0)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send a child SIGINT")
def test_ctrl_c_ends_a_stalled_download(hub, python):
    hub.second_half.clear()
    child = python("""
import asyncio
from moot.models.embedded import EmbeddedModel
from moot.models.limits import Limits
try:
    asyncio.run(EmbeddedModel("local:maker/m", Limits()).prepare(print))
except KeyboardInterrupt:
    raise SystemExit(130)
""")
    assert "Downloading" in child.stdout.readline()
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=25)[1] == ""
    assert child.returncode == 130
