"""The proxy's added delay at 100k tokens, and fifty streams at once with resets and a kill.

python -m benchmarks.proxy_load
"""

import json
import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from pruner.tokens import load
from tests.proxy.mock import Upstream
from tests.proxy.process import Proxy
from tests.proxy.storm import Storm
from tests.proxy.talks import RULE

SOURCES = sorted(Path(json.__file__).parents[1].glob("*.py"))  # real code, from the standard library
TOKENS, TURNS, CONVERSATIONS = 100_000, 15, 5


def reads(skip):
    """A tool call and its result, with the result's tokens."""
    for path in SOURCES[skip:]:
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        for start in range(0, min(len(lines), 480), 80):
            id_, text = f"{path.stem}_{start}", "\n".join(lines[start : start + 80]) or "(empty)"
            arguments = {"file_path": path.name, "offset": start + 1, "limit": 80}
            call = [{"type": "text", "text": f"On to {path.name}."}]
            call.append({"type": "tool_use", "id": id_, "name": "Read", "input": arguments})
            result = [{"type": "tool_result", "tool_use_id": id_, "content": text}]
            yield [{"role": "assistant", "content": call}, {"role": "user", "content": result}], load().count(text)


def delay(proxy, upstream, messages):
    """Seconds through the proxy, less seconds straight to the upstream; and whether it was compacted."""
    body = json.dumps({"model": "m", "max_tokens": 4096, "messages": messages}).encode()
    seconds = []
    for url in (upstream.url, proxy.url):
        upstream.received.clear()
        start = time.perf_counter()
        urllib.request.urlopen(f"{url}/v1/messages", body).read()
        seconds.append(time.perf_counter() - start)
    return seconds[1] - seconds[0], len(upstream.received[0][3]) < 0.8 * len(body)


def delays(home):
    rows = {"before any compaction": [], "at a compaction": [], "between compactions": []}
    options = ("--window", "200k", "--threshold", int(1.15 * TOKENS), "--tokenizer", "o200k_base")
    with Upstream() as upstream, Proxy(home, upstream.url, *options) as proxy:
        for number in range(CONVERSATIONS):
            messages, tokens, since = [{"role": "user", "content": f"Review this ({number}). {RULE}"}], 0, 0
            for turn, size in reads(20 * number):
                messages, tokens = messages + turn, tokens + size
                if tokens < 0.95 * TOKENS:
                    continue
                seconds, is_compacted = delay(proxy, upstream, messages)
                since += is_compacted
                rows[list(rows)[min(since, 2)]].append(1000 * seconds)
                if since > TURNS:
                    break
    print(f"{'added delay, ms':24} requests   median  longest")
    for name, values in rows.items():
        print(f"{name:24} {len(values):8} {statistics.median(values):8.1f} {max(values):8.1f}")


def streams(home, rounds=160):
    storm = Storm(50)
    with storm.upstream, Proxy(home, storm.upstream.url, "--window", "8k") as proxy:
        memory = {}
        for number in range(1, rounds + 1):
            storm.round(proxy, kill=number == 8)
            if number % 16 == 0:
                memory[number] = psutil.Process(proxy.process.pid).memory_info().rss / 1e6
        compactions = len(proxy.stats()["compactions"])
    print(f"\n50 streams, {rounds} rounds, {compactions} compactions:", dict(storm.outcomes))
    print("MB after round", ", ".join(f"{number}: {size:.0f}" for number, size in memory.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        delays(Path(folder, "delays"))
        streams(Path(folder, "streams"))
