"""Small local models. With CTXPRUNE_TEST_LLAMA or CTXPRUNE_TEST_OLLAMA set, the real servers are tested too.

The real llama.cpp needs `-c 4096 -np 1`; the real Ollama needs a model named smol and a context of 4,096.
"""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.proxy.local_servers import FakeLlama, FakeOllama, Recorder
from tests.proxy.talks import KEY, RULE, SCHEMA, source

EXAMPLE = Path(__file__).parents[2] / "examples" / "local_model.py"


def real(variable):
    skip = pytest.mark.skipif(not os.environ.get(variable), reason=f"opt-in: set {variable} to the server's URL")
    return pytest.param(lambda _window: Recorder(os.environ[variable]), marks=skip, id=variable)


LLAMAS = [FakeLlama, real("CTXPRUNE_TEST_LLAMA")]
OLLAMAS = [FakeOllama, real("CTXPRUNE_TEST_OLLAMA")]


def reading(texts, **extra):
    messages = [{"role": "user", "content": RULE}]
    for n, text in enumerate(texts):
        arguments = {"path": f"{n}.txt"} if "options" in extra else json.dumps({"path": f"{n}.txt"})
        call = {"id": f"c{n}", "type": "function", "function": {"name": "read", "arguments": arguments}}
        messages.append({"role": "assistant", "content": "Reading.", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{n}", "content": text})
    return {"model": "smol", "stream": False, "messages": messages} | extra


def numbers(lines):
    """Three digits make one token of o200k_base, and three of the model's."""
    return "\n".join(str(7 ** (n + 99))[:45] for n in range(lines))


@pytest.mark.parametrize("make", LLAMAS)
def test_the_example_runs_ten_windows_with_no_overflow_and_keeps_the_first_rule(make):
    with make(4096) as server:
        done = subprocess.run(
            [sys.executable, EXAMPLE, server.url, "--max-tokens", "6"], capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    assert int(re.findall(r"history +([\d,]+)", done.stdout)[-1].replace(",", "")) >= 10 * 4096
    assert server.faults == []
    assert max(tokens for _, tokens in server.chats) + 6 <= 4096
    assert all(runpy.run_path(EXAMPLE)["RULE"] in json.dumps(body) for body, _ in server.chats)
    print(done.stdout[-300:], done.stderr, "largest prompt:", max(tokens for _, tokens in server.chats))


def test_llamas_tools_and_template_count_and_its_key_is_the_clients(behind_proxy):
    locked = FakeLlama(4096)
    locked.key = KEY
    server, proxy = behind_proxy(locked, "--window", "32k")
    tools = [{"type": "function", "function": {"name": f"tool_{n}", "parameters": SCHEMA}} for n in range(25)]
    body = reading([source(str(n), 2) for n in range(12)], tools=tools, max_tokens=1000)
    assert proxy.post("/v1/chat/completions", body, {"Authorization": f"Bearer {KEY}"})[0] == 200
    assert server.faults == []
    assert server.chats[0][1] + 1000 <= 4096


def test_a_restarted_llamas_new_window_is_used(behind_proxy):
    server, proxy = behind_proxy(FakeLlama(8192))
    body = reading([source(str(n)) for n in range(5)])
    for server.window in (8192, 2048):
        assert proxy.post("/v1/chat/completions", body)[0] == 200
    assert (server.chats[0][0], server.faults) == (body, [])


@pytest.mark.parametrize("make", OLLAMAS)
@pytest.mark.parametrize("path", ["/api/chat", "/v1/chat/completions"])
def test_ollama_never_truncates_though_our_count_is_far_too_low(behind_proxy, make, path):
    server, proxy = behind_proxy(make(4096))
    limit = {"options": {"num_predict": 2}} if path == "/api/chat" else {"max_tokens": 2}
    assert proxy.post(path, reading([numbers(50), numbers(50)], **limit))[0] == 200
    [(sent, tokens)] = server.chats
    assert server.faults == []
    assert tokens < 3500
    assert "[ctxprune" in json.dumps(sent)
    assert RULE in sent["messages"][0]["content"]
    rules = {"model": "smol", "stream": False, "messages": [{"role": "system", "content": numbers(100)}]}
    rules["messages"].append({"role": "user", "content": "Hello."})
    assert proxy.post(path, rules | limit)[0] == 400
    assert len(server.chats) == 1


@pytest.mark.parametrize("make", OLLAMAS)
def test_ollamas_window_follows_num_ctx(behind_proxy, make):
    server, proxy = behind_proxy(make(4096))
    texts = [source(str(n), 4) for n in range(5)]
    for options in ({}, {"num_ctx": 1024}):
        assert proxy.post("/api/chat", reading(texts, options=options | {"num_predict": 2}))[0] == 200
    assert server.chats[0][1] > 1024 > server.chats[1][1]
    assert [done["trigger"] for done in proxy.stats()["compactions"]] == ["overflow"]
    assert "as Ollama reports it" in proxy.settings
