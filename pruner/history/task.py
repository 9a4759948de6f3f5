"""What a conversation is about now. The read hook calls this on every read, so it imports and reads little."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pruner.history.logs import load, typed_text
from pruner.history.markers import SUMMARY_START

_BLOCK_BYTES = 65_536
_SEARCHED_BYTES = 4_000_000
_REQUESTS, _REPLIES = 3, 8
_CALL_CHARS = 200
# A row that holds one of these holds a tool's output or the client's own records, and is not worth decoding.
_SKIPPED = (b'"type":"tool_result"', b'_call_output"', b'"role":"toolResult"', b'"type":"event_msg"')


def task_of(history: Any, *, limit: int = 4000) -> str:
    """The user's latest requests, then the assistant's latest words and calls, in at most `limit` characters."""
    requests: list[str] = []
    replies: list[str] = []
    for message in _newest_first(history):
        if message.get("role") == "user":
            texts = [typed_text(text) for text in _said(message) if not text.startswith(SUMMARY_START)]
            requests += filter(None, ["\n".join(texts).strip()])
        elif len(replies) < _REPLIES and message.get("role", "assistant") == "assistant":
            replies += filter(None, ["\n".join(_said(message))])
        if len(requests) >= _REQUESTS or sum(map(len, requests)) > limit:
            break
    doing = "\n".join(replies)
    asked = "\n".join(requests)[: limit - min(len(doing) + 1, limit // 3)]
    return f"{asked}\n{doing}".strip()[:limit]


def _newest_first(history: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(history, str | os.PathLike):
        history = _log_rows(history) if os.fspath(history).lower().endswith(".jsonl") else load(history)
    if isinstance(history, Mapping):
        history = history.get("input", history.get("messages", []))
    if isinstance(history, str):
        history = [{"role": "user", "content": history}]
    for row in filter(None, map(_fields, history if isinstance(history, Iterator) else reversed(history))):
        if not (row.get("isMeta") or row.get("isSidechain")):
            yield _fields(row.get("message") or row.get("payload") or row)


def _log_rows(path: str | os.PathLike[str]) -> Iterator[object]:
    """The end of a log, last row first. Its agent may be writing the last one still."""
    with open(path, "rb") as file:
        if b"\0" in file.read(4):  # UTF-16 cannot be split as bytes
            yield from reversed(load(path))
            return
        end = position = file.seek(0, os.SEEK_END)
        rest = b""
        while position and end - position < _SEARCHED_BYTES:
            size = min(position, max(_BLOCK_BYTES, len(rest)))
            position = file.seek(position - size)
            lines = (file.read(size) + rest).split(b"\n")
            rest = lines.pop(0) if position else b""
            for line in reversed(lines):
                if not any(sign in line[:1000] for sign in _SKIPPED):
                    with contextlib.suppress(ValueError, RecursionError):
                        yield json.loads(line)


def _fields(value: Any) -> Mapping[str, Any]:
    value = value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value
    return value if isinstance(value, Mapping) else {}


def _said(message: Mapping[str, Any]) -> Iterator[str]:
    content = message.get("content")
    if isinstance(content, str):
        yield content
    calls = [_fields(_fields(call).get("function")) for call in message.get("tool_calls") or ()]
    for block in [message, *calls, *map(_fields, content if isinstance(content, list) else ())]:
        if isinstance(block.get("text"), str):
            yield block["text"]
        elif "name" in block and (arguments := block.get("arguments", block.get("input"))):
            yield " ".join(_values(arguments))[:_CALL_CHARS]


def _values(arguments: object) -> Iterable[str]:
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    return (value for value in values if isinstance(value, str))
