"""The four APIs: where each is served, and how each words an error."""

import re
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]


@dataclass(frozen=True)
class Api:
    format: Literal["anthropic", "openai", "responses", "ollama"]
    path: str  # how the path ends
    field: str  # the body's key for the conversation


ANTHROPIC = Api("anthropic", "/v1/messages", "messages")
CHAT = Api("openai", "/chat/completions", "messages")
RESPONSES = Api("responses", "/responses", "input")
OLLAMA = Api("ollama", "/api/chat", "messages")


def api_at(path: str) -> Api | None:
    return next((api for api in (ANTHROPIC, CHAT, RESPONSES, OLLAMA) if path.rstrip("/").endswith(api.path)), None)


class RefusalError(Exception):
    """A request that the proxy answers itself."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def body(self, api: Api | None) -> Json:
        return _error(api, self.status, f"ctxprune: {self}", None)


class TooLongError(RefusalError):
    """Worded as each API words it, since clients recover by matching the text or the code."""

    def __init__(self, tokens: int, window: int, cause: str) -> None:
        super().__init__(400, cause)
        self.tokens, self.window = tokens, window

    def body(self, api: Api | None) -> Json:
        if api is ANTHROPIC:
            message = f"prompt is too long: {self.tokens} tokens > {self.window} maximum"
        elif api is OLLAMA:
            message = "the input length exceeds the context length"
        else:
            message = (
                f"This model's maximum context length is {self.window} tokens. "
                f"Your input of {self.tokens} tokens exceeds the context window."
            )
        return _error(api, 400, f"{message} (ctxprune: {self})", "context_length_exceeded")


def _error(api: Api | None, status: int, message: str, code: str | None) -> Json:
    if api is OLLAMA:
        return {"error": message}
    kind = "api_error" if status >= 500 else "invalid_request_error"
    if api is ANTHROPIC:
        kind = {403: "permission_error", 413: "request_too_large"}.get(status, kind)
        return {"type": "error", "error": {"type": kind, "message": message}}
    return {"error": {"message": message, "type": kind, "param": api.field if api and code else None, "code": code}}


@dataclass(frozen=True)
class Overflow:
    """An upstream's word that a request was too long, with the figures that it gave."""

    tokens: int | None
    window: int | None


_OVERFLOW = re.compile(
    r"prompt is too long|context_length_exceeded|exceed_context_size|maximum context length"
    r"|exceeds? (the )?(available |model's )?context (length|window|size|limit)",
    re.IGNORECASE,
)
_TOKENS = re.compile(r'(?:too long: |"n_prompt_tokens": ?|resulted in )(\d{1,9})')
_WINDOW = re.compile(r'(?:\d(?: tokens)? > |"n_ctx": ?|maximum context length is )([1-9]\d{1,8})')


def overflow_in(error: str) -> Overflow | None:
    if not _OVERFLOW.search(error):
        return None
    tokens, window = (int(found[1]) if found else None for found in (_TOKENS.search(error), _WINDOW.search(error)))
    return Overflow(tokens, window)
