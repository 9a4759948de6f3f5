"""What passes unchanged, and what is refused."""

import contextlib
import gzip
import http.client
import json
import signal
import socket
import sys
import threading
import zlib

import brotli
import psutil
import pytest

from pruner.proxy.codings import zstd
from tests.proxy.mock import Upstream
from tests.proxy.process import Proxy
from tests.proxy.talks import KEY, TALKS, source

SMALL = b'{ "model":"m",\n "messages":[{"role":"user","content":"h\\u00e9"}], "input":"h", "x":1.50 }'
CODINGS = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstd.compress, "br": brotli.compress}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    options = ("--window", "4k", "--max-body", 1)
    with Upstream() as upstream, Proxy(tmp_path_factory.mktemp("proxy"), upstream.url, *options) as proxy:
        yield upstream, proxy


@pytest.fixture
def upstream(running):
    running[0].received.clear()
    running[0].respond = lambda exchange: exchange.whole({"ok": True})
    return running[0]


@pytest.fixture
def proxy(running):
    return running[1]


def long_chat(topic):
    messages = [{"role": "user", "content": f"Look at {topic} \ud83d"}]
    for n in range(12):
        call = {"id": f"c{n}", "type": "function", "function": {"name": "read", "arguments": f'{{"path":"{n}.py"}}'}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{n}", "content": source(f"{topic}{n}")})
    return {"model": "gpt-5", "messages": messages, "unknown": {"kept": [1, None]}}


@pytest.mark.parametrize("path", [talk.path for talk in TALKS])
@pytest.mark.parametrize(
    "body", [SMALL, b"{not json", b"[]", b'{"messages": [1], "input": [{"role": 5}]}', b"[" * 9999]
)
def test_a_request_that_needs_no_change_keeps_its_bytes(upstream, proxy, path, body):
    sent = {"x-api-key": KEY, "anthropic-beta": "a,b", "Accept-Encoding": "gzip, br"}
    assert proxy.post(f"{path}?beta=true&q=a%2Fb+c", body, sent)[0] == 200
    [(_, target, headers, data)] = upstream.received
    assert (target, data) == (f"{path}?beta=true&q=a%2Fb+c", body)
    others = {"Host": upstream.url.removeprefix("http://"), "Content-Length": str(len(body))}
    assert {k.lower(): v for k, v in headers.items()} == {k.lower(): v for k, v in (sent | others).items()}


@pytest.mark.parametrize("path", ["/v1/messages/count_tokens", "/v1/responses/compact", "/v1/threads/t/messages"])
def test_other_paths_pass_however_long(upstream, proxy, path):
    body = json.dumps(long_chat("other")).encode()
    proxy.post(path, body)
    assert upstream.received[0][3] == body


@pytest.mark.parametrize("method", ["GET", "HEAD", "DELETE"])
def test_other_methods_pass(upstream, proxy, method):
    assert proxy.post("/v1/models/a%2Fb", method=method)[0] == 200
    assert upstream.received[0][:2] == (method, "/v1/models/a%2Fb")


@pytest.mark.parametrize("coding", CODINGS)
def test_compressed_requests(upstream, proxy, coding):
    small, long = CODINGS[coding](SMALL), long_chat(coding)
    for body in (small, CODINGS[coding](json.dumps(long).encode())):
        assert proxy.post("/v1/chat/completions", body, {"Content-Encoding": coding})[0] == 200
    (_, _, headers, data), (_, _, compacted_headers, compacted) = upstream.received
    assert (headers["Content-Encoding"], data) == (coding, small)
    assert "Content-Encoding" not in compacted_headers
    assert len(compacted) < len(json.dumps(long)) / 3
    assert json.loads(compacted)["unknown"] == long["unknown"]
    assert json.loads(compacted)["messages"][0]["content"].startswith(long["messages"][0]["content"])


@pytest.mark.parametrize("coding", CODINGS)
def test_a_compressed_overflow_error_is_understood(upstream, proxy, coding):
    error = CODINGS[coding](b'{"error": {"code": "context_length_exceeded"}}')
    answers = [(error, 400, [("Content-Encoding", coding)]), ({"ok": True},)]
    upstream.respond = lambda exchange: exchange.whole(*answers.pop(0))
    body = long_chat(f"error {coding}")
    assert proxy.post("/v1/chat/completions", body | {"messages": body["messages"][:9]})[0] == 200
    assert len(upstream.received[1][3]) < len(upstream.received[0][3])


@pytest.mark.parametrize("status", [200, 307, 400, 429, 529])
def test_a_response_keeps_its_status_headers_and_bytes(upstream, proxy, status):
    body = gzip.compress(b'{"error": "slow down", "usage": {"input_tokens": "many"}}')
    headers = [("content-encoding", "gzip"), ("retry-after", "7"), ("set-cookie", "a=1"), ("set-cookie", "b=2")]
    headers.append(("location", f"{upstream.url}/elsewhere"))
    upstream.respond = lambda exchange: exchange.whole(body, status, headers)
    for _ in range(2):
        with proxy.open("/v1/messages", SMALL) as response:
            assert (response.status, response.read()) == (status, body)
            assert response.getheaders()[:6] == [*headers, ("content-length", str(len(body)))]
    assert [(path, sent["Cookie"]) for _, path, sent, _ in upstream.received] == [("/v1/messages", None)] * 2


@pytest.mark.parametrize("path", [talk.path for talk in TALKS])
def test_each_piece_of_a_stream_arrives_before_the_next_is_written(upstream, proxy, path):
    pieces = [
        b'data: {"type": "response.created"}\n\n',
        b": ping\n\n",
        b"data: \xe2\x82",
        b"\xac\n\n",
        b"event: error\n",
    ]
    arrived = threading.Semaphore(0)

    def respond(exchange):
        exchange.start()
        for piece in pieces:
            exchange.piece(piece)
            assert arrived.acquire(timeout=30)
        exchange.piece(b"")

    upstream.respond = respond
    with proxy.open(path, SMALL) as response:
        for piece in pieces:
            assert response.read(len(piece)) == piece
            arrived.release()
        assert response.read() == b""


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_client_that_leaves_cancels_the_upstream_call(upstream, proxy, has_begun):
    waiting, cancelled = threading.Event(), threading.Event()

    def respond(exchange):
        if has_begun:
            exchange.start()
            exchange.piece(b": ping\n\n")
        waiting.set()
        with contextlib.suppress(ConnectionError):
            exchange.rfile.read(1)
        cancelled.set()

    upstream.respond = respond
    connection = http.client.HTTPConnection("127.0.0.1", proxy.port)
    connection.request("POST", "/v1/messages", SMALL)
    assert waiting.wait(30)
    assert not cancelled.is_set()
    connection.close()
    assert cancelled.wait(30)


def test_a_broken_stream_does_not_look_whole(upstream, proxy):
    upstream.respond = lambda exchange: (exchange.start(), exchange.piece(b"data: 1\n\n"), exchange.reset())
    with pytest.raises((http.client.IncompleteRead, ConnectionError, AssertionError)):
        assert proxy.post("/v1/messages", SMALL)[0] == 200
    assert "Traceback" not in proxy.log


def test_an_upstream_that_hangs_up_gives_a_502_that_names_no_key(upstream, proxy):
    upstream.respond = lambda exchange: exchange.reset()
    status, body = proxy.post(f"/v1/messages?key={KEY}", SMALL, {"x-api-key": KEY})
    assert (status, json.loads(body)["error"]["type"]) == (502, "api_error")
    assert KEY not in body.decode() + proxy.log


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "example.com"}, 403),
        ({"Host": "localhost.example.com:80"}, 403),
        ({"Connection": "Upgrade", "Upgrade": "websocket"}, 426),
        ({"Host": "LOCALHOST:1", "Sec-Fetch-Mode": "cors"}, 200),
    ],
)
def test_who_is_admitted(upstream, proxy, headers, status):
    assert proxy.post("/v1/responses", headers=headers, method="GET")[0] == status
    assert len(upstream.received) == (status == 200)


