"""What a llama.cpp or Ollama server can tell: its real window, and whether a prompt fits it."""

import time
import urllib.parse
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pruner.proxy.apis import ANTHROPIC, CHAT, OLLAMA, Json
from pruner.proxy.chat import Chat, encode
from pruner.proxy.upstream import Upstream

HOSTED = ("api.anthropic.com", "api.openai.com", "chatgpt.com")
_WINDOW_SECONDS = 30
_CANARY = "ctxprune-canary"
_NOT_IN_PROMPT = frozenset(("type", "id", "call_id", "tool_call_id", "tool_use_id", "role", "cache_control"))
_OPAQUE = frozenset(("signature", "encrypted_content", "source", "image_url", "images"))


class LocalServer:
    """Every answer is None when the upstream is some other server."""

    def __init__(self, upstream: Upstream) -> None:
        self.kind: Literal["llama.cpp", "Ollama"] | None = None
        self._upstream = upstream
        self._is_settled = upstream.address.host in HOSTED
        self._ollama_windows: dict[bytes, tuple[float, int]] = {}

    async def identify(self, headers: Mapping[str, str]) -> None:
        """A server that is down, loading or locked is asked again with the next request."""
        if self._is_settled:
            return
        status, props = await self._upstream.ask("/props", headers)
        if _dig(props, "default_generation_settings") is not None:
            self.kind = "llama.cpp"
        elif status and _dig((await self._upstream.ask("/api/ps", headers))[1], "models") is not None:
            self.kind = "Ollama"
        has_key = "authorization" in headers or "x-api-key" in headers
        self._is_settled = bool(self.kind) or not (status in (0, 502, 503) or (status == 401 and not has_key))

    async def window(self, chat: Chat) -> int | None:
        await self.identify(chat.headers)
        window = None
        if self.kind == "llama.cpp":  # the model's name is for a server in router mode
            _, props = await self._upstream.ask(f"/props?model={urllib.parse.quote(chat.model)}", chat.headers)
            window = _dig(props, "default_generation_settings", "n_ctx")
        elif self.kind == "Ollama":
            window = await self._ollama_window(chat)
        return _count(window) or (_count(chat.options.get("num_ctx")) if chat.api is OLLAMA else None)

    async def measure(self, chat: Chat, body: Json, window: int) -> int | None:
        """The prompt's tokens, with template and tools. Of Ollama we can learn only that they pass the window."""
        if self.kind == "llama.cpp":
            return await self._llama_count(chat, body)
        if self.kind == "Ollama" and chat.api is not OLLAMA and could_overflow(len(encode(body)), window):
            return window + 1 if await self._ollama_would_truncate(chat, body, window) else None
        return None

    async def _llama_count(self, chat: Chat, body: Json) -> int | None:
        if chat.api is ANTHROPIC:
            _, counted = await self._upstream.ask("/v1/messages/count_tokens", chat.headers, body)
            return _count(_dig(counted, "input_tokens"))
        if chat.api is not CHAT:
            return None
        prompt = _dig((await self._upstream.ask("/apply-template", chat.headers, body))[1], "prompt")
        if not isinstance(prompt, str) or "<__media_" in prompt:  # an image's tokens are not in the text
            return None
        question = {"model": chat.model, "content": prompt, "add_special": True}
        tokens = _dig((await self._upstream.ask("/tokenize", chat.headers, question))[1], "tokens")
        return len(tokens) if isinstance(tokens, list) else None

    async def _ollama_window(self, chat: Chat) -> int | None:
        """Only a loaded model has a window, so load it just as the request will."""
        load = {"model": chat.model, "messages": [], "options": chat.options if chat.api is OLLAMA else {}}
        key, now = encode([chat.model, _dig(load, "options", "num_ctx")]), time.monotonic()
        self._ollama_windows = {known: entry for known, entry in self._ollama_windows.items() if entry[0] > now}
        if key in self._ollama_windows:
            return self._ollama_windows[key][1]
        await self._upstream.ask("/api/chat", chat.headers, load)
        names = (chat.model.lower(), f"{chat.model.lower()}:latest")
        for model in _dig((await self._upstream.ask("/api/ps", chat.headers))[1], "models") or []:
            if str(_dig(model, "name")).lower() in names and (window := _count(_dig(model, "context_length"))):
                self._ollama_windows[key] = (now + _WINDOW_SECONDS, window)
                return window
        return None

    async def _ollama_would_truncate(self, chat: Chat, body: Json, window: int) -> bool:
        """Ollama's OpenAI and Anthropic routes cannot be told not to truncate, and it has no tokenizer route.

        But it renders a prompt without running the model, dropping the oldest turns as it would for real.
        So the same text is rendered behind a first turn that stands for the reply; if that is gone, it is too long.
        """
        texts = [_CANARY + " a" * (window // 16), encode(body.get("tools") or "").decode()]
        parts = [body.get("system"), body.get("instructions"), *body[chat.api.field]]
        texts += ["\n".join(_prompt_strings(part)) for part in parts if part]
        turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        question = {"model": chat.model, "messages": turns, "stream": False, "options": {"num_predict": 1}}
        _, answer = await self._upstream.ask("/api/chat", chat.headers, question | {"_debug_render_only": True})
        rendered = _dig(answer, "_debug_info", "rendered_template")
        return isinstance(rendered, str) and _CANARY not in rendered


def could_overflow(body_bytes: int, window: int) -> bool:
    """A token is at least a byte. The other half of the window is for the template and the reply."""
    return body_bytes > window // 2


def forbid_truncation(body: Json) -> Json:
    """On its own route Ollama then gives an error, where it would have dropped the oldest turns."""
    return body | {name: False for name in ("truncate", "shift") if body.get(name) is None}


def _prompt_strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if key == "input":
                yield encode(inner).decode()
            elif key not in _NOT_IN_PROMPT and key not in _OPAQUE:
                yield from _prompt_strings(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _prompt_strings(inner)
    elif isinstance(value, str):
        yield value


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
