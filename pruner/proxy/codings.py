"""Content encodings, undone piece by piece and never past a limit."""

import sys
import zlib
from collections.abc import Callable
from typing import Any

import brotli  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    **dict.fromkeys(("gzip", "x-gzip", "deflate"), lambda: zlib.decompressobj(zlib.MAX_WBITS | 32)),
    "zstd": zstd.ZstdDecompressor,
    "br": brotli.Decompressor,
}


class UndecodableError(Exception):
    pass


class TooLargeError(UndecodableError):
    pass


class Decoder:
    def __init__(self, encoding: str, limit: int) -> None:
        """`limit` is the most bytes that one piece may give."""
        self._encoding, self._limit = encoding.strip().lower(), limit
        self._frame: Any = None

    def decode(self, piece: bytes) -> bytes:
        if self._encoding in ("", "identity"):
            return piece
        if self._encoding not in _DECOMPRESSORS:
            raise UndecodableError
        plain = bytearray()
        while piece:
            try:
                part, piece = self._step(piece, self._limit + 1 - len(plain))
            except (zlib.error, zstd.ZstdError, brotli.error) as error:
                raise UndecodableError from error
            plain += part
            if len(plain) > self._limit:
                raise TooLargeError
        return bytes(plain)

    def _step(self, piece: bytes, most: int) -> tuple[bytes, bytes]:
        """The plain bytes, and what follows the end of a frame: gzip and zstd allow several in a row."""
        frame = self._frame = self._frame or _DECOMPRESSORS[self._encoding]()
        if self._encoding == "br":
            return frame.process(piece, output_buffer_limit=most), b""
        plain = frame.decompress(piece, most)
        if frame.eof:
            self._frame = None
        return plain, frame.unused_data
