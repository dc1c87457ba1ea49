"""Talk to the llama.cpp that runs in this process.

Calls go to llama.cpp's own routes, not through the adapter for providers: only these take a
prompt as tokens and report progress while reading it, and they need no SDK to be imported.
"""

import json
import secrets
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from moot.core.calls import Fault, ModelError
from moot.models.embedded.launch import launch


class Server:
    def __init__(self, file: Path) -> None:
        key = secrets.token_urlsafe()
        self._llama = launch(file, key)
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
            for sent in httpx2.EventSource(response):
                event = json.loads(sent.data)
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
