"""Time every command, library call, MCP tool and proxy route on a small and a large input.

    python -m benchmarks.interfaces SMALL_REPOSITORY LARGE_REPOSITORY

Each figure is the median of five runs with a warm cache and a new task. agent_hook_time.py times the hooks.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

import pruner
from benchmarks.peers import CTXPRUNE
from benchmarks.proxy_load import reads
from tests.proxy.mock import Upstream
from tests.proxy.process import Proxy

RUNS = 5
ROUTES = ("/v1/messages", "/v1/chat/completions", "/v1/responses", "/api/chat")
Rows = Iterator[tuple[str, float]]


def timed(run: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        run()
        return time.perf_counter() - started

    return median([once() for _ in range(RUNS + 1)][1:])


def conversation(tokens: int) -> list[dict[str, object]]:
    messages: list[dict[str, object]] = [{"role": "user", "content": "Review this code. Change nothing."}]
    for turn, size in reads(0):
        messages, tokens = messages + turn, tokens - size
        if tokens < 0:
            break
    return messages


def code_rows(home: Path, history_tokens: int) -> Rows:
    functions = [symbol for symbol in pruner.rank(".", top=200) if symbol.kind in ("function", "method")]
    tasks = itertools.cycle(f"{symbol.name} gives the wrong result for empty input" for symbol in functions)
    chosen = max(functions, key=lambda symbol: os.path.getsize(symbol.path))
    file, name, target = chosen.path, chosen.name, f"{chosen.path}:{chosen.name}"
    messages, history, state = conversation(history_tokens), home / "history.json", home / "state.json"
    history.write_text(json.dumps(messages))
    budget = history_tokens // 5

    commands: dict[str, Callable[[], list[object]]] = {
        "PATH --task": lambda: [".", "--task", next(tasks)],
        "PATH": lambda: ["."],
        "PATH --report": lambda: [".", "--task", next(tasks), "--report", home / "report.html"],
        "rank": lambda: ["rank", ".", "--task", next(tasks)],
        "find": lambda: ["find", name],
        "skeleton": lambda: ["skeleton", file],
        "skeleton --task": lambda: ["skeleton", file, "--task", next(tasks)],
        "show": lambda: ["show", target],
        "compact": lambda: ["compact", history, "--budget", budget],
        "state update": lambda: ["state", "update", history, "--file", state],
        "state resume": lambda: ["state", "resume", "--file", state],
        "install": lambda: ["install", "claude"],
        "doctor": lambda: ["doctor", "claude"],
        "stats": lambda: ["stats"],
        "cache": lambda: ["cache"],
    }

    def run(words: list[object]) -> None:
        subprocess.run([CTXPRUNE, *map(str, words)], capture_output=True, check=True)

    for label, words in commands.items():
        yield f"`ctxprune {label}`", timed(lambda words=words: run(words()))
    calls: dict[str, Callable[[], object]] = {
        "pack": lambda: pruner.pack(".", task=next(tasks)),
        "rank": lambda: pruner.rank(".", task=next(tasks)),
        "find": lambda: pruner.find(name),
        "skeleton": lambda: pruner.skeleton(file),
        "show": lambda: pruner.show(target),
        "compact": lambda: pruner.compact(messages, budget),
    }
    yield from ((f"`pruner.{label}`", timed(call)) for label, call in calls.items())

    async def tools() -> list[tuple[str, float]]:
        server, rows = StdioServerParameters(command=str(CTXPRUNE), args=["mcp"], env=dict(os.environ)), []
        async with Client(server) as client:
            given = {"pack": {}, "read": {"path": file}, "show": {"target": target}, "find": {"name": name}}
            for tool, arguments in given.items():
                seconds = []
                for _ in range(RUNS + 1):
                    started, task = time.perf_counter(), {"task": next(tasks)} if tool in ("pack", "read") else {}
                    assert not (await client.call_tool(tool, arguments | task)).is_error
                    seconds.append(time.perf_counter() - started)
                rows.append((f"MCP `{tool}`", median(seconds[1:])))
        return rows

    yield from asyncio.run(tools())


def proxy_rows(home: Path, history_tokens: int) -> Rows:
    """The delay added to a request that needs no compaction. proxy_load.py times compactions."""
    texts = [json.dumps(message["content"]) for message in conversation(history_tokens)]
    chat = [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(texts)]
    with Upstream() as upstream, Proxy(home, upstream.url, "--window", "900k", "--tokenizer", "o200k_base") as proxy:
        for route in ROUTES:
            request = {"model": "m", "input" if "responses" in route else "messages": chat, "stream": False}
            body = json.dumps(request | ({"max_tokens": 99} if route == ROUTES[0] else {})).encode()
            through, direct = (
                timed(lambda url=url + route, body=body: urllib.request.urlopen(url, body).read())
                for url in (proxy.url, upstream.url)
            )
            yield f"Proxy `{route}`, added", through - direct


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs=2, type=Path)
    columns = []
    for repository, history_tokens in zip(parser.parse_args().repositories, (10_000, 200_000), strict=True):
        with tempfile.TemporaryDirectory() as home:
            # `install` must reach only the scratch home.
            kept = {"PATH": os.environ["PATH"], "HOME": home}
            os.environ.clear()
            os.environ.update(kept)
            with contextlib.chdir(repository):
                rows = dict(code_rows(Path(home), history_tokens))
            columns.append(rows | dict(proxy_rows(Path(home, "proxy"), history_tokens)))
    print("| Milliseconds | Small | Large |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{1000 * column[name]:,.0f}' for column in columns)} |")


if __name__ == "__main__":
    main()
