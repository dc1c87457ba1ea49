"""The `local` judge: sentence embeddings and small fitted heads. It makes no chat call."""

import asyncio
import threading

from moot.core.reading import Reading
from moot.core.statement import Statement
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.judges.base import OnNotice, own_account
from moot.judges.offline import Sense, read_offline, same_point
from moot.judges.rules import WordSense


class LocalJudge:
    """Loads its model on first use. Without one it reads as `rules` does, and says so once."""

    def __init__(
        self, thresholds: Thresholds | None = None, on_notice: OnNotice | None = None
    ) -> None:
        self.notice: str | None = None
        self._thresholds = thresholds or Thresholds()
        self._on_notice = on_notice
        self._sense: Sense | None = None
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return "local" if self._sense is None else self._sense.name

    async def read(self, statement: Statement, transcript: Transcript) -> Reading:
        sense = await self._ready()
        try:
            return await asyncio.to_thread(
                read_offline, sense, statement, transcript, self._thresholds
            )
        except Exception as error:  # onnxruntime's errors share no base class.
            return own_account(self.name, statement, transcript, f"{type(error).__name__}: {error}")

    async def same_point(self, question: str, a: str, b: str) -> bool:
        return await asyncio.to_thread(same_point, await self._ready(), question, a, b)

    async def _ready(self) -> Sense:
        sense = self._sense or await asyncio.to_thread(self._load)
        if self.notice and self._on_notice:
            tell, self._on_notice = self._on_notice, None
            tell(self.notice)
        return sense

    def _load(self) -> Sense:
        from moot.judges.embeddings import EmbeddingsUnavailable, load_embedder
        from moot.judges.meaning import MeaningSense

        with self._lock:
            if self._sense is None:
                try:
                    self._sense = MeaningSense(load_embedder(), self._thresholds)
                except EmbeddingsUnavailable as error:
                    self.notice = f"Judging by rules, which miss paraphrases. {error}"
                    self._sense = WordSense(self._thresholds)
            return self._sense
