"""When to compact, and how far."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pruner.errors import PrunerError

_MOST_OUTPUT = 8192
_CACHE_COUNTERS = ("cache_read_input_tokens", "cache_creation_input_tokens")


@dataclass(frozen=True)
class Policy:
    """How a window is shared between the input, the reply (`output`) and compaction itself (`headroom`)."""

    window: int
    output: int | None = None
    headroom: int = 0
    share: float = 0.65
    threshold: int | None = None
    limit: float = 0.9
    depth: float = 0.4
    spacing: int = 12

    def __post_init__(self) -> None:
        if not (0 < self.share <= 1 and 0 < self.limit <= 1 and 0 < self.depth < 1):
            raise PrunerError("share, limit and depth are fractions between 0 and 1")
        if min(self.output or 0, self.headroom, self.spacing) < 0:
            raise PrunerError("output, headroom and spacing cannot be negative")
        if self.trigger <= 0:
            raise PrunerError(f"these settings leave no room for input in a window of {self.window:,} tokens")

    @property
    def capacity(self) -> int:
        """The most that the input may ever be."""
        output = min(self.window // 8, _MOST_OUTPUT) if self.output is None else self.output
        return min(int(self.limit * self.window), self.window - output - self.headroom)

    @property
    def trigger(self) -> int:
        return min(int(self.share * self.window) if self.threshold is None else self.threshold, self.capacity)

    @property
    def target(self) -> int:
        return int(self.depth * self.trigger)

    def due(self, tokens: int, turns_since: int | None, incoming: int = 0) -> Literal["threshold", "overflow"] | None:
        """Why to compact now, if at all. `turns_since` counts model calls, and is None before any compaction."""
        if tokens + incoming > self.capacity:
            return "overflow"
        rested = turns_since is None or turns_since >= self.spacing
        return "threshold" if tokens >= self.trigger and rested else None

    def budget(self, fixed: int) -> int:
        """The size to compact to, when `fixed` tokens cannot be cut."""
        spare = max(self.trigger - fixed, min(self.trigger, self.capacity - fixed) // 2)
        return min(self.capacity, max(self.target, fixed + int(self.depth * 0.75 * spare)))

    def without(self, tokens: int) -> "Policy":
        """The policy for the part of the input that is left once `tokens` are set aside."""
        capacity = self.capacity - tokens
        threshold = max(self.trigger - tokens, min(self.trigger, capacity) // 2)
        return replace(self, window=capacity, output=0, headroom=0, limit=1, threshold=threshold)


def input_tokens(usage: Any) -> int | None:
    """The size of the input as a provider reported it, or None if the report does not tell."""
    fields = usage.model_dump(exclude_none=True) if hasattr(usage, "model_dump") else usage
    if not isinstance(fields, Mapping):
        return None
    if fields.get("usage"):
        ran_tools = any(_is_hosted_call(item.get("type", "")) for item in fields.get("output") or ())
        return None if ran_tools else input_tokens(fields["usage"])
    # After a server-side tool loop, the totals are summed over its requests. Only the last one is the input.
    if turns := [turn for turn in fields.get("iterations") or () if turn.get("type", "message") == "message"]:
        return input_tokens(turns[-1])
    if any((fields.get("server_tool_use") or {}).values()):
        return None
    for key in ("input_tokens", "prompt_tokens", "prompt_eval_count"):
        if isinstance(fields.get(key), int):
            return int(fields[key] + sum(fields.get(counter) or 0 for counter in _CACHE_COUNTERS))
    return None


def _is_hosted_call(kind: str) -> bool:
    return kind in ("web_search_call", "file_search_call", "code_interpreter_call", "mcp_call")