def test_nothing_goes_to_another_server(upstream, proxy):
    with Upstream() as other:
        host = other.url.removeprefix("http://")
        assert proxy.post(f"{other.url}/v1/models", headers={"Host": "localhost"}, method="GET")[0] == 400
        assert proxy.post(f"@{host}/v1/models", method="GET")[0] == 400
        assert proxy.post(f"//{host}/v1/models", headers={"X-Forwarded-Host": host}, method="GET")[0] == 200
    assert (len(upstream.received), other.received) == (1, [])


def test_it_listens_only_on_loopback(proxy):
    listening = [c.laddr.ip for c in psutil.Process(proxy.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_a_body_past_the_limit_is_refused(upstream, proxy):
    assert proxy.post("/v1/messages", headers={"Content-Length": "1000001"})[0] == 413
    assert proxy.post("/v1/files", iter([b"x" * 1000] * 1001), {"Connection": "keep-alive"})[0] == 413
    for coding, compress in CODINGS.items():
        assert proxy.post("/v1/messages", compress(b" " * 5_000_000), {"Content-Encoding": coding})[0] == 413
    assert upstream.received == []


@pytest.mark.parametrize(
    ("base", "asked", "reached"),
    [("/v1/", "/v1/models", "/v1/models"), ("/backend-api/codex", "/responses", "/backend-api/codex/responses")],
)
def test_the_printed_base_url_reaches_the_upstreams(behind_proxy, base, asked, reached):
    upstream, proxy = behind_proxy(Upstream(), base=base)
    assert f"OPENAI_BASE_URL={proxy.url}{asked.rpartition('/')[0]}\n" in proxy.settings
    proxy.post(asked, method="GET")
    assert upstream.received[0][1] == reached


def test_bad_options_get_one_line(ctxprune, upstream):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "takes a URL": ["--upstream", "localhost"],
            "takes no key": ["--upstream", upstream.url.replace("//", f"//me:{KEY}@")],
            "at least": ["--upstream", upstream.url, "--window", "32"],
            "in use": ["--upstream", upstream.url, "--port", taken.getsockname()[1]],
        }
        for cause, options in cases.items():
            done = ctxprune("proxy", *options)
            assert (done.returncode, done.stderr.count("\n")) == (1, 1)
            assert cause in done.stderr
            assert KEY not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to one process")
def test_an_interrupt_ends_it_quietly(behind_proxy):
    _, proxy = behind_proxy(Upstream())
    assert proxy.post("/v1/messages", SMALL)[0] == 200
    proxy.process.send_signal(signal.SIGINT)
    assert proxy.process.wait(30) == 130
    assert proxy.log.strip() == ""
