"""Make a GGUF file from a repository: download one, or convert its safetensors."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from huggingface_hub import try_to_load_from_cache

from moot.core.calls import Download, ModelError, OnDownload
from moot.models.embedded import hub
from moot.models.embedded.source import (
    DEFAULT_REPOSITORY,
    Repository,
    choose_gguf,
    quantisation_of,
)

_USE_GGUF = "Seat a GGUF version of it: local:OWNER/REPO-GGUF or local:PATH.gguf."


def fetch(repository: Repository, workshop: Path, report: OnDownload) -> tuple[list[Path], str]:
    """The model's files, somewhere under `workshop`, and its version."""
    if repository.name == DEFAULT_REPOSITORY:
        with suppress(hub.Unavailable):
            makers_gguf = Repository(f"{DEFAULT_REPOSITORY}-GGUF", repository.selector)
            return fetch(makers_gguf, workshop, report)
    listing = hub.list_files(repository.name)
    # Half a file from one revision must never be continued from another. The name is kept
    # short, as Windows allows a path 260 characters.
    revision = listing.revision[:12]
    folder = workshop / _file_name(revision)
    folder.mkdir(parents=True, exist_ok=True)
    if shards := choose_gguf(repository, listing.files):
        files = [_download(listing.files[name], folder, report) for name in shards]
        quantisation = quantisation_of(shards[0]) or shards[0]
    else:
        files = [folder / "converted.gguf"]
        quantisation = _convert(listing, files[0], report)
    return files, f"{repository.name}@{revision} {quantisation}"


def _convert(listing: hub.Listing, target: Path, report: OnDownload) -> str:
    from moot.models.embedded.convert import DESCRIPTION_FILES, convert, read_checkpoint

    def obtain(name: str, report: OnDownload) -> Path:
        cached = try_to_load_from_cache(listing.repository, name, revision=listing.revision)
        if isinstance(cached, str):
            return Path(cached)
        return _download(listing.files[name], target.parent, report)

    weights = [n for n in listing.files if n.startswith("model") and n.endswith(".safetensors")]
    if not weights or not listing.files.keys() >= set(DESCRIPTION_FILES):
        cause = f"{listing.repository} has no GGUF file, and no weights that Moot can convert."
        raise ModelError("model", cause, _USE_GGUF)
    label = f"Converting {listing.repository}"
    with _refusing_bad_checkpoints(listing.repository):
        # The small files come first, so that an unsupported model costs no large download.
        checkpoint = read_checkpoint([obtain(name, lambda _: None) for name in DESCRIPTION_FILES])
        return convert(
            checkpoint,
            [obtain(name, report) for name in weights],
            target,
            lambda done, total: report(Download(label=label, done=done, total=total)),
        )


@contextmanager
def _refusing_bad_checkpoints(repository: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        reason = error if isinstance(error, ValueError) else f"its layout is unknown ({error})"
        cause = f"Moot cannot convert {repository}: {reason}."
        raise ModelError("model", cause, _USE_GGUF) from error


def _download(file: hub.RemoteFile, folder: Path, report: OnDownload) -> Path:
    target = folder / _file_name(file.name)
    label = f"Downloading {file.repository}"
    hub.download(
        file, target, lambda done, total: report(Download(label=label, done=done, total=total))
    )
    return target


def _file_name(remote: str) -> str:
    """Without directories, so that no name from the hub leads outside the cache."""
    return PurePosixPath(remote.replace("\\", "/").replace(":", "/")).name.lstrip(".")
