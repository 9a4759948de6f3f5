"""A conversation apart from its format, and the records of a compaction."""

from typing import Any, Literal

from msgspec import Struct

Json = dict[str, Any]
Slot = tuple[str | int, ...]  # the way from a message to one of its values
Format = Literal["anthropic", "openai", "responses", "ollama"]
Role = Literal["system", "user", "assistant", "tool"]
Strategy = Literal["none", "trim", "summary", "model"]


class Part(Struct, frozen=True, gc=False):
    kind: Literal["text", "call", "result", "reasoning", "media", "other"]
    text: str = ""  # for a call, its arguments as JSON
    slot: Slot | None = None  # where the text can be replaced
    id: str = ""
    name: str = ""
    failed: bool = False
    pinned: bool = False  # the provider needs it: its own summary, or tools that were loaded
    estimate: int = 0  # tokens of what is not text: images, files, encrypted reasoning


class Message(Struct, frozen=True, gc=False):
    """Items that carry the provider's own state have the role `system`, since they too must stay."""

    index: int
    role: Role
    parts: tuple[Part, ...]
    raw: Json

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.kind == "text")

    def having(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]


class Conversation(Struct, frozen=True):
    format: Format
    messages: tuple[Message, ...]
    body: Json | None  # the request that the messages came in

    @property
    def key(self) -> str:
        return "input" if self.body and "input" in self.body else "messages"


class Fate(Struct, frozen=True):
    """What became of one message. `tokens` is its size, and `kept` what is left of it in its own place."""

    index: int
    role: str
    kind: str
    label: str
    tokens: int
    kept: int
    fate: Literal["kept", "trimmed", "summarized", "removed"]


class Event(Struct, frozen=True):
    """One compaction. `removed` counts tokens by kind, and `archived` lists ids for `ctxprune show`."""

    strategy: Strategy
    trigger: str
    budget: int
    tokens_before: int
    tokens_after: int
    removed: dict[str, int] = {}
    archived: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    messages: tuple[Fate, ...] = ()


class Compaction(Struct, frozen=True):
    """`history` has the shape and format that was given."""

    history: Any
    format: Format
    event: Event

    @property
    def tokens_before(self) -> int:
        return self.event.tokens_before

    @property
    def tokens_after(self) -> int:
        return self.event.tokens_after

    @property
    def changed(self) -> bool:
        return self.event.strategy != "none"
