"""Replay real agent histories turn by turn through the proxy, and count what reaches the model.

    python -m benchmarks.proxy_replay HISTORIES.jsonl.gz RULES.json [--window 32000] [--cliff PATH/TO/cliff]

Each history gets three user rules, at 10%, 35% and 60% of its length. Every assistant message is one request
that holds all before it. Cost takes the messages that begin the last request too as cache reads, at 0.1,
and all others as cache writes, at 1.25. Tokens are counted here with tiktoken, not by ctxprune.
"""

import argparse
import contextlib
import functools
import gzip
import itertools
import json
import random
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path

import tiktoken

from tests.clients.server import strings
from tests.proxy.mock import Upstream, overflow_error
from tests.proxy.process import Proxy

MASK = "[old tool output omitted]"


@functools.cache
def count(text):
    return len(tiktoken.get_encoding("o200k_base").encode_ordinary(text))


def text_of(message):
    return "\n".join(strings(message.get("content")))


def size(messages):
    functions = [call["function"] for message in messages for call in message.get("tool_calls") or []]
    calls = sum(count(function["name"]) + count(function["arguments"]) for function in functions)
    return calls + sum(4 + count(text_of(message)) for message in messages)


def head_length(messages):
    return next(at for at, message in enumerate(messages) if message["role"] == "user") + 1


def with_rules(record, all_rules):
    """The messages, and each rule under the id of the message that gives it."""
    messages, rules = list(record["messages"]), {}
    for rule, share in zip(random.Random(record["id"]).sample(all_rules, 3), (0.6, 0.35, 0.1), strict=True):
        at = max(head_length(messages), int(len(record["messages"]) * share))
        while messages[at]["role"] == "tool":
            at -= 1
        messages.insert(at, {"role": "user", "content": rule["message"].replace("{}", rule["rule"])})
        rules[id(messages[at])] = rule["rule"]
    return messages, rules


def masking(limit, down_to):
    """Past `limit`, blank the oldest tool results but the last three, then drop the oldest turns, to `down_to`."""
    state = {"seen": [], "sent": []}

    def send(history):
        is_next = history[: len(state["seen"])] == state["seen"]
        sent = state["sent"] + history[len(state["seen"]) :] if is_next else list(history)
        if (tokens := size(sent)) > limit:
            for at in [at for at, message in enumerate(sent) if message["role"] == "tool"][:-3]:
                if tokens > down_to and count(text_of(sent[at])) > count(MASK):
                    tokens -= count(text_of(sent[at])) - count(MASK)
                    sent[at] = sent[at] | {"content": MASK}
            head = head_length(sent)
            while len(sent) > head and (tokens > down_to or sent[head]["role"] == "tool"):
                tokens -= size([sent.pop(head)])
        state.update(seen=history, sent=sent)
        return [sent]

    return contextlib.nullcontext(send)


@contextlib.contextmanager
def through(start, window):
    """`start` runs a proxy before a model that reports usage and refuses what is over the window."""

    def respond(exchange):
        tokens = size(json.loads(exchange.data or '{"messages": []}')["messages"])
        if tokens > window:
            return exchange.whole(overflow_error("/chat/completions", tokens, window), 400)
        return exchange.whole({"choices": [], "usage": {"prompt_tokens": tokens}})

    with tempfile.TemporaryDirectory() as home, Upstream(respond) as model, start(Path(home), model.url) as url:

        def send(history):
            model.received.clear()
            body = json.dumps({"model": "gpt-5", "messages": history}).encode()
            request = urllib.request.Request(f"{url}/v1/chat/completions", body, {"Content-Type": "application/json"})
            with contextlib.suppress(urllib.error.HTTPError):
                urllib.request.urlopen(request).read()
            return [json.loads(data)["messages"] for *_, data in model.received]

        yield send


def ctxprune(window):
    @contextlib.contextmanager
    def start(home, upstream):
        with Proxy(home, upstream, "--window", window) as proxy:
            yield proxy.url

    return start


def cliff(program, threshold):
    @contextlib.contextmanager
    def start(home, upstream):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [program, "serve", "--port", str(port), "--threshold", str(threshold)]
        command += ["--openai-upstream", upstream, "--anthropic-upstream", upstream]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env={"HOME": str(home)}, **quiet) as process:
            try:
                while process.poll() is None:
                    with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.1)
                yield f"http://127.0.0.1:{port}"
            finally:
                process.kill()

    return start


def replay(send, histories, window):
    """`send` gives every try that reached the model. A try that is refused costs nothing."""
    total = Counter()
    for messages, rules in histories:
        last = []
        for at in range(head_length(messages), len(messages)):
            if messages[at]["role"] != "assistant":
                continue
            tries = send(messages[:at])
            sent = tries[-1] if tries else []
            same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(last, sent, strict=False)))
            tokens, cached = size(sent), size(sent[:same])
            given = [rules[id(message)] for message in messages[:at] if id(message) in rules]
            text = "\n".join(map(text_of, sent))
            total.update(requests=1, tokens=tokens, cost=0.1 * cached + 1.25 * (tokens - cached))
            total.update(over=not tries or size(tries[0]) > window, breaks=same < len(last))
            total.update(ruled=bool(given), kept=bool(given) and all(rule in text for rule in given))
            last = sent
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", type=Path)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--window", type=int, default=32_000)
    parser.add_argument("--cliff", help="the cliff program, from cliffcompaction on PyPI")
    parser.add_argument("--every", type=int, default=1, help="take every Nth history")
    options = parser.parse_args()
    all_rules = json.loads(options.rules.read_text(encoding="utf-8"))
    with gzip.open(options.histories, "rt", encoding="utf-8") as file:
        histories = [with_rules(json.loads(line), all_rules) for line in file][:: options.every]
    window, trigger = options.window, int(0.65 * options.window)
    methods = {
        "everything": contextlib.nullcontext(lambda history: [history]),
        "ctxprune": through(ctxprune(window), window),
        "masking, at the window": masking(window, window),
        "masking, 65% down to 26%": masking(trigger, int(0.4 * trigger)),
    }
    for threshold in (trigger, int(0.875 * window)) if options.cliff else ():
        methods[f"cliff, threshold {threshold}"] = through(cliff(options.cliff, threshold), window)
    print(f"{'':26} requests  over window  cache breaks  fewer tokens  lower cost  with every rule")
    everything = None
    for name, method in methods.items():
        with method as send:
            total = replay(send, histories, window)
        everything = everything or total
        fewer, lower = (1 - total[measure] / everything[measure] for measure in ("tokens", "cost"))
        counts = f"{total['requests']:8} {total['over']:12} {total['breaks']:13}"
        print(f"{name:26} {counts} {fewer:13.1%} {lower:11.1%} {total['kept'] / total['ruled']:16.1%}", flush=True)


if __name__ == "__main__":
    main()
