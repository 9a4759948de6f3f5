"""The ASGI application: one request in, one reply out."""

import asyncio
import logging
from dataclasses import dataclass

import aiohttp
from msgspec.structs import replace as amend
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from pruner.errors import PrunerError
from pruner.proxy import guard
from pruner.proxy.apis import OLLAMA, RESPONSES, Api, RefusalError, api_at
from pruner.proxy.chat import Chat, encode
from pruner.proxy.local import could_overflow, forbid_truncation
from pruner.proxy.plan import Plan
from pruner.proxy.planner import Planner
from pruner.proxy.store import Store
from pruner.proxy.upstream import Headers, Reply, Upstream, end_to_end

log = logging.getLogger(__name__)

_LEAST_TO_HOLD = 2000  # tokens


@dataclass(frozen=True)
class _Call:
    """A client's request as it came, and the way back to the client."""

    method: str
    target: str
    headers: Headers
    body: bytes
    send: Send


class Proxy:
    def __init__(self, upstream: Upstream, planner: Planner, store: Store, max_body: int) -> None:
        self._upstream, self._planner, self._store, self._max_body = upstream, planner, store, max_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        api = api_at(self._upstream.address.locate(path).raw_path) if path.startswith("/") else None
        try:
            guard.admit(request)
            body = await guard.read_body(request, self._max_body)
            call = _Call(request.method, f"{path}?{query}" if query else path, scope["headers"], body, send)
            await _until_disconnect(asyncio.ensure_future(self._serve(call, api, dict(request.headers))), receive)
        except RefusalError as refusal:
            if refusal.status != 426:
                log.warning("answered %d: %s", refusal.status, refusal)
            await JSONResponse(refusal.body(api), refusal.status)(scope, receive, send)
        except ClientDisconnect:
            pass
        except aiohttp.ClientError as error:
            # Leaving the response unfinished closes the connection, so the client cannot take it for a whole one.
            log.warning("the upstream broke off a reply (%s)", type(error).__name__)

    async def _serve(self, call: _Call, api: Api | None, headers: dict[str, str]) -> None:
        chat = await asyncio.to_thread(self._read, call, api, headers) if api and call.method == "POST" else None
        plan = await self._plan(chat) if chat else None
        if plan is None:
            async with self._upstream.send(call.method, call.target, call.headers, call.body) as reply:
                await self._relay(reply, call.send, None)
        elif smaller := await self._forward(call, plan, may_retry=True):
            await self._forward(call, smaller, may_retry=False)

    def _read(self, call: _Call, api: Api, headers: dict[str, str]) -> Chat | None:
        chat = Chat.parse(
            api, guard.decompress(call.body, headers.get("content-encoding", ""), self._max_body), headers
        )
        return None if chat is None or chat.is_held_by_server else chat

    async def _plan(self, chat: Chat) -> Plan | None:
        try:
            return await self._planner.plan(chat, self._upstream.address.root)
        except RefusalError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, PrunerError) else type(error).__name__
            if chat.api is OLLAMA:  # unmeasured, it might be truncated in silence
                raise RefusalError(500, f"could not measure the request: {cause}") from error
            log.warning("could not measure a request, which goes on as it is: %s", cause)
            return None

    async def _forward(self, call: _Call, plan: Plan, *, may_retry: bool) -> Plan | None:
        """Relay the reply, or give a smaller plan to try."""
        async with self._upstream.send(call.method, call.target, *_outgoing(call, plan)) as reply:
            # A Responses stream can open with a 200 and then fail.
            may_fail = reply.status >= 400 or (plan.chat.api is RESPONSES and plan.tokens >= _LEAST_TO_HOLD)
            overflow = await reply.opening_overflow() if may_retry and may_fail else None
            if overflow and (smaller := await self._planner.retry(plan, overflow)):
                return smaller
            await self._relay(reply, call.send, plan)
            return None

    async def _relay(self, reply: Reply, send: Send, plan: Plan | None) -> None:
        await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
        row = self._store.enter(plan.answered()) if plan and reply.status < 300 else None
        usage = overflow = None
        async for piece in reply.pieces():
            # Noted before the piece goes out, since the client may send its next request as soon as it has it.
            if plan and row and reply.watcher.usage and reply.watcher.usage != usage:
                usage = reply.watcher.usage
                self._planner.calibrate(plan, usage)
                self._store.enter(amend(plan.answered(), usage=usage), replacing=row)
            if plan and row and reply.watcher.overflow and not overflow:
                overflow = reply.watcher.overflow
                self._planner.remember(plan, overflow)
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        await send({"type": "http.response.body"})


def _outgoing(call: _Call, plan: Plan) -> tuple[Headers, bytes]:
    """The client's own bytes, unless something has to change."""
    body = plan.body
    if plan.chat.api is OLLAMA and could_overflow(len(encode(body)), plan.window):
        body = forbid_truncation(body)
    if body is plan.chat.body:
        return call.headers, call.body
    return end_to_end(call.headers, b"content-encoding", b"content-md5", b"content-digest"), encode(body)


async def _until_disconnect(work: "asyncio.Future[None]", receive: Receive) -> None:
    """With the body read, the only message still to come is the client's leaving."""
    left = asyncio.ensure_future(receive())
    try:
        await asyncio.wait((work, left), return_when=asyncio.FIRST_COMPLETED)
    finally:
        work.cancel()
        left.cancel()
        await asyncio.wait((work, left))
    if not work.cancelled():
        work.result()
