"""Which documents hold each term, in a form that is quick to write, extend and look up.

Terms are hashed into buckets, since a row for each term would make writing the slowest part of a first run. A bucket is
a run of encoded (term, entries) pairs, so adding to it is joining bytes.
"""

import zlib
from array import array
from collections.abc import Mapping

import msgspec

COUNT_BITS = 8  # an entry is a document's number above a count
MAX_COUNT = (1 << COUNT_BITS) - 1
_BUCKETS = 4096
_ARRAY_HEADER = b"\xdd"  # msgpack's, followed by a four-byte length

Pair = tuple[str, bytes]
Bucket = tuple[int, int, bytes]  # its number, how many pairs it has, and the pairs

_decode = msgspec.msgpack.Decoder(list[Pair]).decode


def bucket_of(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace")) % _BUCKETS


def buckets_of(postings: Mapping[str, "array[int]"]) -> list[Bucket]:
    grouped: list[list[bytes]] = [[] for _ in range(_BUCKETS)]
    pairs = map(msgspec.msgpack.Encoder().encode, zip(postings, map(array.tobytes, postings.values()), strict=True))
    for number, pair in zip(map(bucket_of, postings), pairs, strict=True):
        grouped[number].append(pair)
    return [(number, len(pairs), b"".join(pairs)) for number, pairs in enumerate(grouped) if pairs]


def pairs_in(count: int, data: bytes) -> list[Pair]:
    return _decode(_ARRAY_HEADER + count.to_bytes(4, "big") + data)
