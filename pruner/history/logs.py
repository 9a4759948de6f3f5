"""Reading a history from a file: JSON, JSON Lines, or the saved log of Claude Code, Codex or Pi."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pruner.history.errors import MalformedHistory
from pruner.source.text import read_text

Row = dict[str, Any]

MAX_HISTORY_BYTES = 256_000_000
_NO_RESULT = "[no result was recorded]"
_PI_ROLES = ("toolResult", "bashExecution", "compactionSummary", "branchSummary", "custom")
_CLIENT_NOTES = re.compile(
    r"(?:\s*(?:(?:# AGENTS\.md instructions.*\s*)?<(environment_context|turn_aborted|system-reminder|INSTRUCTIONS"
    r"|user_instructions|command-(?:name|message)|local-command-\w+|bash-std\w+|(?:task-|subagent_)notification)>(?s:.*?)</\1>"
    r"|<command-args></command-args>|\[Request interrupted by user[ \w]*\]))+\s*"
)


def load(path: str | os.PathLike[str], *, whole: bool = False) -> Any:
    """A file's messages or request. A log gives what the model now sees, or with `whole` all that led up to it."""
    return loads(read_text(path, MAX_HISTORY_BYTES), os.fspath(path), whole=whole)


def loads(text: str, name: str, *, whole: bool = False) -> Any:
    rows = _decode(text, name)
    unit = "item" if isinstance(rows, list) else "line"
    if isinstance(rows, list):
        if not all(isinstance(row, dict) for row in rows):
            return rows
        rows = dict(enumerate(rows, 1))
    if unit == "line" and len(rows) == 1 and next(iter(rows.values())).keys() & {"messages", "input"}:
        return next(iter(rows.values()))
    log = list(rows.values())
    is_codex, is_claude = (any(key in row and "role" not in row for row in log) for key in ("payload", "parentUuid"))
    if not (is_codex or is_claude or any("message" in row and "role" not in row for row in log)):
        return log
    for line, row in rows.items():
        if not _is_sound(row):
            raise MalformedHistory(f"{name}: {unit} {line} is not a row of an agent's log")
    try:
        if is_codex:
            return _answered(_codex(log, whole))
        return _answered(_joined(_claude(log, whole))) if is_claude else from_pi(_pi(log, whole))
    except (LookupError, TypeError, AttributeError) as error:
        raise MalformedHistory(f"{name}: a row has a missing or wrong field ({error})") from None


def _is_sound(row: Row) -> bool:
    if row.get("type") == "response_item":
        return isinstance(row.get("payload"), dict) and isinstance(row["payload"].get("type"), str)
    if row.get("type") not in ("user", "assistant", "message"):
        return isinstance(row.get("type"), str)
    message = row.get("message")
    content = message.get("content", "") if isinstance(message, dict) and "role" in message else None
    return isinstance(content, str) or (isinstance(content, list) and all(isinstance(each, dict) for each in content))


def typed_text(text: str) -> str:
    """A user message without the notes that an agent's client puts before it."""
    notes = _CLIENT_NOTES.match(text)
    return text[notes.end() :] if notes else text


def _decode(text: str, name: str) -> list[Any] | dict[int, Row]:
    """A JSON array, or objects by their line numbers."""
    if not text.strip():
        raise MalformedHistory(f"{name} is empty")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    one_a_line = lines[0][1].lstrip().startswith("{") and lines[0][1].rstrip().endswith("}")
    rows = {}
    for number, line in lines if one_a_line else [(1, text)]:
        try:
            rows[number] = value = json.loads(line)
        except json.JSONDecodeError as error:
            where = f"line {number + error.lineno - 1}, column {error.colno}"
            raise MalformedHistory(f"{name}: {where}: cut off or not JSON ({error.msg})") from None
        except (RecursionError, ValueError):
            raise MalformedHistory(f"{name}: line {number}: a value is too deep or too long") from None
        if isinstance(value, list) and not one_a_line:
            return value
        if not isinstance(value, dict):
            raise MalformedHistory(f"{name}: line {number} is not a message")
    return rows


def _branch(rows: dict[str, Row], leaf: str | None, *links: str) -> list[Row]:
    """The rows from the root down to `leaf`. Rewinds leave other branches in a log."""
    rows, chain = dict(rows), []
    while leaf in rows:
        chain.append(rows.pop(leaf))
        leaf = next(filter(None, map(chain[-1].get, links)), None)
    return chain[::-1]


def _claude(log: Iterable[Row], whole: bool) -> Iterator[Row]:
    rows = {row["uuid"]: row for row in log if row.get("uuid")}
    main = [key for key, row in rows.items() if not row.get("isSidechain")] or list(rows)
    chain = _branch(rows, main[-1], "parentUuid", *(["logicalParentUuid"] if whole else [])) if main else []
    # Parallel calls fork the chain: their rows share a message id, and each result hangs from its own call.
    replies = {row["message"].get("id") for row in chain if row["type"] == "assistant"} - {None}
    live = {row["uuid"] for row in chain}
    live |= {key for key, row in rows.items() if row["type"] == "assistant" and row["message"].get("id") in replies}
    live |= {key for key, row in rows.items() if row.get("parentUuid") in live and _result_ids(row.get("message", {}))}
    ordered = [row for key, row in rows.items() if key in live]
    if chain and not whole:
        preserved = json.dumps(chain[0].get("compactMetadata", {}).get("preservedMessages"))
        after = next((at + 1 for at, row in enumerate(ordered) if row.get("isCompactSummary")), 0)
        ordered[after:after] = [row for key, row in rows.items() if key not in live and f'"{key}"' in preserved]
    for row in ordered:
        attachment = row.get("attachment", {})
        if attachment.get("type") == "queued_command":
            yield {"role": "user", "content": attachment["prompt"]}
        elif row["type"] in ("user", "assistant") and not (
            whole and (row.get("isCompactSummary") or row.get("isMeta"))
        ):
            yield {"role": row["message"]["role"], "content": row["message"]["content"]}


