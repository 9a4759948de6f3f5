"""The terms of each of a file's symbols.

They are kept as one run of text and searched when a task names them: only a few files' are ever wanted, so it does not
pay to invert them all.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

import stringzilla
from msgspec import Struct


class Bags(Struct, frozen=True, array_like=True, gc=False):
    text: bytes  # each term has a space on both sides
    ends: list[int]

    def holders(self, term: str) -> dict[int, int]:
        """How often each symbol has the term."""
        text, ends, needle = self.text, self.ends, f" {term} ".encode()
        found, at = {}, stringzilla.find(text, needle)
        while at >= 0:
            end = ends[number := bisect_right(ends, at)]
            found[number] = text.count(needle, at, end)
            at = stringzilla.find(text, needle, end)
        return found


def bags_of(term_lists: Iterable[Sequence[str]]) -> Bags:
    parts = [f" {'  '.join(terms)} ".encode() for terms in term_lists]
    return Bags(b"".join(parts), list(accumulate(map(len, parts))))
