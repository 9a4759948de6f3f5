"""Reads a response as it passes, for its usage and for an overflow error. It changes nothing."""

import json

from pruner.history.policy import input_tokens
from pruner.proxy.apis import Json, Overflow, overflow_in
from pruner.proxy.codings import Decoder, UndecodableError
from pruner.proxy.store import Usage

_MOST_BYTES = 16_000_000
_OF_INTEREST = (b'"usage"', b'"error"', b'"prompt_eval_count"')
_PREAMBLE = ("response.created", "response.queued", "response.in_progress")


class Watcher:
    def __init__(self, encoding: str, *, is_stream: bool, is_error: bool) -> None:
        self.usage: Usage | None = None
        self.overflow: Overflow | None = None
        self.has_content = False  # more than the events that open a stream has come
        self._is_stream, self._is_error = is_stream and not is_error, is_error
        self._decoder: Decoder | None = Decoder(encoding, _MOST_BYTES)
        self._pending = bytearray()
        self._figures: Json = {}

    def feed(self, piece: bytes, *, is_last: bool) -> None:
        if self._decoder is None:
            return
        try:
            plain = self._decoder.decode(piece)
        except UndecodableError:
            self._give_up()
            return
        self._pending += plain
        if is_last or (self._is_stream and b"\n" in plain):
            parts = self._pending.split(b"\n") if self._is_stream else [self._pending]
            self._pending = bytearray() if is_last else parts.pop()
            for part in parts:
                self._read(part)
        if len(self._pending) > _MOST_BYTES:
            self._give_up()

    def _give_up(self) -> None:
        self._decoder, self._pending, self.has_content = None, bytearray(), True

    def _read(self, part: bytearray) -> None:
        if self.has_content and not any(word in part for word in _OF_INTEREST):
            return
        try:
            event = json.loads(part.removeprefix(b"data:"))
        except (ValueError, RecursionError):
            event = None
        if self._is_error and part:
            self.overflow = overflow_in(json.dumps(event) if event else part.decode(errors="replace"))
        elif isinstance(event, dict):
            self._read_event(event)

    def _read_event(self, event: Json) -> None:
        self.has_content = self.has_content or event.get("type") not in _PREAMBLE
        for holder in (event, event.get("message"), event.get("response")):
            if not isinstance(holder, dict):
                continue
            if error := holder if holder.get("type") == "error" else holder.get("error"):
                self.overflow = self.overflow or overflow_in(json.dumps(error))
            figures = holder if "prompt_eval_count" in holder else holder.get("usage")
            if isinstance(figures, dict):
                self._figures |= {name: value for name, value in figures.items() if value}
                self.usage = _usage(self._figures, holder.get("output")) or self.usage


def _usage(figures: Json, output: object) -> Usage | None:
    try:
        tokens = input_tokens({"usage": figures, "output": output})
        details = figures.get("prompt_tokens_details") or figures.get("input_tokens_details") or {}
        read = figures.get("cache_read_input_tokens") or details.get("cached_tokens") or 0
        written = figures.get("cache_creation_input_tokens") or details.get("cache_write_tokens") or 0
        return Usage(int(tokens), int(read), int(written)) if tokens else None
    except (TypeError, ValueError, AttributeError):  # odd figures are no reason to break a reply
        return None
