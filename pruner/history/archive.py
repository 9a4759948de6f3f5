"""The originals of whatever was cut, in private files named by their content."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from pruner.errors import PrunerError
from pruner.history.markers import ID
from pruner.storage import data_dir, write_atomic

_TARGET = re.compile(rf"({ID})(?::(\d{{1,9}})-(\d{{1,9}}))?", re.ASCII)


def is_id(text: str) -> bool:
    """Whether `text` is an id, alone or with a range of lines such as `:120-180`."""
    return _TARGET.fullmatch(text) is not None


def id_of(text: str) -> str:
    return f"h{int.from_bytes(hashlib.sha256(_encode(text)).digest()[:8]) % 10**12:012d}"


def store(text: str) -> str:
    return store_all([text])[0]


def store_all(texts: Iterable[str]) -> list[str]:
    folder = _folder()
    ids = []
    for text in texts:
        ids.append(id_of(text))
        path, data = folder / ids[-1], _encode(text)
        if not path.exists() or path.stat().st_size != len(data):
            write_atomic(path, data)
    return ids


def load(target: str) -> str:
    """The text with this id, or some lines of it."""
    match = _TARGET.fullmatch(target)
    if not match:
        raise PrunerError(f"{target!r} is not an archive id, which looks like h482913305716")
    try:
        text = (_folder() / match[1]).read_bytes().decode(errors="surrogatepass")
    except FileNotFoundError:
        raise PrunerError(f"{match[1]} is not in this user's archive") from None
    except UnicodeError:
        text = None
    if text is None or id_of(text) != match[1]:
        raise PrunerError(f"{match[1]} is damaged in the archive")
    if not match[2]:
        return text
    lines, start, end = text.split("\n"), int(match[2]), int(match[3])
    if not 1 <= start <= min(end, len(lines)):
        raise PrunerError(f"{target}: no such lines, as it has {len(lines)}")
    return "\n".join(lines[start - 1 : end])


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _folder() -> Path:
    folder = data_dir() / "archive" / "v1"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
