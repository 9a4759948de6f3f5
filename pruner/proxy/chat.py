"""A request to one of the four APIs, as the client sent it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from pruner.proxy.apis import ANTHROPIC, RESPONSES, Api, Json

# For clients that do not mark a request for their own summary in a header.
_CLAUDE_CODE_SUMMARY = "Your task is to create a detailed summary of"
_PI_SUMMARY = "You are a context summarization assistant."


@dataclass(frozen=True)
class Chat:
    api: Api
    body: Json
    headers: Mapping[str, str]  # names in lower case
    messages: list[Json]

    @classmethod
    def parse(cls, api: Api, data: bytes, headers: Mapping[str, str]) -> "Chat | None":
        """None if there is no conversation in it: the upstream is the judge of such a request."""
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            return None
        messages = body.get(api.field) if isinstance(body, dict) else None
        if api is RESPONSES and isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        if messages and isinstance(messages, list) and all(isinstance(message, dict) for message in messages):
            return cls(api, body, headers, messages)
        return None

    def with_messages(self, messages: list[Json]) -> Json:
        return self.body | {self.api.field: messages}

    @property
    def model(self) -> str:
        return re.sub(r"[^ -~]", "?", str(self.body.get("model") or "")[:200])  # it is printed and stored

    @property
    def options(self) -> Json:
        options = self.body.get("options")
        return options if isinstance(options, dict) else {}

    @property
    def reply_limit(self) -> int | None:
        limits = [self.body.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens")]
        limits.append(self.options.get("num_predict"))
        return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)

    @property
    def is_held_by_server(self) -> bool:
        """The request holds only part of the conversation."""
        if self.api is not RESPONSES:
            return False
        refers = any(item.get("type") == "item_reference" for item in self.messages)
        return refers or bool(self.body.get("previous_response_id") or self.body.get("conversation"))

    @property
    def compacts_itself(self) -> bool:
        """The client asks for a summary of its own, or has the provider make them."""
        return self._is_marked_as_compaction() or self._has_provider_compaction() or self._asks_for_summary()

    def _is_marked_as_compaction(self) -> bool:
        codex = re.search(r'"request_kind":\s*"compaction"', self.headers.get("x-codex-turn-metadata", ""))
        return bool(codex) or self.headers.get("x-claude-code-request-class") == "compaction"

    def _has_provider_compaction(self) -> bool:
        if self.body.get("compaction") or self.messages[-1].get("type") == "compaction_trigger":
            return True
        if '"type": "compact' in json.dumps(self.body.get("context_management")):
            return True
        kinds = (block.get("type") for message in self.messages for block in blocks(message.get("content")))
        return self.api is ANTHROPIC and "compaction" in kinds

    def _asks_for_summary(self) -> bool:
        opening = [self.body.get("system"), self.body.get("instructions"), self.messages[0].get("content")]
        if any(text.startswith(_PI_SUMMARY) for content in opening for text in _texts(content)):
            return True
        last = next((message for message in reversed(self.messages) if message.get("role") == "user"), {})
        from_claude_code = "x-claude-code-session-id" in self.headers
        return from_claude_code and any(_CLAUDE_CODE_SUMMARY in text for text in _texts(last.get("content")))


def blocks(content: object) -> list[Json]:
    """A string stands for one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _texts(content: object) -> list[str]:
    return [block["text"] for block in blocks(content) if isinstance(block.get("text"), str)]


def encode(value: object, *, sort_keys: bool = False) -> bytes:
    try:
        return msgspec.json.encode(value, order="sorted" if sort_keys else None)
    except UnicodeEncodeError:  # JavaScript clients send halves of surrogate pairs, which go back out as escapes
        return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys).encode()
