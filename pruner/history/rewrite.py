"""Writing messages back, valid for the API that they came from."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from pruner.history.formats import TEXT_BLOCKS, THINKING_BLOCKS
from pruner.history.markers import ACKNOWLEDGEMENT, CONTINUE
from pruner.history.model import Conversation, Format, Json, Slot


def value_at(value: Any, slot: Slot) -> Any:
    return value_at(value[slot[0]], slot[1:]) if slot else value


def with_text(value: Any, slot: Slot, text: str) -> Any:
    """A copy of `value` with `text` at `slot`. A list of blocks stays a list, and its first text keeps its fields."""
    if not slot:
        if not isinstance(value, list):
            return text
        kind = "input_text" if any(block["type"].startswith("input_") for block in value) else "text"
        return [next((block for block in value if block["type"] in TEXT_BLOCKS), {"type": kind}) | {"text": text}]
    copy = value.copy()
    copy[slot[0]] = with_text(value[slot[0]], slot[1:], text)
    return copy


def without_thinking(raw: Json) -> Json | None:
    """Anthropic binds thinking to all before it, and allows no holes in it. So after an edit all of it goes."""
    content = raw.get("content")
    if not isinstance(content, list) or not any(block.get("type") in THINKING_BLOCKS for block in content):
        return raw
    rest = [block for block in content if block.get("type") not in THINKING_BLOCKS]
    return raw | {"content": rest} if rest else None


def needs_its_thinking(conversation: Conversation) -> bool:
    """With a fixed thinking budget, a turn that is still calling tools must open with its thinking."""
    thinking = (conversation.body or {}).get("thinking")
    return conversation.format == "anthropic" and isinstance(thinking, dict) and thinking.get("type") == "enabled"


def with_turn_closed(raws: list[Json]) -> list[Json]:
    """End a tool loop whose thinking has gone, so that the model opens a new turn."""
    trailing = takewhile(lambda raw: raw["role"] != "assistant", reversed(raws))
    if not any(block.get("type") == "tool_result" for raw in trailing for block in _blocks(raw)):
        return raws
    return [*raws, {"role": "assistant", "content": ACKNOWLEDGEMENT}, {"role": "user", "content": CONTINUE}]


def user_message(format: Format, text: str) -> Json:
    if format == "responses":
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    return {"role": "user", "content": text}


def repaired(conversation: Conversation, raws: Sequence[Json]) -> list[Json]:
    """Mend what taking turns out has broken."""
    originals = [message.raw for message in conversation.messages]
    if conversation.format == "anthropic":
        return _with_breakpoint(_with_systems_placed(raws), originals[-1])
    if conversation.format == "responses":
        return _without_orphan_ids(raws) if any(raw.get("type") == "reasoning" for raw in originals) else list(raws)
    roles = [raw["role"] for raw in originals if raw.get("role") not in ("system", "developer")]
    alternates = set(roles[::2]) == {"user"} and set(roles[1::2]) == {"assistant"}
    return _alternating(raws) if alternates else list(raws)


def _blocks(raw: Json) -> list[Json]:
    content = raw.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _with_systems_placed(raws: Sequence[Json]) -> list[Json]:
    """A system message must follow a user's turn, and come last or just before a reply."""
    placed: list[Json] = []
    waiting: Json | None = None
    for raw in raws:
        if placed and raw["role"] == "system" and raw.get("content"):
            waiting = waiting | raw | {"content": _blocks(waiting) + _blocks(raw)} if waiting else raw
            continue
        if waiting and raw["role"] == "assistant":
            placed.append(waiting)
            waiting = None
        placed.append(raw)
    return [*placed, waiting] if waiting else placed


def _with_breakpoint(raws: list[Json], last: Json) -> list[Json]:
    """The cache breakpoint at the end of the input stays at the end."""
    marks = [block["cache_control"] for block in _blocks(last)[-1:] if block.get("cache_control")]
    blocks = _blocks(raws[-1])
    if not marks or not blocks or any(block.get("cache_control") for block in blocks):
        return raws
    return [*raws[:-1], raws[-1] | {"content": [*blocks[:-1], blocks[-1] | {"cache_control": marks[0]}]}]


def _without_orphan_ids(raws: Sequence[Json]) -> list[Json]:
    """An item that keeps its id is refused if the reasoning that came with it has gone."""
    first = next((at for at, raw in enumerate(raws) if raw.get("type") == "reasoning"), len(raws))
    return [
        {key: value for key, value in raw.items() if key != "id"}
        if at < first and (raw.get("role") == "assistant" or raw.get("type") in ("function_call", "custom_tool_call"))
        else raw
        for at, raw in enumerate(raws)
    ]


def _alternating(raws: Sequence[Json]) -> list[Json]:
    """Some local models' templates refuse two user messages in a row."""
    turns: list[Json] = []
    for raw in raws:
        if turns and turns[-1]["role"] == raw["role"] == "user":
            turns.append({"role": "assistant", "content": ACKNOWLEDGEMENT})
        turns.append(raw)
    return turns
