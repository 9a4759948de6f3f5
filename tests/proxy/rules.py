"""What each API rejects, written from the APIs' rules and sharing no code with the proxy."""

import hashlib
import itertools
import json


class InvalidError(Exception):
    pass


def require(condition, message):
    if not condition:
        raise InvalidError(message)


def bare(value):
    """As a prompt cache sees it: no breakpoints, and a string is one text block."""
    if isinstance(value, list):
        return [bare(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    kept = {key: bare(inner) for key, inner in value.items() if key != "cache_control"}
    if isinstance(kept.get("content"), str):
        kept["content"] = [{"type": "text", "text": kept["content"]}]
    return kept


def of_type(message, kind):
    return [block for block in message["content"] if block["type"] == kind]


def _digest(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def _binding(body, earlier, thinking):
    plain = [m | {"content": [block for block in m["content"] if block["type"] != "thinking"]} for m in earlier]
    return _digest(bare(body.get("system")), bare(body.get("tools")), plain, thinking)


def sign(body, thinking):
    """A signature holds the prefix that it was made for, and the thinking block before it."""
    messages = bare(body["messages"])
    before = [block["signature"] for message in messages for block in of_type(message, "thinking")]
    return _binding(body, messages, thinking) + (before[-1][:24] if before else "0" * 24)


def check_anthropic(body):
    messages = bare(body["messages"])
    require(json.dumps(body).count('"cache_control": {') <= 4, "at most 4 blocks with cache_control")
    _check_thinking(body, messages)
    spoken = [m for m in messages if m["content"] or m["role"] != "system"]
    roles = [m["role"] for m in spoken]
    require(roles[0] == "user" and roles[-1] != "assistant", "a user message must come first, and no assistant's last")
    for before, role, after in zip([None, *roles], roles, [*roles[1:], None], strict=False):
        require(role != "system" or (before == "user" and after in ("assistant", None)), "misplaced system message")
    for message in spoken:
        require(message["content"], "messages must have non-empty content")
        require(all(block["text"].strip() for block in of_type(message, "text")), "text blocks must be non-empty")
    turns = [
        {"role": role, "content": [block for message in run for block in message["content"]]}
        for role, run in itertools.groupby(spoken, key=lambda message: message["role"])
    ]
    calls = [block["id"] for turn in turns for block in of_type(turn, "tool_use")]
    require(len(calls) == len(set(calls)), "tool_use ids must be unique")
    for before, turn in itertools.pairwise([{"content": []}, *turns]):
        asked, results = [block["id"] for block in of_type(before, "tool_use")], of_type(turn, "tool_result")
        require(sorted(asked) == sorted(block["tool_use_id"] for block in results), "tool_use without its tool_result")
        require(turn["content"][: len(results)] == results, "tool_result blocks must come first")
    if (body.get("thinking") or {}).get("type") == "enabled":
        _check_open_turn(turns)


def _check_thinking(body, messages):
    previous = None
    for at, message in enumerate(messages):
        for block in of_type(message, "thinking"):
            binding, link = block["signature"][:24], block["signature"][24:]
            bound = binding == _binding(body, messages[:at], block["thinking"])
            require(bound, f"messages.{at}: this thinking block is bound to a different conversation")
            require(previous in (None, link), f"messages.{at}: a thinking block before this one was removed")
            previous = binding


def _check_open_turn(turns):
    """With a fixed budget, the assistant's turn that the tool loop belongs to must open with its thinking."""
    start = max(at for at, turn in enumerate(turns) if turn["role"] == "user" and not of_type(turn, "tool_result"))
    opening = next((turn for turn in turns[start:] if turn["role"] == "assistant"), None)
    require(not opening or opening["content"][0]["type"] == "thinking", "expected thinking to start the final turn")


def check_chat(body):
    waiting = set()
    for message in body["messages"]:
        if message["role"] == "tool":
            require(message["tool_call_id"] in waiting, "a tool message must answer a preceding tool_calls")
            waiting.remove(message["tool_call_id"])
            continue
        require(not waiting, "tool_calls must be followed by a tool message for each id")
        require(message.get("tool_calls") != [], "tool_calls may not be empty")
        require(message.get("content") is not None or message.get("tool_calls"), "content is required")
        require(message["role"] == "user" or '"image_url"' not in json.dumps(message), "images only from the user")
        waiting = {call["id"] for call in message.get("tool_calls") or []}
        require(all(isinstance(c["function"]["arguments"], str) for c in message.get("tool_calls") or []), "arguments")
    require(not waiting, "tool_calls must be followed by a tool message for each id")


def check_responses(body, issued):
    """`issued` holds each reply's items, in order."""
    items = body["input"]
    waiting = set()
    for item in items:
        kind = item.get("type", "message")
        if kind.endswith("_call"):
            waiting.add(item["call_id"])
        elif kind.endswith("_call_output"):
            require(item["call_id"] in waiting, "no tool call found for this output")
            waiting.remove(item["call_id"])
    require(not waiting, "no tool output found for a call")
    require(all(item.get("type") != "compaction_trigger" for item in items[:-1]), "compaction_trigger must be last")
    ids = [item.get("id") for item in items]
    require(len(set(filter(None, ids))) == len(list(filter(None, ids))), "duplicate item id")
    for reasoning, follower, *others in (reply for reply in issued if reply[0]["type"] == "reasoning"):
        if reasoning["id"] in ids:
            at = ids.index(reasoning["id"])
            require(items[at]["encrypted_content"] == reasoning["encrypted_content"], "could not verify reasoning")
            require(ids[at + 1 : at + 2] == [follower["id"]], "reasoning without its required following item")
        else:
            require(all(item["id"] not in ids for item in (follower, *others)), "item without its required reasoning")


def check_ollama(body):
    for message in body["messages"]:
        require(isinstance(message.get("content", ""), str), "content must be a string")
        calls = message.get("tool_calls") or []
        require(all(isinstance(call["function"]["arguments"], dict) for call in calls), "arguments must be an object")
