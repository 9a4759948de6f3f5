"""The cache's database: one for each selection of files, holding data and never code."""

import contextlib
import os
import sqlite3
import zlib
from array import array
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from pruner.index.postings import COUNT_BITS, Bucket, bucket_of, buckets_of, pairs_in

T = TypeVar("T")

MAX_CACHE_BYTES = 1_000_000_000
_WAIT_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS blobs (key INTEGER PRIMARY KEY, checksum INTEGER, data BLOB)",
    "CREATE TABLE IF NOT EXISTS postings (bucket INTEGER PRIMARY KEY, count INTEGER, pairs BLOB)",
)


class DamagedError(Exception):
    """The database holds something that we did not write."""


class Store:
    """One transaction, from opening to `commit`: other runs wait their turn, and a killed run leaves no trace."""

    def __init__(self, path: Path | None) -> None:
        self._database = sqlite3.connect(path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            self._database.execute("PRAGMA cache_size = -64000")
            self._database.execute("PRAGMA page_size = 16384")
            self._database.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA:
                self._database.execute(statement)
        except sqlite3.Error:
            self.close()
            raise

    def commit(self) -> bool:
        """Say whether anything was written."""
        self._database.execute("COMMIT")
        return self._database.total_changes > 0

    def close(self) -> None:
        self._database.close()

    def get(self, key: int, kind: type[T]) -> T | None:
        row = self._database.execute("SELECT checksum, data FROM blobs WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        with contextlib.suppress(msgspec.DecodeError, TypeError):
            if zlib.crc32(row[1], key) == row[0]:
                return msgspec.msgpack.decode(row[1], type=kind)
        raise DamagedError

    def put(self, blobs: Mapping[int, bytes]) -> None:
        rows = ((key, zlib.crc32(data, key), data) for key, data in blobs.items())
        self._database.executemany("REPLACE INTO blobs VALUES (?, ?, ?)", rows)

    def delete(self, keys: Iterable[int]) -> None:
        self._database.executemany("DELETE FROM blobs WHERE key = ?", ((key,) for key in keys))

    def postings(self, term: str) -> "array[int]":
        row = self._database.execute(
            "SELECT count, pairs FROM postings WHERE bucket = ?", (bucket_of(term),)
        ).fetchone()
        return _entries(row[0], row[1], term).get(term, array("I")) if row else array("I")

    def add_postings(self, buckets: Iterable[Bucket]) -> None:
        self._database.executemany(
            "INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT DO UPDATE "
            "SET count = count + excluded.count, pairs = CAST(pairs || excluded.pairs AS BLOB)",
            buckets,
        )

    def keep_postings(self, numbers: Collection[int]) -> None:
        """Drop the entries of files that have since changed or gone."""
        kept = (
            (term, array("I", [entry for entry in entries if entry >> COUNT_BITS in numbers]))
            for row in self._database.execute("SELECT count, pairs FROM postings")
            for term, entries in _entries(*row).items()
        )
        buckets = buckets_of({term: entries for term, entries in kept if entries})
        self._database.execute("DELETE FROM postings")
        self.add_postings(buckets)

    def clear(self) -> None:
        self._database.execute("DELETE FROM postings")
        self._database.execute("DELETE FROM blobs")


def _entries(count: int, pairs: bytes, only: str | None = None) -> dict[str, "array[int]"]:
    found: dict[str, array[int]] = {}
    try:
        for term, data in pairs_in(count, pairs):
            if only is None or term == only:
                found.setdefault(term, array("I")).frombytes(data)
    except (msgspec.DecodeError, AttributeError, TypeError, ValueError, OverflowError) as error:
        raise DamagedError from error
    return found


def databases(folder: Path) -> list[tuple[Path, os.stat_result]]:
    """The most recently used first."""
    found = []
    for path in folder.glob("*.index"):
        with contextlib.suppress(OSError):
            found.append((path, path.stat()))
    return sorted(found, key=lambda pair: -pair[1].st_mtime_ns)


def remove(database: Path) -> None:
    for path in (database, database.with_suffix(".index-journal")):
        with contextlib.suppress(OSError):
            path.unlink()


def evict(folder: Path) -> None:
    """Hold the cache to its limit, always sparing the database used last."""
    total = 0
    for age, (path, status) in enumerate(databases(folder)):
        total += status.st_size
        if age and total > MAX_CACHE_BYTES:
            remove(path)
