"""Counting a request, and turning our count into the model's."""

import functools
import json
from dataclasses import dataclass

from pruner import history
from pruner.errors import PrunerError
from pruner.proxy.apis import Api, Json
from pruner.proxy.chat import Chat, encode
from pruner.proxy.store import Turn
from pruner.tokens import Tokenizer
from pruner.tokens.models import Estimate

_FIXED_FIELDS = ("system", "instructions", "tools", "functions")
_LEAST_SAMPLE = 1000  # in a shorter request, the chat template outweighs the text


@dataclass(frozen=True)
class Gauge:
    tokenizer: Tokenizer
    ratio: float  # the model's tokens for each of ours

    @classmethod
    def of(cls, tokenizer: Tokenizer, learned: float | None) -> "Gauge":
        base, margin = (tokenizer.base, tokenizer.margin) if isinstance(tokenizer, Estimate) else (tokenizer, 1.0)
        return cls(base, learned or margin)

    def fixed(self, chat: Chat) -> int:
        fields = {name: chat.body[name] for name in _FIXED_FIELDS if name in chat.body}
        return _fixed_size(encode(fields), chat.api, self.tokenizer)  # type: ignore[arg-type]  # it is hashable

    def messages(self, chat: Chat, messages: list[Json]) -> int:
        return _size({chat.api.field: messages}, chat.api, self.tokenizer) if messages else 0

    def estimate(self, counted: int, last: Turn | None) -> int:
        """What the upstream reported for the last request stands; only the difference is estimated."""
        if last and last.reported:
            return max(counted, last.reported + round((counted - last.fixed - last.sent) * self.ratio))
        return round(counted * self.ratio)


def is_credible(reported: int, counted: int) -> bool:
    """Some servers report only what missed their cache, or a sum over several calls."""
    return counted // 2 <= reported <= 4 * counted + _LEAST_SAMPLE


def ratio_of(reported: int, counted: int) -> float | None:
    """Never below one: a report that is too low must not let a request pass the window."""
    return max(1.0, reported / counted) if counted >= _LEAST_SAMPLE else None


@functools.lru_cache(maxsize=16)
def _fixed_size(fields: bytes, api: Api, tokenizer: Tokenizer) -> int:
    return _size(json.loads(fields) | {api.field: []}, api, tokenizer)


def _size(body: Json, api: Api, tokenizer: Tokenizer) -> int:
    try:
        return history.size(body, format=api.format, tokenizer=tokenizer)
    except PrunerError:  # a shape that we cannot read may still be one that the upstream takes
        return tokenizer.count(encode(body).decode())
