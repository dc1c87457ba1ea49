"""Brings in what was stored elsewhere: llm-council's conversations, or runs in SQLite."""

from contextlib import closing
from pathlib import Path

from moot.api.desk import Desk
from moot.core.base import Record, Text
from moot.core.errors import InputError
from moot.inputs.conversations import conversation_files, read_conversation
from moot.store.conversations import bring_in
from moot.store.copying import Copied, copy_store
from moot.store.sqlite import FILE_NAME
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


def copy_to_postgres(desk: Desk, home: Path | None = None) -> Copied:
    """`home` is the folder with the SQLite journal, or that file."""
    if not desk.config.database_url:
        raise InputError("Set MOOT_DATABASE_URL to the PostgreSQL database to copy runs to.")
    home = home or desk.config.home
    home = home.parent if home.name == FILE_NAME else home
    if not (home / FILE_NAME).is_file():
        raise InputError(f"There is no {FILE_NAME} in {home}. Name its folder with --from.")
    with closing(Store(home)) as source:
        return copy_store(source, desk.store)
