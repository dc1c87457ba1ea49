"""Model files on disk: one folder for each, with a manifest that is written last."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from moot.core.base import Record
from moot.core.calls import Download, ModelError, OnDownload
from moot.models.embedded.source import Repository, Source, quantisation_of

CACHE_VARIABLE = "MOOT_MODEL_CACHE"
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class ModelFile:
    path: Path
    version: str


class _Manifest(Record):
    version: str
    sizes: dict[str, int]
    """By file name. llama.cpp is given the first, and finds any other shards itself."""


def cache_folder() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).expanduser().resolve()
    return user_cache_path("moot", appauthor=False) / "models"


def obtain(source: Source, report: OnDownload) -> ModelFile:
    """Blocks until the file is on disk. `report` may raise, to abandon the work."""
    if isinstance(source, Path):
        if not source.is_file():
            raise ModelError("model", f"There is no file {source}.", "Check the path.")
        quantisation = quantisation_of(source.name) or ""
        return ModelFile(source, f"{source.name} {quantisation}".strip())
    folder = cache_folder() / quote(str(source).replace("/", "--"), safe="")
    if ready := _finished(folder):
        return ready
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _alone_in(folder, source, report):
            return _finished(folder) or _install(source, folder, report)
    except OSError as error:
        # NumPy reports a write that ran out of space with no error number.
        full = error.errno in (errno.ENOSPC, None)
        raise ModelError(
            "download",
            f"Could not write to {folder}: {'the disk is full' if full else error.strerror}.",
            f"{'Free some space' if full else 'Fix that'}, or set {CACHE_VARIABLE} to another "
            "folder.",
        ) from error


def _finished(folder: Path) -> ModelFile | None:
    try:
        manifest = _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
        sizes = {name: (folder / name).stat().st_size for name in manifest.sizes}
    except (OSError, ValueError):
        return None
    if not sizes or sizes != manifest.sizes:
        return None
    return ModelFile(folder / min(sizes), manifest.version)


@contextmanager
def _alone_in(folder: Path, repository: Repository, report: OnDownload) -> Iterator[None]:
    """The operating system frees this lock when its holder dies, even by kill -9."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / "lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            report(Download(label=f"Waiting for another run to fetch {repository}", done=0))
    try:
        yield
    finally:
        lock.release()


def _install(repository: Repository, folder: Path, report: OnDownload) -> ModelFile:
    from moot.models.embedded.fetch import fetch

    workshop = folder / "unfinished"
    try:
        files, version = fetch(repository, workshop, report)
    except ModelError as error:
        if error.fault == "model":  # No later attempt can use what was downloaded.
            shutil.rmtree(workshop, ignore_errors=True)
        raise
    for file in files:
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
    sizes = {file.name: file.replace(folder / file.name).stat().st_size for file in files}
    shutil.rmtree(workshop, ignore_errors=True)
    manifest = _Manifest(version=version, sizes=sizes)
    (folder / _MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
    return ModelFile(folder / min(sizes), version)
