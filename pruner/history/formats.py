"""Reading the messages of Anthropic, OpenAI Chat, OpenAI Responses and Ollama."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from pruner.errors import PrunerError
from pruner.history.errors import MalformedHistory
from pruner.history.logs import from_pi, is_pi, load
from pruner.history.model import Conversation, Format, Json, Message, Part, Role, Slot

History = Sequence[Any] | Mapping[str, Any] | os.PathLike[str]

TEXT_BLOCKS = ("text", "input_text", "output_text")
THINKING_BLOCKS = ("thinking", "redacted_thinking")
IMAGE_BLOCKS = ("image", "image_url", "input_image", "computer_screenshot")
MEDIA_BLOCKS = (*IMAGE_BLOCKS, "document", "file", "input_file", "input_audio")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "image", "document", *THINKING_BLOCKS)
_STATE_ITEMS = ("additional_tools", "compaction", "compaction_summary", "compaction_trigger", "item_reference")
_ROLES: dict[str, Role] = {"developer": "system", "function": "tool", **{role: role for role in get_args(Role)}}
_PINNED_BLOCKS = ("compaction", "tool_reference", "tool_search_tool_result", "function", "namespace")
_IMAGE_TOKENS, _SMALL_IMAGE_TOKENS = 1600, 85
_FILE_CHARS_PER_TOKEN, _CIPHER_CHARS_PER_TOKEN = 40, 6


def read(history: History, format: Format | None = None) -> Conversation:
    if format not in (None, *get_args(Format)):
        raise PrunerError(f"unknown format {format!r}: use one of {', '.join(get_args(Format))}")
    given = load(history) if isinstance(history, os.PathLike) else history
    body = dict(given) if isinstance(given, Mapping) else None
    items = given if body is None else body.get("input", body.get("messages"))
    if body and isinstance(body.get("input"), str):
        items = [{"role": "user", "content": items}]
    if not isinstance(items, list | tuple):
        raise MalformedHistory("a history is a list of messages, or a request with `messages` or `input`")
    try:
        raws = [plain(item) for item in items]
    except RecursionError:
        raise MalformedHistory("the history is nested too deeply") from None
    for index, raw in enumerate(raws):
        if not isinstance(raw, dict):
            raise MalformedHistory(f"message {index + 1} is not an object")
    raws = from_pi(raws) if is_pi(raws) else raws
    messages = tuple(message(index, raw) for index, raw in enumerate(raws))
    return Conversation(format or _detect(raws, body or {}), messages, body)


def plain(value: Any) -> Any:
    """`value` with SDK objects turned into the JSON that the SDK would send."""
    if isinstance(value, dict):
        return {key: each if isinstance(each, str) else plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    return value


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def message(index: int, raw: Json) -> Message:
    try:
        lists = [raw[key] for key in ("content", "tool_calls") if raw.get(key) and not isinstance(raw[key], str)]
        if isinstance(raw.get("tool_calls"), str) or not all(
            isinstance(each, dict) for value in lists for each in value
        ):
            raise TypeError
        role, parts = _chat_message(raw) if raw.get("type") in (None, "message") else _item(raw)
        if not all(isinstance(field, str) for part in parts for field in (part.text, part.id, part.name)):
            raise TypeError
    except KeyError as error:
        raise MalformedHistory(f"message {index + 1} lacks the field {error}") from None
    except (TypeError, AttributeError):
        raise MalformedHistory(f"message {index + 1} has a field of the wrong type") from None
    except ValueError as error:
        raise MalformedHistory(f"message {index + 1} {error}") from None
    return Message(index, role, tuple(parts), raw)


def content_parts(content: Any, slot: Slot) -> Iterator[Part]:
    if isinstance(content, str):
        yield Part("text", content, slot)
    elif isinstance(content, list):
        yield from (_block(block, (*slot, at)) for at, block in enumerate(content))
    elif content is not None:
        raise TypeError


def _chat_message(raw: Json) -> tuple[Role, list[Part]]:
    role = _ROLES.get(raw["role"])
    if role is None:
        raise ValueError(f"has the unknown role {raw['role']!r}")
    images = [Part("media", estimate=_IMAGE_TOKENS) for _ in raw.get("images") or ()]
    if role == "tool":
        return role, [_result(raw.get("content"), ("content",), raw.get("tool_call_id") or ""), *images]
    thoughts = [raw.get(key) for key in ("thinking", "reasoning", "reasoning_content")]
    parts = [Part("reasoning", thought) for thought in thoughts if isinstance(thought, str)]
    parts += [*content_parts(raw.get("content"), ("content",)), *images]
    for call in raw.get("tool_calls") or ([{"function": raw["function_call"]}] if raw.get("function_call") else ()):
        given = call.get("custom") or call["function"]
        parts.append(_call(call.get("id") or "", given["name"], given.get("arguments", given.get("input"))))
    return role, parts


def _item(raw: Json) -> tuple[Role, list[Part]]:
    """A Responses item that is not a message."""
    kind = raw["type"]
    cipher = len(raw.get("encrypted_content") or "") // _CIPHER_CHARS_PER_TOKEN
    if kind == "reasoning":
        text = "\n".join(each["text"] for key in ("summary", "content") for each in raw.get(key) or ())
        return "assistant", [Part("reasoning", text, estimate=cipher)]
    if kind in _STATE_ITEMS:
        return "system", [Part("other", estimate=cipher) if cipher else Part("other", to_json(raw))]
    if kind.endswith("_output") and (raw.get("call_id") or kind == "function_call_output"):
        return "tool", [_result(raw.get("output", raw.get("tools")), ("output",), raw["call_id"])]
    if kind.endswith("_call") and (raw.get("call_id") or kind == "function_call"):
        given = next((raw[key] for key in ("arguments", "input", "action", "operation") if key in raw), None)
        return "assistant", [_call(raw["call_id"], raw.get("name") or kind.removesuffix("_call"), given)]
    if kind == "image_generation_call":
        return "assistant", [Part("media", estimate=_IMAGE_TOKENS)]
    if "content" in raw:  # a message, with a `type` of some other tool's
        return _chat_message(raw)
    known = kind.endswith(("_call", "_request"))
    return "assistant" if known else "tool" if kind.endswith("_response") else "system", [Part("other", to_json(raw))]


def _block(block: Json, slot: Slot) -> Part:
    kind = block.get("type")
    if kind in TEXT_BLOCKS:
        return Part("text", block["text"], (*slot, "text"))
    if kind == "tool_use":
        return _call(block["id"], block["name"], block["input"])
    if kind == "tool_result":
        return _result(block.get("content"), (*slot, "content"), block["tool_use_id"], bool(block.get("is_error")))
    if kind in THINKING_BLOCKS:
        cipher = len(block.get("data") or "") // _CIPHER_CHARS_PER_TOKEN
        return Part("reasoning", block.get("thinking") or "", estimate=cipher)
    if kind in MEDIA_BLOCKS:
        return _media(block)
    fields = {key: each for key, each in block.items() if key != "cache_control"}
    return Part("other", to_json(fields), pinned=kind in _PINNED_BLOCKS)


def _media(block: Json) -> Part:
    source = block.get("source") or block.get("image_url")
    source = source if isinstance(source, dict) else block
    if block["type"] in IMAGE_BLOCKS:
        return Part("media", estimate=_SMALL_IMAGE_TOKENS if source.get("detail") == "low" else _IMAGE_TOKENS)
    if source.get("type") in ("text", "content"):
        return Part("media", source.get("data") or to_json(source.get("content")))
    return Part("media", estimate=max(_IMAGE_TOKENS, len(to_json(block)) // _FILE_CHARS_PER_TOKEN))


def _call(call_id: str, name: str, arguments: object) -> Part:
    return Part("call", arguments if isinstance(arguments, str) else to_json(arguments or {}), id=call_id, name=name)


def _result(content: Any, slot: Slot, call_id: str, failed: bool = False) -> Part:
    parts = list(content_parts([content] if isinstance(content, dict) else content, slot))
    text = "\n".join(part.text for part in parts if part.text)
    # Structured output has a schema that a marker would break.
    replaceable = not isinstance(content, dict) and all(part.kind in ("text", "media") for part in parts)
    estimate, pinned = sum(part.estimate for part in parts), any(part.pinned for part in parts)
    return Part("result", text, slot if replaceable else None, call_id, failed=failed, pinned=pinned, estimate=estimate)


def _detect(raws: list[Json], body: Json) -> Format:
    blocks = [block for raw in raws if isinstance(raw.get("content"), list) for block in raw["content"]]
    kinds = [block.get("type") for block in blocks]
    if "system" in body or any(kind in _ANTHROPIC_BLOCKS for kind in kinds):
        return "anthropic"
    if (
        "input" in body
        or "input_text" in kinds
        or "output_text" in kinds
        or any(raw.get("type") == "message" or "role" not in raw for raw in raws)
    ):
        return "responses"
    calls = [call.get("function") or {} for raw in raws for call in raw.get("tool_calls") or ()]
    if "options" in body or any(isinstance(call, dict) and isinstance(call.get("arguments"), dict) for call in calls):
        return "ollama"
    return "ollama" if any(raw.keys() & {"images", "tool_name", "thinking"} for raw in raws) else "openai"
