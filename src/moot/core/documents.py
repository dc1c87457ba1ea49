"""Documents as text, and places in them."""

from moot.core.base import Record, Text


class Document(Record):
    """A file's text. A format without pages has one entry in `pages`, and `paged` false."""

    name: Text
    pages: tuple[Text, ...]
    paged: bool = False


class Passage(Record):
    """A stretch of one document. Pages count from 1."""

    document: Text
    page: int | None = None
    text: Text

    @property
    def source(self) -> str:
        return self.document if self.page is None else f"{self.document}, page {self.page}"
