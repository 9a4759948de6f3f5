"""Knowing a conversation again, and putting its compacted beginning back in place.

Clients resend the whole history, unaware of any compaction. So a request is known by a hash of its messages,
and the request that it continues is the longest known one that it begins with.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

from pruner.proxy.apis import Json
from pruner.proxy.chat import blocks, encode

_THINKING = ("thinking", "redacted_thinking")
_MAY_COME_AND_GO = ("content", "cache_control", "reasoning_content", "thinking")


def prefix_keys(messages: list[Json], scope: str) -> list[bytes]:
    """Item n is the key of the first n messages."""
    running = hashlib.sha256(scope.encode())
    keys = [running.digest()[:16]]
    for message in messages:
        running.update(encode(_essence(message), sort_keys=True))
        keys.append(running.digest()[:16])
    return keys


def _essence(message: Json) -> Json:
    """Without what clients change from turn to turn: cache breakpoints, old thinking, a string for a text block."""
    content = message.get("content")
    if isinstance(content, str) or content == blocks(content):
        content = [_essence(block) for block in blocks(content) if block.get("type") not in _THINKING]
    rest = {key: value for key, value in message.items() if key not in _MAY_COME_AND_GO and value is not None}
    return rest | {"content": content or None}


def is_from_model(message: Json) -> bool:
    kind = str(message.get("type"))
    return message.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


@dataclass(frozen=True)
class Checkpoint:
    """`messages` stand in for the client's first `covers` messages."""

    covers: int
    messages: list[Json]

    @classmethod
    def between(cls, original: list[Json], compacted: list[Json]) -> "Checkpoint":
        same = 0
        while same < min(len(original), len(compacted)) and original[-1 - same] == compacted[-1 - same]:
            same += 1
        return cls(len(original) - same, [_unmarked(message) for message in compacted[: len(compacted) - same]])

    def apply(self, original: list[Json]) -> list[Json]:
        """If the client has a cache breakpoint in the part replaced, one stays, so their number never grows."""
        head = list(self.messages)
        marks = [mark for message in original[: self.covers] for mark in _marks(message)]
        ends = [at for at, message in enumerate(head) if blocks(message.get("content"))] if marks else []
        if ends:
            *before, last = blocks(head[ends[-1]]["content"])
            head[ends[-1]] = head[ends[-1]] | {"content": [*before, last | {"cache_control": marks[-1]}]}
        return head + original[self.covers :]


def _marks(part: Json) -> list[Any]:
    inner = [mark for block in blocks(part.get("content")) for mark in _marks(block)]
    return [*inner, part["cache_control"]] if part.get("cache_control") else inner


def _unmarked(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    plain = {key: value for key, value in part.items() if key != "cache_control"}
    if isinstance(part.get("content"), list):
        plain["content"] = [_unmarked(block) for block in part["content"]]
    return plain
