"""A seat's handle on a model that runs inside this process."""

from typing import TYPE_CHECKING

from moot.core.calls import Completion, OnDownload, OnText, Price, Request
from moot.models.embedded.source import parse_source
from moot.models.limits import Limits
from moot.models.reasoning import AnswerStream, split_reasoning

if TYPE_CHECKING:
    from moot.models.embedded.runtime import Loaded


class EmbeddedModel:
    """Of the limits only `timeout` applies, to the silence between two steps of progress."""

    destination = "this machine"
    on_this_machine = True
    small = True

    def __init__(self, spec: str, limits: Limits) -> None:
        self.spec = spec
        self._source = parse_source(spec)
        self._limits = limits

    async def price(self) -> Price:
        return Price(input=0, output=0)

    async def prepare(self, on_download: OnDownload | None = None) -> None:
        await self._load(on_download)

    async def complete(self, request: Request, on_text: OnText | None = None) -> Completion:
        loaded = await self._load(None)
        stream = AnswerStream(on_text or (lambda _: None), starts_in_reasoning=False)
        completion = await loaded.runtime.complete(request, self._limits.timeout, stream.feed)
        stream.close()
        text, reasoning = split_reasoning(completion.text)
        return completion.model_copy(
            update={"text": text, "reasoning": reasoning, "model_version": loaded.version}
        )

    async def aclose(self) -> None:
        """The model stays loaded, for other seats and later runs, until the process exits."""

    async def _load(self, on_download: OnDownload | None) -> "Loaded":
        from moot.models.embedded.runtime import load

        return await load(self._source, on_download)
