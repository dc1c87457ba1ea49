"""The files in which llm-council keeps its conversations."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from moot.core.errors import InputError
from moot.inputs.structured import read_data, validated
from moot.store.conversations import ID, UNTITLED


class _Message(BaseModel):
    role: str


class _File(BaseModel):
    id: str
    created_at: str
    title: str | None = None
    messages: list[_Message]


@dataclass(frozen=True)
class SavedConversation:
    """`header` and `messages` hold all that the file does, whether or not Moot uses it."""

    header: dict[str, Any]
    created_at: datetime
    messages: list[dict[str, Any]]


def conversation_files(path: Path) -> list[Path]:
    """One file, a folder of them, or the folders that llm-council keeps that one in."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the name and the folder.")
    if not path.is_dir():
        return [path]
    for folder in (path / "data" / "conversations", path / "conversations", path):
        if files := sorted(folder.glob("*.json")):
            return files
    raise InputError(f"{path} holds no .json files. llm-council's are in data/conversations.")


def read_conversation(path: Path) -> SavedConversation:
    data = read_data(path)
    checked = validated(_File, data, str(path))
    if not ID.fullmatch(checked.id):
        raise InputError(f"{path}: id: Use up to 128 letters, digits, dots and dashes.")
    try:
        created_at = datetime.fromisoformat(checked.created_at)
        # llm-council writes UTC without saying so.
        created_at = created_at.replace(tzinfo=created_at.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{path}: created_at: This should be a time in ISO 8601.") from None
    messages = data.pop("messages")
    return SavedConversation(data | {"title": checked.title or UNTITLED}, created_at, messages)
