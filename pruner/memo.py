"""A function's results, kept as a table."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_ENTRIES = 300_000


class Memo(dict[K, V]):
    """For hot loops: `map(memo.__getitem__, keys)` is about twice as quick as through `functools.lru_cache`."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) > _MOST_ENTRIES:
            self.clear()
        self[key] = value = self._compute(key)
        return value
