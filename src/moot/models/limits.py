"""How long to wait for a provider, how often to try, and how hard to press it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    timeout: float = 120.0
    """Seconds for one whole attempt, from the moment it holds a concurrency slot."""
    retries: int = 3
    """Further attempts after a rate limit, a server's error or a failed connection."""
    concurrency: int = 512
    """Calls in flight at once to one endpoint."""
    ollama_concurrency: int = 4
    """Ollama queues what it can't run at once, and time in its queue would count as a time-out."""
    backoff: float = 0.5
    """Seconds before the first retry when the provider names no wait. It then doubles."""
    longest_wait: float = 60.0
    """A provider that asks for more seconds than this fails the call at once."""
