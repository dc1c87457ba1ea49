"""The embedded runtime: llama.cpp in this process, and the files that it runs."""

from moot.models.embedded.model import EmbeddedModel

__all__ = ["EmbeddedModel"]
