"""Sentence embeddings from all-MiniLM-L6-v2 on onnxruntime, loaded once for the process."""

import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moot.core.base import storable
from moot.core.errors import MootError

Vectors = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "MOOT_EMBEDDINGS_DIR"
DIMENSIONS = 384
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000
_CACHED_TEXTS = 20_000
_PROBE_SECONDS = 5


class EmbeddingsUnavailable(MootError):
    """The embedding model could not be downloaded or loaded."""


class Embedder:
    """Safe to share between threads. Calls block, so keep them off the event loop."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        # Sentences are too short to gain from threads, and a local chat model needs the cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(model), options, providers=["CPUExecutionProvider"]
        )
        settings = Tokenizer.from_file(tokenizer)
        settings.padding, settings.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = settings.compile()
        self._vector = lru_cache(maxsize=_CACHED_TEXTS)(self._pooled)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row. Only a text's first 256 tokens count."""
        vectors = [self._vector(text) for text in texts]
        return np.array(vectors, dtype=np.float32).reshape(len(texts), DIMENSIONS)

    def token_ids(self, text: str) -> list[int]:
        """With the two markers that open and close every text."""
        return self._tokenizer.encode(storable(text[:_MAX_CHARACTERS])).ids

    def token_vectors(self, text: str) -> Vectors:
        """A row for each of `token_ids`, in its context. Not cached."""
        # One text at a time: the quantised model scales by the whole batch, so in a batch
        # a text's vector would depend on its neighbours.
        ids = np.array([self.token_ids(text)], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vectors: Vectors = self._session.run(None, feed)[0][0]
        return vectors

    def _pooled(self, text: str) -> Vectors:
        return unit(self.token_vectors(text).mean(axis=0))


def unit(vectors: Vectors) -> Vectors:
    """Each vector scaled to length 1. One of length 0 stays so."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-6))
    return scaled


_lock = threading.Lock()
_loaded: dict[str | None, Embedder] = {}


def load_embedder() -> Embedder:
    """The shared embedder, downloaded on first use (23 MB). Raises EmbeddingsUnavailable."""
    folder = os.environ.get(FOLDER_VARIABLE) or None
    with _lock:
        if folder not in _loaded:
            try:
                paths = [Path(folder, name) if folder else _fetch(name) for name in _FILES]
                _loaded[folder] = Embedder(*paths)
            except ModuleNotFoundError as error:
                raise EmbeddingsUnavailable(
                    f"The embedding model needs {error.name}, which is not installed. Try: "
                    f"pip install {error.name}. If it has no build for this Python, use 3.14."
                ) from error
            except Exception as error:  # The hub, onnxruntime and tokenizers share no base class.
                cause = str(error).strip().partition("\n")[0] or type(error).__name__
                raise EmbeddingsUnavailable(
                    f"The embedding model {REPOSITORY} could not be loaded ({cause}). Connect to "
                    f"the network once, or set {FOLDER_VARIABLE} to a copy of its repository."
                ) from error
        return _loaded[folder]


def embed(texts: Sequence[str]) -> Vectors:
    return load_embedder().embed(texts)


def _fetch(name: str) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    cached = hub.try_to_load_from_cache(REPOSITORY, name)
    if isinstance(cached, str):
        return Path(cached)
    # A download retries for a long time. One plain request first fails fast without a network.
    hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name), timeout=_PROBE_SECONDS)
    with disable_progress_bars():
        return Path(hub.hf_hub_download(REPOSITORY, name))
