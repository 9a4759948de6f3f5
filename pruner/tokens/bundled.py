"""Exact counts with the bundled vocabularies.

tiktoken takes longer to load than a whole pack takes to make. So the first megabyte or so is counted here,
straight from the vocabulary file, and tiktoken takes over when there is enough text to pay for it.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from pruner.memo import Memo
from pruner.tokens.vocabulary import NO_RANK, Vocabulary

if TYPE_CHECKING:
    import tiktoken

_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", "(?i:'s|'t|'re|'ve|'m|'ll|'d|)"

_SPLIT_PATTERNS = {
    "o200k_base": rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}|"
    r"[\p{N}]{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    "cl100k_base": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+[\p{L}]++|[\p{N}]{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|"
    r"\s++$|\s*[\r\n]|\s+(?!\S)|\s",
}
# `re` has no Unicode classes, so each character outside ASCII is split as a stand-in of its category.
_STAND_INS = {"Lu": "A", "Lt": "A", "Ll": "a", "L": "\x80", "M": "\x81", "N": "0", "Z": "\t", "P": "#", "S": "#"}
_CLASSES = {"L": "A-Za-z\x80", "Lu": "A-Z", "Ll": "a-z", "Lo": "\x80", "M": "\x81", "N": "0-9"}
# Lines that no piece reaches out of, so that their counts add up: a piece takes in blank lines and a leading slash.
_LINES = re.compile(r"(?s)(?!\Z)[^\n]*+.*?(?:\n(?!/)(?=[ \t\f\v]*+[!-~])|\Z)")
_BULK_CHARS = 1_000_000
_LONG_PIECE = 400  # merging here is quadratic in a piece's length
_CHUNK_CHARS = 50_000  # tiktoken overflows its stack on much longer runs
_LAST_WORD_END = re.compile(r"(?s).*[A-Za-z0-9](?= )|.*\S\n(?=[A-Za-z])")


class BundledTokenizer:
    def __init__(self, name: str) -> None:
        self.name = name
        self._pattern = _SPLIT_PATTERNS[name]
        self._lines, self._pieces = Memo(self._count_line), Memo(self._count_piece)
        self._chars_seen = 0

    def count(self, text: str) -> int:
        self._chars_seen += len(text)
        if self._chars_seen < _BULK_CHARS:
            return sum(map(self._lines.__getitem__, _LINES.findall(text)))
        return self._count_in_bulk(text)

    def _count_line(self, line: str) -> int:
        if line.isascii():
            return sum(map(self._pieces.__getitem__, self._splitter.findall(line)))
        shape = "".join(map(_stand_ins.__getitem__, line))
        if len(shape) < len(line):
            return self._count_in_bulk(line)
        cuts = accumulate(map(len, self._splitter.findall(shape)), initial=0)
        return sum(self._pieces[line[start:end]] for start, end in pairwise(cuts))

    def _count_in_bulk(self, text: str) -> int:
        return sum(len(self._encoding.encode_ordinary(chunk)) + margin for chunk, margin in _chunks(text))

    def _count_piece(self, piece: str) -> int:
        if len(piece) > _LONG_PIECE:
            return self._count_in_bulk(piece)
        data, ranks = piece.encode(), self._ranks
        if ranks[data] != NO_RANK:
            return 1
        parts = [data[at : at + 1] for at in range(len(data))]
        pairs = [ranks[data[at : at + 2]] for at in range(len(data) - 1)]
        while pairs and (best := min(pairs)) != NO_RANK:
            at = pairs.index(best)
            parts[at] += parts.pop(at + 1)
            del pairs[at]
            if at < len(pairs):
                pairs[at] = ranks[parts[at] + parts[at + 1]]
            if at:
                pairs[at - 1] = ranks[parts[at - 1] + parts[at]]
        return len(parts)

    @cached_property
    def _ranks(self) -> Vocabulary:
        return Vocabulary(self.name)

    @cached_property
    def _splitter(self) -> re.Pattern[str]:
        return re.compile(re.sub(r"\\p\{(\w+)\}", lambda match: _CLASSES.get(match[1], ""), self._pattern), re.ASCII)

    @cached_property
    def _encoding(self) -> "tiktoken.Encoding":
        import tiktoken

        ranks = self._ranks.whole()
        return tiktoken.Encoding(self.name, pat_str=self._pattern, mergeable_ranks=ranks, special_tokens={})


@Memo
def _stand_ins(char: str) -> str:
    """Empty where regex engines may disagree: on controls, and characters that are newer than Python's tables."""
    if char.isascii():
        return char
    if char == "ſ":  # it matches `s` when case is ignored
        return "s"
    category = unicodedata.category(char)
    return "#" if category in ("Cf", "Co") else _STAND_INS.get(category) or _STAND_INS.get(category[0], "")


def _chunks(text: str) -> Iterator[tuple[str, int]]:
    """Cut where the tokenizer would. A cut inside an unbroken run is charged a margin, so the sum is never low."""
    start = 0
    while len(text) - start > _CHUNK_CHARS:
        natural = _LAST_WORD_END.match(text, start, start + _CHUNK_CHARS)
        end = natural.end() if natural else start + _CHUNK_CHARS
        yield text[start:end], 0 if natural else 4
        start = end
    yield text[start:], 0
