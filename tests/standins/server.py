"""A threaded HTTP server on a free port, which a subclass teaches one wire format."""

import json
import socket
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str | None
    reasoning: str = ""
    finish: str = "stop"
    """stop, length or filtered. Any other word is sent as it is."""
    input_tokens: int = 11
    output_tokens: int = 7
    cached_tokens: int = 0
    """How many of the input tokens came from a cache."""
    reasoning_tokens: int = 0
    """How many of the output tokens were reasoning."""
    cost: float | None = None
    cut: str | None = None
    """End early: "drop" breaks the connection, "end" closes a stream as if it were whole."""

    def pieces(self):
        text = self.text or ""
        return [text[i : i + 5] for i in range(0, len(text), 5)]


@dataclass
class Error:
    """An error in the provider's own shape. `code` is its name for the error."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Sent as it is; anything but a string is sent as JSON."""

    body: object
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)


class HangUp:
    """Close the connection without a reply."""


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | None
    client_port: int


def in_turn(*outcomes):
    """A callable that gives these outcomes in order, then repeats the last."""
    queue = list(outcomes)
    return lambda body: queue.pop(0) if len(queue) > 1 else queue[0]


@contextmanager
def nothing_listening():
    """The URL of a port that is held, so nobody else gets it, and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class StandIn:
    root = ""

    def __init__(self, respond=lambda body: "Yes.", *, pages=None):
        """`pages` maps the path of a GET to its JSON, or to an Error or a Raw."""
        self.respond = respond
        self.pages = pages or {}
        self.requests = []
        self.refusals = []
        self.closing = threading.Event()
        """Set on exit. A callable can wait for it to play a model that never answers."""
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.standin = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = self.origin + self.root

    @property
    def bodies(self):
        return [request.body for request in self.requests if request.body is not None]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def streams(self, request):
        return request.body.get("stream", False)

    def objections(self, request):
        """What the real provider would refuse in this request, in its words where known."""
        return ()

    def answer(self, request):
        if not (self.route in request.path and request.path.startswith(self.root)):
            return Error(404, "No such route.")
        for objection in self.objections(request):
            self.refusals.append(objection)
            return Error(400, objection)
        outcome = self.respond(request.body)
        if isinstance(outcome, dict):
            outcome = json.dumps(outcome)
        return Reply(outcome) if outcome is None or isinstance(outcome, str) else outcome


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._record(None)
        page = self.server.standin.pages.get(self.path.partition("?")[0], Error(404))
        self._send(page if isinstance(page, Error | Raw) else Raw(page))

    def do_POST(self):
        standin = self.server.standin
        request = self._record(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        outcome = standin.answer(request)
        if isinstance(outcome, HangUp):
            self.close_connection = True
        elif not isinstance(outcome, Reply):
            self._send(outcome)
        elif standin.streams(request):
            self._stream(
                standin.opening(request, outcome), standin.ending(request, outcome), outcome
            )
        else:
            self._send(Raw(standin.whole(request, outcome)), drop=outcome.cut is not None)

    def _record(self, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.path, headers, body, self.client_address[1])
        self.server.standin.requests.append(request)
        return request

    def _send(self, raw, drop=False):
        if isinstance(raw, Error):
            raw = Raw(self.server.standin.error(raw), raw.status, headers=raw.headers)
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self._begin(
            raw.status,
            {"content-type": raw.content_type, "content-length": len(content), **raw.headers},
        )
        self.wfile.write(content[: len(content) // 2] if drop else content)
        self.close_connection = drop

    def _stream(self, opening, ending, reply):
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in [*opening, *([] if reply.cut else ending)]:
            data = event if isinstance(event, str) else json.dumps(event)
            name = (
                f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            )
            frame = f"{name}data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))
        if reply.cut == "drop":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
