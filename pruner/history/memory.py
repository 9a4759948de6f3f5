"""A whole conversation as one summary, to give back to an agent that has lost it."""

import os
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.history import formats, logs
from pruner.history.draft import Draft
from pruner.history.errors import CannotFit
from pruner.history.layers import complete, notes_for
from pruner.history.material import Material
from pruner.history.model import Message
from pruner.history.passages import Passage
from pruner.history.selection import Kept
from pruner.history.sizing import Sizer
from pruner.history.steps import steps_of
from pruner.source.secrets import mask
from pruner.source.text import read_text
from pruner.tokens import Tokenizer, parse_budget

_MOST_FILES, _LARGEST_FILE = 30, 1_000_000


class WholeSummary(Draft):
    """No step stays. The system prompt and the client's notes are left out, since the client sends them again."""

    closing = ""

    def __init__(
        self, history: formats.History, tokenizer: Tokenizer | str | None = None, masked: bool = False
    ) -> None:
        conversation = formats.read(logs.load(history, whole=True) if isinstance(history, os.PathLike) else history)
        if masked:
            conversation = replace(conversation, messages=tuple(map(_masked, conversation.messages)))
        super().__init__(conversation, Material(steps_of(conversation)), Sizer(tokenizer), staying=())

    @cached_property
    def words(self) -> list[Passage]:
        return [each for each in super().words if logs.typed_text(each.text).strip()]

    def floor_words(self) -> list[str]:
        """The user's messages, with a marker in place of what was pasted."""
        floor = self.floor()
        return [logs.typed_text(self._shown(each, floor)) for each in self.words]

    def text(self, kept: Kept) -> str:
        return f"{self.summary_text(kept)}\n{self.closing}".rstrip("\n")

    def size(self, kept: Kept) -> int:
        return self.sizer.count(self.text(kept))


def _masked(message: Message) -> Message:
    return replace(message, parts=tuple(replace(part, text=mask(part.text)) for part in message.parts))


def summarize(
    history: formats.History,
    budget: int | str = 3000,
    *,
    root: str | os.PathLike[str] | None = None,
    tokenizer: Tokenizer | str | None = None,
    closing: str = "",
) -> str:
    """The conversation as plain text. With `root`, changed files under it are shown as they are now.

    `closing` is a line to end on, which counts toward the budget.
    """
    draft, tokens = WholeSummary(history, tokenizer), parse_budget(budget)
    draft.closing, notes = closing, notes_for(draft)
    for path in list(notes.files)[-_MOST_FILES:]:
        if root is not None and (text := current_text(Path(root), path)) is not None:
            draft.material.refresh(path, mask(text, path))
    if (needed := draft.size(draft.floor())) > tokens:
        raise CannotFit(needed, tokens)
    kept = complete(draft, notes, tokens)
    draft.archive(kept)
    return draft.text(kept)


def current_text(root: Path, path: str) -> str | None:
    """A file's text if it lies under `root`. Paths come from the conversation, which may name anything."""
    try:
        file = (root / path).resolve()
        return read_text(file, _LARGEST_FILE) if file.is_relative_to(root.resolve()) else None
    except (PrunerError, OSError, ValueError, RuntimeError):
        return None
