import subprocess
import sys
import threading

import pytest
from huggingface_hub import constants

from tests.models.embedded.hub_standin import Hub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty model cache and a hub on loopback, for this process and its children."""
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("MOOT_MODEL_CACHE", str(tmp_path / "models"))
        yield server
        server.second_half.set()
        server.shutdown()


@pytest.fixture
def python():
    """Run a script in a child process, which ends with the test."""
    children = []

    def start(script):
        # A test run in the background inherits an ignored SIGINT.
        preamble = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        child = subprocess.Popen(
            [sys.executable, "-u", "-c", preamble + script],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        children.append(child)
        return child

    yield start
    for child in children:
        with child:
            child.kill()
