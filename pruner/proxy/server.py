"""Starts the proxy on loopback."""

import asyncio
import contextlib
import gc
import logging
import socket
from collections.abc import Callable

import uvicorn

from pruner.errors import PrunerError
from pruner.proxy.app import Proxy
from pruner.proxy.clients import client_settings
from pruner.proxy.local import LocalServer
from pruner.proxy.plan import Settings
from pruner.proxy.planner import Planner
from pruner.proxy.store import Store, default_path
from pruner.proxy.upstream import Address, Upstream
from pruner.tokens import Tokenizer, load


def serve(
    address: Address,
    port: int,
    settings: Settings,
    tokenizer: Tokenizer | None,
    max_body: int,
    ready: Callable[[str], None],
) -> None:
    """Runs until interrupted. `ready` gets the settings for clients, once requests can be made."""
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=512)
    except OSError as error:
        raise PrunerError(
            f"cannot listen on port {port}: it is in use or reserved; choose another with --port"
        ) from error
    # asyncio turns Nagle's delay off only on sockets made with IPPROTO_TCP, which this one is not.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    (tokenizer or load()).count("loads now, not during the first request")
    logging.getLogger("uvicorn.error").addFilter(_is_unexpected)
    gc.freeze()
    gc.set_threshold(5000)  # a long run must collect its cycles sooner than a short command does

    async def run() -> None:
        async with contextlib.aclosing(Upstream(address)) as upstream:
            with contextlib.closing(Store(default_path())) as store:
                local = LocalServer(upstream)
                await local.identify({})
                proxy = Proxy(upstream, Planner(settings, tokenizer, store, local), store, max_body)
                url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                ready(client_settings(url, address, settings.window, local.kind))
                await uvicorn.Server(_config(proxy)).serve([listener])

    with listener:
        asyncio.run(run())


def _config(proxy: Proxy) -> uvicorn.Config:
    return uvicorn.Config(
        proxy,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,  # a query may hold a key
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=600,
        timeout_graceful_shutdown=5,
    )


def _is_unexpected(record: logging.LogRecord) -> bool:
    """uvicorn also complains of what is done on purpose: refused upgrades and replies broken off."""
    kind = record.exc_info[0] if record.exc_info else None
    return kind not in (None, asyncio.CancelledError)
