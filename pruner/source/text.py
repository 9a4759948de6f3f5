"""Bytes to text."""

import contextlib
import os
import stat
from io import FileIO

from pruner.errors import PrunerError

MAX_FILE_BYTES = 16_000_000
# Leaving out the rare encodings keeps short files from being mistaken for them.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)


class UnreadableError(PrunerError):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.reason = reason


def decode(data: bytes, name: str = "input") -> str:
    """Text in any common encoding, with every kind of line end made `\\n`."""
    text = _characters(data, name)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _characters(data: bytes, name: str) -> str:
    # Valid UTF-8 is never put to a guess: the detector calls it binary if it holds a few escape codes.
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode().removeprefix("\ufeff")
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise UnreadableError(name, "binary")
    return data.decode(encoding, errors="replace")


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> bytes:
    """A regular file's content. Pipes and devices are refused, since reading one may never end."""
    name = os.fspath(path)
    try:
        status = os.stat(name)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(name, "not a regular file")
        if status.st_size > limit:
            raise UnreadableError(name, f"larger than {limit // 1_000_000} MB")
        with FileIO(name) as file:
            return file.readall()
    except OSError as error:
        raise UnreadableError(name, (error.strerror or "unreadable").lower()) from error


def read_text(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), os.fspath(path))


def split_lines(text: str) -> list[str]:
    """Lines as editors and parsers count them: a form feed or U+2028 ends none."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines
