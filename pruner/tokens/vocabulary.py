"""A bundled vocabulary, searched where it lies: building a table of it would take a quarter of a pack's time."""

import mmap
import os
from binascii import a2b_base64, b2a_base64
from bisect import bisect_left

import stringzilla

from pruner.errors import PrunerError

NO_RANK = 1 << 30
FOLDER = os.path.join(os.path.dirname(__file__), "vocabularies")
_SIZES = {"o200k_base": 3_613_923, "cl100k_base": 1_681_127}
_BLOCK = 4096
_LONGEST_LINE = 200
_RANK_DIGITS = 6


class Vocabulary(dict[bytes, int]):
    """Each token's rank. The file has tiktoken's lines, `base64 rank`, in sorted order after an empty one."""

    def __init__(self, name: str) -> None:
        path = os.path.join(FOLDER, f"{name}.tiktoken")
        if os.path.getsize(path) != _SIZES[name]:
            raise PrunerError(f"{path} is damaged: install ctxprune again")
        with open(path, "rb") as file:
            self._data = data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._find = stringzilla.Str(memoryview(data)).find
        starts = [data.find(b"\n", at) for at in range(0, len(data) - _BLOCK, _BLOCK)]
        self._first_lines = [data[start : start + _LONGEST_LINE] for start in starts]
        self._edges = [0, *starts, len(data)]

    def __missing__(self, token: bytes) -> int:
        start = b"\n%b " % b2a_base64(token, newline=False)
        block = bisect_left(self._first_lines, start)
        at = self._find(start, self._edges[block], self._edges[block + 1] + _LONGEST_LINE)
        end = at + len(start)
        self[token] = rank = int(self._data[end : end + _RANK_DIGITS].partition(b"\n")[0]) if at >= 0 else NO_RANK
        return rank

    def whole(self) -> dict[bytes, int]:
        fields = self._data[:].split()
        return dict(zip(map(a2b_base64, fields[::2]), map(int, fields[1::2]), strict=True))
