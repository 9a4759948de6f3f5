"""The one server that the proxy talks to."""

import asyncio
import contextlib
import urllib.request
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
from yarl import URL

from pruner.errors import PrunerError
from pruner.proxy.apis import Json, Overflow, RefusalError
from pruner.proxy.chat import encode
from pruner.proxy.watcher import Watcher

Headers = list[tuple[bytes, bytes]]

_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer "
    b"transfer-encoding upgrade".split()
)
_HOLD_SECONDS = 1.0
_HOLD_BYTES = 1_000_000


@dataclass(frozen=True)
class Address:
    """The upstream's base URL, with or without its /v1."""

    base: str

    @classmethod
    def parse(cls, text: str) -> "Address":
        try:
            url = URL(text)
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise PrunerError("--upstream takes a URL, such as https://api.anthropic.com or http://127.0.0.1:11434")
        if url.user or url.password or url.query_string or url.fragment:
            raise PrunerError("--upstream takes no key or query: the client sends its own")
        return cls(str(url).rstrip("/"))

    @property
    def root(self) -> str:
        return self.base.removesuffix("/v1")

    @property
    def host(self) -> str:
        return URL(self.base).host or ""

    def locate(self, target: str) -> URL:
        """`target` begins with a slash, so it cannot change the host."""
        return URL((self.root if target.startswith(("/v1/", "/api/")) else self.base) + target, encoded=True)


def end_to_end(headers: Iterable[tuple[bytes, bytes]], *dropped: bytes) -> Headers:
    lowered = [(name.lower(), value) for name, value in headers]
    named = [word.strip().lower() for name, value in lowered if name == b"connection" for word in value.split(b",")]
    skipped = _HOP_BY_HOP.union(named, dropped)
    return [(name, value) for name, value in lowered if name not in skipped]


class Reply:
    """A response, still encoded as it came."""

    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self.status = response.status
        self.headers = end_to_end(response.raw_headers)
        self.is_stream = response.content_type != "application/json"
        encoding = response.headers.get("Content-Encoding", "")
        self.watcher = Watcher(encoding, is_stream=self.is_stream, is_error=self.status >= 400)
        self._response = response
        self._held: list[bytes] = []

    async def opening_overflow(self) -> Overflow | None:
        """Hold the response back until it shows whether it is an overflow error, but only for a moment."""
        with contextlib.suppress(TimeoutError, aiohttp.ClientError):  # `pieces` meets a broken stream again
            async with asyncio.timeout(_HOLD_SECONDS):
                while not self.watcher.has_content and sum(map(len, self._held)) < _HOLD_BYTES:
                    if not (piece := await self._next()):
                        break
                    self._held.append(piece)
        return self.watcher.overflow

    async def pieces(self) -> AsyncIterator[bytes]:
        while piece := self._held.pop(0) if self._held else await self._next():
            yield piece

    async def _next(self) -> bytes:
        piece = await self._response.content.readany()
        self.watcher.feed(piece, is_last=self._response.content.at_eof())
        return piece


class Upstream:
    def __init__(self, address: Address) -> None:
        self.address = address
        # Only a tunnel may carry keys, so HTTP_PROXY is not honoured.
        is_tunnelled = address.base.startswith("https:") and not urllib.request.proxy_bypass(address.host)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=30),
            proxy=urllib.request.getproxies().get("https") if is_tunnelled else None,
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_field_size=65_536,
        )

    async def aclose(self) -> None:
        await self._session.close()

    @contextlib.asynccontextmanager
    async def send(self, method: str, target: str, headers: Headers, body: bytes) -> AsyncIterator[Reply]:
        """Leaving the block before the reply has ended closes the connection, which cancels the call."""
        own = end_to_end(headers, b"host", b"content-length", b"expect")
        named = [(name.decode(), value.decode(errors="replace")) for name, value in own]
        url = self.address.locate(target)
        try:
            response = await self._session.request(method, url, headers=named, data=body or None, allow_redirects=False)
        except (aiohttp.ClientError, OSError) as error:
            # The error's own text may hold the URL's query, and so a key.
            raise RefusalError(502, f"no answer from {self.address.base} ({type(error).__name__})") from None
        async with response:
            yield Reply(response)

    async def ask(self, path: str, headers: Mapping[str, str], body: Json | None = None) -> tuple[int, Any]:
        """A question of the proxy's own, with the client's key. The status is 0 if there was no answer."""
        keys = {name: headers[name] for name in ("authorization", "x-api-key") if name in headers}
        try:
            async with self._session.request(
                "GET" if body is None else "POST",
                self.address.root + path,
                headers=keys | {"Content-Type": "application/json"},
                data=None if body is None else encode(body),
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=5 if body is None else 600),  # a POST may load a model
            ) as response:
                with contextlib.suppress(ValueError):
                    return response.status, await response.json(content_type=None) if response.ok else None
                return response.status, None
        except (aiohttp.ClientError, OSError):
            return 0, None
