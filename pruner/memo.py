"""A function's results, kept as a table."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_KEY_BYTES = 12_000_000


class Memo(dict[K, V]):
    """For hot loops: `map(memo.__getitem__, keys)` is quicker than `functools.lru_cache`."""

    __slots__ = ("_compute", "_key_bytes")

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute, self._key_bytes = compute, 0

    def __missing__(self, key: K) -> V:
        self._key_bytes += key.__sizeof__()
        if self._key_bytes > _MOST_KEY_BYTES:
            self.clear()
            self._key_bytes = 0
        self[key] = value = self._compute(key)
        return value
