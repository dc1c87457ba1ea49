"""List and download the files of a Hugging Face repository.

huggingface_hub supplies the endpoint, the token and the URLs, but not the transfer: its own
starts again after an interruption, and strands the partial file after a kill.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from moot.core.calls import ModelError
from moot.models.endpoints import is_loopback

OnBytes = Callable[[int, int | None], None]
_CONNECT_SECONDS = 5
_LISTING_SECONDS = 15
_GO_ONLINE = "Connect once to download the model, or seat a file that you have: local:PATH.gguf."


class Unavailable(ModelError):
    """The hub answered, and the answer is no."""


@dataclass(frozen=True)
class RemoteFile:
    repository: str
    revision: str
    name: str
    size: int | None
    sha256: str | None


@dataclass(frozen=True)
class Listing:
    repository: str
    revision: str
    files: dict[str, RemoteFile]


def list_files(repository: str) -> Listing:
    with _client(repository) as client:
        response = client.get(
            f"{constants.ENDPOINT}/api/models/{repository}",
            params={"blobs": "true"},
            timeout=httpx2.Timeout(_LISTING_SECONDS, connect=_CONNECT_SECONDS),
        ).raise_for_status()
    try:
        info = response.json()
        files = [
            RemoteFile(
                repository,
                info["sha"],
                file["rfilename"],
                file.get("size"),
                (file.get("lfs") or {}).get("sha256"),
            )
            for file in info["siblings"]
        ]
        return Listing(repository, info["sha"], {file.name: file for file in files})
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(
            "download",
            f"{_host()} did not answer with the files of {repository}.",
            "Check HF_ENDPOINT, and whether the network wants you to sign in.",
        ) from error


def download(file: RemoteFile, target: Path, on_bytes: OnBytes) -> None:
    """Carry on from where any earlier attempt stopped. `target` appears only when whole."""
    if target.exists():
        return
    partial = target.with_name(f"{target.name}.part")
    partial.touch()
    with _client(file.repository) as client:
        _append_the_rest(client, file, partial, on_bytes)
    if not _intact(file, partial):
        partial.unlink()
        raise ModelError(
            "download", f"{file.name} of {file.repository} arrived damaged.", "Try again."
        )
    partial.replace(target)


@retry(
    retry=retry_if_exception_type((httpx2.ReadError, httpx2.RemoteProtocolError)),
    stop=stop_after_attempt(4),
    reraise=True,
)
def _append_the_rest(
    client: httpx2.Client, file: RemoteFile, partial: Path, on_bytes: OnBytes
) -> None:
    url = hf_hub_url(file.repository, file.name, revision=file.revision)
    done = partial.stat().st_size
    with client.stream("GET", url, headers={"Range": f"bytes={done}-"} if done else {}) as response:
        if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
            return  # The earlier attempt had every byte.
        response.raise_for_status()
        if response.status_code != httpx2.codes.PARTIAL_CONTENT:
            done = 0
        remaining = response.headers.get("Content-Length")
        total = file.size or (done + int(remaining) if remaining else None)
        with partial.open("ab" if done else "wb") as stream:
            for chunk in response.iter_bytes():
                done += stream.write(chunk)
                on_bytes(done, total)


def _intact(file: RemoteFile, path: Path) -> bool:
    if file.sha256 is None:
        return file.size in (None, path.stat().st_size)
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256


def _host() -> str:
    return urlsplit(constants.ENDPOINT).hostname or "The hub"


@contextmanager
def _client(repository: str) -> Iterator[httpx2.Client]:
    """A client whose failures leave as ModelError."""
    if constants.HF_HUB_OFFLINE:
        cause = f"{repository} is not downloaded yet, and HF_HUB_OFFLINE is set."
        raise ModelError("download", cause, _GO_ONLINE)
    try:
        with httpx2.Client(
            # Ranges count the bytes of the file, so it must not be compressed on the way.
            headers={**build_hf_headers(library_name="moot"), "Accept-Encoding": "identity"},
            timeout=httpx2.Timeout(
                max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT), connect=_CONNECT_SECONDS
            ),
            follow_redirects=True,
            trust_env=not is_loopback(_host()),
        ) as client:
            yield client
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        cause = f"{_host()} answered HTTP {status} for {repository}."
        if status in (401, 403, 404):
            fix = "Check the name. For a gated or private model, get access and set HF_TOKEN."
            raise Unavailable("model", cause, fix) from error
        raise ModelError("download", cause, "Try again later.") from error
    except httpx2.HTTPError as error:
        cause = f"Could not download {repository} from {_host()} ({type(error).__name__})."
        raise ModelError("download", cause, _GO_ONLINE) from error
