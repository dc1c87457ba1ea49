"""A loopback stand-in for the Hugging Face hub, and a toy checkpoint for it to serve."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np

REVISION = "c0ffee" * 6 + "abcd"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories: dict[str, dict[str, bytes]] = {}
        self.listings: list[str] = []
        self.downloads: list[tuple[str, int]] = []  # each file, and the byte it started from
        self.cuts = 0  # how many downloads to drop half-way
        self.damages = False
        self.honours_ranges = True
        self.second_half = threading.Event()  # clear it to stall downloads half-way
        self.second_half.set()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        if path.startswith("/api/models/"):
            self._list(path.removeprefix("/api/models/"))
        else:
            self._send(*path[1:].split(f"/resolve/{REVISION}/"))

    def _list(self, repository):
        self.server.listings.append(repository)
        if repository not in self.server.repositories:
            self._start(403, 0)
            return
        siblings = [
            {
                "rfilename": name,
                "size": len(data),
                "lfs": {"sha256": hashlib.sha256(data).hexdigest()},
            }
            for name, data in self.server.repositories[repository].items()
        ]
        body = json.dumps({"sha": REVISION, "siblings": siblings}).encode()
        self._start(200, len(body))
        self.wfile.write(body)

    def _send(self, repository, name):
        hub = self.server
        wanted = self.headers.get("Range") if hub.honours_ranges else None
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        hub.downloads.append((name, start))
        body = hub.repositories[repository][name][start:]
        if hub.damages:
            body = body[::-1]
        self._start(206 if wanted else 200, len(body))
        self.wfile.write(body[: len(body) // 2])
        if hub.cuts:
            hub.cuts -= 1
            return
        hub.second_half.wait()
        self.wfile.write(body[len(body) // 2 :])

    def _start(self, status, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *args):
        """Keep quiet."""


def toy_checkpoint(**config_changes) -> dict[str, bytes]:
    """Enough of SmolLM2's layout to convert, though not to run. Row n of a tensor holds n."""
    config = {
        "model_type": "llama",
        "vocab_size": 4,
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 8,
        "max_position_embeddings": 64,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10000,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    tokenizer = {
        "model": {"vocab": {"<end>": 0, "a": 1, "b": 2, "ab": 3}, "merges": [["a", "b"]]},
        "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    }
    header, data = {}, b""
    for name, rows in {"model.embed_tokens": 4, "model.layers.0.self_attn.q_proj": 32}.items():
        values = np.repeat(np.arange(rows, dtype="<f4"), 32)
        packed = (values.view("<u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(packed)]
        header[f"{name}.weight"] = {"dtype": "BF16", "shape": [rows, 32], "data_offsets": offsets}
        data += packed
    encoded = json.dumps(header).encode()
    return {
        "config.json": json.dumps(config | config_changes).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": "{{ messages }}"}).encode(),
        "model.safetensors": len(encoded).to_bytes(8, "little") + encoded + data,
    }
