"""What the proxy remembers across restarts: what it sent for each request, and a ledger for `ctxprune stats`."""

import contextlib
import json
import logging
import secrets
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from pruner.errors import PrunerError
from pruner.proxy.chat import encode
from pruner.proxy.prefix import Checkpoint
from pruner.storage import data_dir

log = logging.getLogger(__name__)

_KEEP_SECONDS = 30 * 24 * 3600
_KEYS_AT_ONCE = 64
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -512;
CREATE TABLE IF NOT EXISTS turns (key BLOB PRIMARY KEY, time REAL, checkpoint INTEGER, turn BLOB);
CREATE TABLE IF NOT EXISTS checkpoints (id INTEGER PRIMARY KEY, time REAL, covers INTEGER, messages BLOB);
CREATE TABLE IF NOT EXISTS ratios (model TEXT PRIMARY KEY, ratio REAL);
CREATE TABLE IF NOT EXISTS ledger (id INTEGER PRIMARY KEY, entry BLOB);
"""


class Turn(msgspec.Struct, frozen=True):
    """One request, as the next one of its conversation needs to know it. Sizes are our own counts."""

    time: float
    conversation: str
    model: str
    tokenizer: str
    fixed: int  # system prompt and tools
    original: int  # the client's messages
    sent: int  # the messages that went upstream
    checkpoint: int | None = None
    calls: int | None = None  # since the last compaction
    reported: int | None = None  # the upstream's count of the whole request
    window: int | None = None  # learned from an overflow
    is_partial: bool = False  # saved under the key of all but its last message


class Usage(msgspec.Struct, frozen=True):
    """An upstream's own figures. `tokens` includes the other two."""

    tokens: int
    cache_read: int
    cache_write: int


class Answered(msgspec.Struct, frozen=True, tag=True):
    """A request that the upstream accepted. The `repeated` tokens began the conversation's last request too."""

    time: float
    conversation: str
    idle: float | None  # seconds since that last request
    original: int
    original_repeated: int
    sent: int
    sent_repeated: int
    usage: Usage | None = None


class Compacted(msgspec.Struct, frozen=True, tag=True):
    time: float
    conversation: str
    model: str
    trigger: str
    strategy: str
    before: int
    after: int
    removed: dict[str, int]


def default_path() -> Path:
    """The name holds the version: a release with other tables takes another file."""
    return data_dir() / "proxy-v1.sqlite3"


class Store:
    """For use on one thread. If the file fails, the proxy goes on from memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.touch(mode=0o600)
            self._database = _connect(path)
        except (sqlite3.Error, OSError) as error:
            self._go_on_in_memory(error)
        expired = time.time() - _KEEP_SECONDS
        self._run("DELETE FROM turns WHERE time < ?", expired)
        in_use = "SELECT checkpoint FROM turns WHERE checkpoint NOT NULL"
        self._run(f"DELETE FROM checkpoints WHERE time < ? AND id NOT IN ({in_use})", expired)

    def close(self) -> None:
        self._database.close()

    def first_known(self, keys: list[bytes]) -> tuple[bytes, Turn] | None:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            batch = keys[start : start + _KEYS_AT_ONCE]
            known = dict(self._run(f"SELECT key, turn FROM turns WHERE key IN ({','.join('?' * len(batch))})", *batch))
            for key in filter(known.__contains__, batch):
                return key, msgspec.json.decode(known[key], type=Turn)
        return None

    def save_turn(self, key: bytes, turn: Turn) -> None:
        self._run("REPLACE INTO turns VALUES (?, ?, ?, ?)", key, turn.time, turn.checkpoint, msgspec.json.encode(turn))

    def checkpoint(self, id_: int | None) -> Checkpoint | None:
        rows = self._run("SELECT covers, messages FROM checkpoints WHERE id = ?", id_)
        return Checkpoint(rows[0][0], json.loads(rows[0][1])) if rows else None

    def save_checkpoint(self, checkpoint: Checkpoint) -> int:
        id_ = secrets.randbits(62) + 1  # serial ids would start again after a failure, and name another's checkpoint
        row = (id_, time.time(), checkpoint.covers, encode(checkpoint.messages))
        self._run("INSERT INTO checkpoints VALUES (?, ?, ?, ?)", *row)
        return id_

    def ratio(self, model: str) -> float | None:
        """The model's tokens for each one that we count."""
        rows = self._run("SELECT ratio FROM ratios WHERE model = ?", model)
        return rows[0][0] if rows else None

    def save_ratio(self, model: str, ratio: float) -> None:
        self._run("REPLACE INTO ratios VALUES (?, ?)", model, ratio)

    def enter(self, entry: Answered | Compacted, replacing: int | None = None) -> int:
        self._run("REPLACE INTO ledger VALUES (?, ?)", replacing, msgspec.json.encode(entry))
        return int(self._run("SELECT last_insert_rowid()")[0][0])

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            self._database.close()
            self._go_on_in_memory(error)
            return self._database.execute(statement, values).fetchall()

    def _go_on_in_memory(self, error: Exception) -> None:
        log.warning("%s: %s. Compactions will not outlast this run; if it is damaged, delete it.", self._path, error)
        self._database = _connect(":memory:")


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None)
    try:
        database.executescript(_SCHEMA)
    except sqlite3.Error:
        database.close()
        raise
    return database


def read_ledger(path: Path) -> Iterator[Answered | Compacted]:
    if not path.exists():
        return
    decoder = msgspec.json.Decoder(Answered | Compacted)
    try:
        with contextlib.closing(_connect(path)) as database:
            yield from (decoder.decode(entry) for (entry,) in database.execute("SELECT entry FROM ledger ORDER BY id"))
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise PrunerError(f"{path}: {error}") from error
