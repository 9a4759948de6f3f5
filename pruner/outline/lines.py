"""A file's bytes, addressed by line. Rows are counted from 0."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate

_COMMENT_START = re.compile(rb"[ \t\n]/\*")


class Lines:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.lines = data.split(b"\n")
        self.starts = list(accumulate([len(line) + 1 for line in self.lines], initial=0))
        self.row: Callable[[int], int] = partial(bisect_right, self.starts[1:-1])  # of an offset

    def last_row(self, end: int) -> int:
        """The row of the last visible character before `end`: some nodes take in the space after them."""
        row = self.row(end - 1)
        if self.data[end - 1 : end] > b" ":
            return row
        while row > 0 and self.starts[row] + self.indent(row) >= min(end, self.starts[row + 1] - 1):
            row -= 1
        return row

    def indent(self, row: int) -> int:
        head = self.lines[row][:256]
        return len(head) - len(head.lstrip())

    def is_blank(self, row: int) -> bool:
        line = self.lines[row]
        return not line or line.isspace()

    def opens_line(self, offset: int) -> bool:
        row = self.row(offset)
        return offset <= self.starts[row] + self.indent(row)

    def closes_line(self, end: int) -> bool:
        stop = self.starts[self.last_row(end) + 1]
        return stop - end < 256 and not self.data[end:stop].strip()

    def reopens_comment(self, start: int, end: int) -> bool:
        """A block comment that holds the start of another has lost its end, and taken in the code between."""
        return self.data.startswith(b"/*", start) and _COMMENT_START.search(self.data, start + 2, end) is not None

    def join(self, *parts: range) -> bytes:
        return b"".join(line + b"\n" for rows in parts for line in self.lines[rows.start : rows.stop])

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")