def _codex(log: Iterable[Row], whole: bool) -> list[Row]:
    items: list[Row] = []
    for row in log:
        payload = row["payload"]
        if row["type"] == "response_item" and payload["type"] != "ghost_snapshot":
            items.append(payload)
        elif row["type"] == "compacted" and not whole:
            kept = [item for item in items if item.get("role") in ("user", "developer")]
            items = payload.get("replacement_history") or [*kept, {"role": "user", "content": payload["message"]}]
        elif row["type"] == "event_msg" and payload.get("type") == "thread_rolled_back":
            turns = [at for at, item in enumerate(items) if item.get("role") == "user"]
            del items[turns[-payload["num_turns"] :][0] if turns and payload["num_turns"] else len(items) :]
    return items


def _pi(log: Iterable[Row], whole: bool) -> list[Row]:
    chain = [row for row in log if row["type"] != "session"]
    if chain and "id" in chain[-1]:
        chain = _branch({row["id"]: row for row in chain}, chain[-1]["id"], "parentId")
    edits = {row["targetId"]: row["replacement"] for row in chain if row["type"] == "context_edit" and not whole}
    messages: list[tuple[str | None, Row]] = []
    for row in chain:
        edit = edits.get(row.get("id"), {})
        if row["type"] == "message" and edit is not None:
            messages.append((row.get("id"), row["message"] | edit))
        elif row["type"] == "compaction" and not whole:
            first = row.get("firstKeptEntryId", "")
            start = next((at for at, (key, _) in enumerate(messages) if key == first), len(messages))
            messages[:start] = [(None, {"role": "user", "content": row["summary"]})]
    return [message for _, message in messages]


def is_pi(messages: list[Row]) -> bool:
    return any(message.get("role") in _PI_ROLES or "stopReason" in message for message in messages)


def from_pi(messages: list[Row]) -> list[Row]:
    """Pi's own messages as Anthropic's. Its thinking is left out, since any provider may have signed it."""
    converted = []
    for number, message in enumerate(messages, 1):
        try:
            role, content = message["role"], message.get("content", message.get("summary"))
            if isinstance(content, list):
                content = [_pi_block(block) for block in content if block["type"] != "thinking"]
            if role == "toolResult":
                result = {"type": "tool_result", "tool_use_id": message["toolCallId"], "content": content}
                content = [result | {"is_error": bool(message.get("isError"))}]
            elif role == "bashExecution":
                content = (
                    f"<local-command-stdout>\n$ {message['command']}\n{message['output']}\n</local-command-stdout>"
                )
        except (KeyError, TypeError):
            raise MalformedHistory(f"message {number} is not one of Pi's") from None
        if content:
            converted.append({"role": role if role in ("assistant", "system") else "user", "content": content})
    return _answered(_joined(converted))


def _pi_block(block: Row) -> Row:
    if block["type"] == "toolCall":
        return {"type": "tool_use", "id": block["id"], "name": block["name"], "input": block.get("arguments", {})}
    if block["type"] == "image":
        return {"type": "image", "source": {"type": "base64", "media_type": block["mimeType"], "data": block["data"]}}
    return {"type": "text", "text": block["text"]} if block["type"] == "text" else block


def _blocks(message: Row) -> list[Row]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _result_ids(message: Row) -> list[str]:
    if message.get("type", "").endswith("_output") and message.get("call_id"):
        return [message["call_id"]]
    return [block["tool_use_id"] for block in _blocks(message) if block.get("type") == "tool_result"]


def _joined(messages: Iterable[Row]) -> list[Row]:
    """Logs give each block a row. The API wants a reply in one message, and its results in the next."""
    joined: list[Row] = []
    for message in messages:
        last = joined[-1] if joined else {}
        if last.get("role") == message["role"] == "assistant" or (_result_ids(last) and _result_ids(message)):
            last["content"] = _blocks(last) + _blocks(message)
        else:
            joined.append(dict(message))
    return joined


def _answered(messages: list[Row]) -> list[Row]:
    """Give each result its place after its call, and a call that was interrupted a result that says so."""
    blocks = {b["tool_use_id"]: b for message in messages for b in _blocks(message) if b.get("type") == "tool_result"}
    outputs = {key for message in messages for key in _result_ids(message)}
    calls = {message.get("call_id") for message in messages if message.get("type", "").endswith("_call")}
    whole = []
    for message in messages:
        kind = message.get("type", "")
        if kind.endswith("_call") and message.get("call_id") and message["call_id"] not in outputs:
            whole += [message, {"type": f"{kind}_output", "call_id": message["call_id"], "output": _NO_RESULT}]
        elif not _result_ids(message) or message.get("call_id", "") in calls:
            whole.append(message)
        elif rest := [block for block in _blocks(message) if block.get("type") != "tool_result"]:
            whole.append(message | {"content": rest})
        if asked := [block["id"] for block in _blocks(message) if block.get("type") == "tool_use"]:
            missing = {"type": "tool_result", "content": _NO_RESULT}
            whole.append(
                {"role": "user", "content": [blocks.get(key, missing | {"tool_use_id": key}) for key in asked]}
            )
    return whole
