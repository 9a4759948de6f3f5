"""What one conversation has not seen of the files that were trimmed for it."""

from __future__ import annotations

import json
import os
import re
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from pruner.agents.hook import Event

END = 10**9  # past the last line of any file
KEPT_DAYS = 30


def sessions_folder() -> str:
    # Not storage.data_dir(): importing platformdirs takes longer than the rest of a pass-through read.
    chosen = os.environ.get("XDG_STATE_HOME", "")
    base = chosen if os.path.isabs(chosen) else os.path.join(os.path.expanduser("~"), ".local", "state")
    return os.path.join(base, "ctxprune", "sessions")


def tag(path: str) -> str:
    """A short name for a file. It is in each view's notice, so the transcript tells what was trimmed."""
    return f"view-{crc32(os.fsencode(os.path.normcase(path))):08x}"


class Session:
    """Each trimmed file has a record of its own, so hooks that run side by side never share one.

    A record holds `unseen`, the spans of lines not yet shown; `stamp`, the version of the file that
    they are true of; `call`, the tool call that was trimmed; and `fresh`: whether the view is still
    in the model's context, which makes the next read a request for the whole file.
    """

    def __init__(self, event: Event) -> None:
        self.event = event
        # A subagent has its own context: it has not seen what its parent has.
        name = "-".join(filter(None, (event["session_id"], event.get("agent_id"))))
        self.folder = os.path.join(sessions_folder(), re.sub(r"[^\w-]", "_", name))

    def resolve(self, name: str) -> str:
        return os.path.realpath(os.path.join(self.event.get("cwd") or "", os.path.expanduser(name)))

    def record(self, path: str) -> Event | None:
        return self._load(f"{tag(path)}.json")

    def trimmed(self, path: str, unseen: Iterable[Sequence[int]], *, fresh: bool = True) -> None:
        record = {"unseen": list(unseen), "stamp": _stamp(path), "call": self.event.get("tool_use_id"), "fresh": fresh}
        self._save(f"{tag(path)}.json", record)

    def saw(self, path: str, first: int = 1, last: int = END) -> None:
        """Note that these lines reached the model as they are."""
        record = self.record(path)
        # Installed twice, the hook meets its own view as if it were the file.
        if not record or not self.unseen(path) or (record["call"] and record["call"] == self.event.get("tool_use_id")):
            return
        pieces = [((start, min(end, first - 1)), (max(start, last + 1), end)) for start, end in self.unseen(path)]
        unseen = [(start, end) for pair in pieces for start, end in pair if start <= end]
        self._save(f"{tag(path)}.json", record | {"unseen": unseen, "stamp": _stamp(path)})

    def unseen(self, path: str) -> list[Sequence[int]]:
        record = self.record(path)
        if not record or not record["unseen"] or not os.path.isfile(path):
            return []
        if record["stamp"] == _stamp(path):
            return list(record["unseen"])
        return all_lines(path)  # lines may have moved since

    def compacted(self) -> None:
        """The views have left the context: the next read of each file is a first read again."""
        for name in os.listdir(self.folder) if os.path.isdir(self.folder) else ():
            if re.fullmatch(r"view-\w+\.json", name) and (record := self._load(name)):
                self._save(name, record | {"fresh": False})

    def file(self, name: str) -> str:
        """Where to keep `name`. A session's first file makes its folder and clears out old ones."""
        if not os.path.isdir(self.folder):
            os.makedirs(sessions_folder(), mode=0o700, exist_ok=True)
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            _expire(before=os.stat(self.folder).st_mtime - KEPT_DAYS * 86400)
        return os.path.join(self.folder, name)

    def write(self, name: str, data: bytes) -> str:
        # Not storage.write_atomic(), whose pathlib would double the time of a ranged read.
        path = self.file(name)
        with open(draft := f"{path}.{os.getpid()}", "wb") as file:
            file.write(data)
        os.replace(draft, path)
        return path

    def _load(self, name: str) -> Event | None:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return dict(json.load(file))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None

    def _save(self, name: str, record: Event) -> None:
        self.write(name, json.dumps(record | {"version": 1}).encode())


def all_lines(path: str) -> list[Sequence[int]]:
    with open(path, "rb") as file:
        return [(1, count)] if (count := sum(1 for _ in file)) else []


def _stamp(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]


def _expire(before: float) -> None:
    for entry in os.scandir(sessions_folder()):
        if entry.stat().st_mtime < before:
            import shutil

            shutil.rmtree(entry.path, ignore_errors=True)
