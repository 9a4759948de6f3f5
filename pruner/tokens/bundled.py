"""Exact counts with the bundled vocabularies.

tiktoken takes longer to load than a whole pack takes to make. So the first megabyte or so is counted here,
straight from the vocabulary file, and tiktoken takes over when there is enough text to pay for it.
"""

import hashlib
import re
import unicodedata
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pruner.errors import PrunerError

if TYPE_CHECKING:
    import tiktoken

_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"

# Each vocabulary's hash and split pattern are part of its definition.
VOCABULARIES = {
    "o200k_base": (
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}|"
        r"[\p{N}]{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    ),
    "cl100k_base": (
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+[\p{L}]++|[\p{N}]{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|"
        r"\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    ),
}
_ASCII_CLASSES = {"L": "A-Za-z", "Lu": "A-Z", "Ll": "a-z", "N": "0-9"}
_BULK_CHARS = 1_000_000
_LONG_PIECE = 400  # merging here is quadratic in a piece's length
_CHUNK_CHARS = 50_000  # tiktoken overflows its stack on much longer runs
_LAST_WORD_END = re.compile(r"(?s).*[A-Za-z0-9](?= )|.*\S\n(?=[A-Za-z])")
_NO_RANK = 1 << 30


class _PieceCounts(dict[str, int]):
    def __init__(self, count: Callable[[str], int]) -> None:
        self._count = count

    def __missing__(self, piece: str) -> int:
        self[piece] = tokens = self._count(piece)
        return tokens


class BundledTokenizer:
    def __init__(self, name: str) -> None:
        self.name = name
        self._hash, self._pattern = VOCABULARIES[name]
        self._pieces = _PieceCounts(self._count_piece)
        self._chars_seen = 0

    def count(self, text: str) -> int:
        self._chars_seen += len(text)
        if self._chars_seen < _BULK_CHARS:
            if text.isascii():
                return sum(map(self._pieces.__getitem__, self._split_ascii(text)))
            # Regex engines may disagree on characters that are newer than Python's tables.
            if not any(unicodedata.category(char) in ("Cn", "Cs", "Cc") for char in set(text) - set("\t\n\r")):
                return sum(map(self._pieces.__getitem__, self._split(text)))
        return self._count_in_bulk(text)

    def _count_in_bulk(self, text: str) -> int:
        return sum(len(self._encoding.encode_ordinary(chunk)) + margin for chunk, margin in _chunks(text))

    def _count_piece(self, piece: str) -> int:
        if len(piece) > _LONG_PIECE:
            return self._count_in_bulk(piece)
        data, ranks = piece.encode(), self._ranks
        if b2a_base64(data, newline=False) in ranks:
            return 1

        def rank(at: int) -> int:
            return ranks.get(b2a_base64(data[cuts[at] : cuts[at + 2]], newline=False), _NO_RANK)

        cuts = list(range(len(data) + 1))
        pairs = [rank(at) for at in range(len(data) - 1)]
        while pairs and (best := min(pairs)) != _NO_RANK:
            at = pairs.index(best)
            del cuts[at + 1], pairs[at]
            if at < len(pairs):
                pairs[at] = rank(at)
            if at:
                pairs[at - 1] = rank(at - 1)
        return len(cuts) - 1

    @cached_property
    def _ranks(self) -> dict[bytes, int]:
        """Keyed by base64, as in the file, whose lines are in order of rank."""
        path = Path(__file__).with_name("vocabularies") / f"{self.name}.tiktoken"
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != self._hash:
            raise PrunerError(f"{path} is damaged: install ctxprune again")
        tokens = data.split()[::2]
        return dict(zip(tokens, range(len(tokens)), strict=True))

    @cached_property
    def _split_ascii(self) -> Callable[[str], list[str]]:
        pattern = re.sub(r"\\p\{(\w+)\}", lambda match: _ASCII_CLASSES.get(match[1], ""), self._pattern)
        return re.compile(pattern, re.ASCII).findall

    @cached_property
    def _split(self) -> Callable[[str], list[str]]:
        import regex

        return regex.compile(self._pattern).findall

    @cached_property
    def _encoding(self) -> "tiktoken.Encoding":
        import tiktoken

        ranks = {a2b_base64(token): rank for token, rank in self._ranks.items()}
        return tiktoken.Encoding(self.name, pat_str=self._pattern, mergeable_ranks=ranks, special_tokens={})


def _chunks(text: str) -> Iterator[tuple[str, int]]:
    """Cut where the tokenizer would. A cut inside an unbroken run is charged a margin, so the sum is never low."""
    start = 0
    while len(text) - start > _CHUNK_CHARS:
        natural = _LAST_WORD_END.match(text, start, start + _CHUNK_CHARS)
        end = natural.end() if natural else start + _CHUNK_CHARS
        yield text[start:end], 0 if natural else 4
        start = end
    yield text[start:], 0
