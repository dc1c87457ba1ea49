"""Brings llm-council's stored conversations into the journal."""

from pathlib import Path

from moot.core.base import Record, Text
from moot.core.errors import InputError
from moot.inputs.conversations import conversation_files, read_conversation
from moot.store.conversations import bring_in
from moot.store.store import Store


class Unreadable(Record):
    file: Text
    error: Text


class Imported(Record):
    """Ids of conversations: those that were new or had grown, and those that were already in."""

    imported: list[str]
    unchanged: list[str]
    failed: list[Unreadable]


def import_conversations(store: Store, path: Path) -> Imported:
    """A file that can't be used is reported, and the rest go in."""
    result = Imported(imported=[], unchanged=[], failed=[])
    for file in conversation_files(path):
        try:
            saved = read_conversation(file)
            is_new = bring_in(store, saved.header, saved.created_at, saved.messages)
        except InputError as error:
            cause = str(error) if str(file) in str(error) else f"{file}: {error}"
            result.failed.append(Unreadable(file=str(file), error=cause))
        else:
            (result.imported if is_new else result.unchanged).append(saved.header["id"])
    return result
