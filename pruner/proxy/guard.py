"""What the proxy refuses before it looks at a conversation."""

import re

from starlette.requests import Request

from pruner.proxy.apis import RefusalError
from pruner.proxy.codings import Decoder, TooLargeError, UndecodableError

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)


def admit(request: Request) -> None:
    headers = request.headers
    hosts = headers.getlist("host")
    if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
        raise RefusalError(403, "the Host header must be 127.0.0.1 or localhost")
    # Node's fetch sends Sec-Fetch-Mode too, but only browsers send these.
    if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
        raise RefusalError(403, "requests from web pages are refused")
    if not request.scope["raw_path"].startswith(b"/"):
        raise RefusalError(400, "this is not a forward proxy: use it as the base URL")
    if "websocket" in headers.get("upgrade", "").lower():
        raise RefusalError(426, "WebSocket is not served: use HTTP")  # on this status, Codex falls back at once


async def read_body(request: Request, limit: int) -> bytes:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > limit:
            raise _too_large(limit)
    return bytes(body)


def decompress(body: bytes, encoding: str, limit: int) -> bytes:
    """Empty if it cannot be read, which is for the upstream to judge."""
    try:
        return Decoder(encoding, limit).decode(body)
    except TooLargeError:
        raise _too_large(limit) from None
    except UndecodableError:
        return b""


def _too_large(limit: int) -> RefusalError:
    return RefusalError(413, f"the request is larger than {limit // 1_000_000} MB (see --max-body)")
