"""Upstreams for the proxy: one that a test drives by hand, and a strict model behind all four APIs."""

import dataclasses
import itertools
import json
import os
import socket
import struct
import sys
from http.server import BaseHTTPRequestHandler

from pruner.tokens import load
from tests.clients.server import Failure, ModelServer, Request, strings
from tests.clients.streams import STREAMS, Reply
from tests.proxy import rules


class Exchange(BaseHTTPRequestHandler):
    """One request. `data` is its body as it came."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.serve(self)

    do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

    def start(self, status=200, headers=(("Content-Type", "text/event-stream"),), length=None):
        self.send_response_only(status)
        for header in [*headers, ("Transfer-Encoding", "chunked") if length is None else ("Content-Length", length)]:
            self.send_header(*header)
        self.end_headers()

    def piece(self, data):
        """An empty one ends the response."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def whole(self, body, status=200, headers=(("Content-Type", "application/json"),)):
        data = body if isinstance(body, bytes) else json.dumps(body, indent=1).encode()
        self.start(status, headers, len(data))
        self.wfile.write(data * (self.command != "HEAD"))

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()

    def log_message(self, *_):
        pass


class Upstream(ModelServer):
    """Gives each request to `respond`, and keeps (method, path, headers, bytes) of each in `received`."""

    request_queue_size = 256

    def __init__(self, respond=lambda exchange: exchange.whole({"ok": True}), **options):
        super().__init__(**options)
        self.RequestHandlerClass = Exchange
        self.respond, self.received = respond, []

    def serve(self, exchange):
        if exchange.command == "GET" and exchange.path.endswith(("/props", "/api/ps")):
            return exchange.whole({}, 404)
        self.received.append((exchange.command, exchange.path, exchange.headers, exchange.data))
        return self.respond(exchange)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # tests hang up on purpose
            super().handle_error(request, client_address)


def _without(value, names):
    if isinstance(value, dict):
        return {key: _without(inner, names) for key, inner in value.items() if key not in names}
    return [_without(inner, names) for inner in value] if isinstance(value, list) else value


class StrictModel(Upstream):
    """Rejects what the real APIs reject. Its own tokens are `density` for each of o200k_base's.

    `requests` are those that it accepted, `sizes` their tokens, and `rejected` the reasons for the others.
    """

    def __init__(self, window, density=1.15, **options):
        super().__init__(self._respond, **options)
        self.window, self.density = window, density
        self.sizes, self.rejected, self.issued = [], [], []

    def count(self, body):
        prompt = [body.get(name) for name in ("system", "instructions", "messages", "input")]
        hidden = ("signature", "encrypted_content", "id", "call_id", "tool_call_id", "tool_use_id", "cache_control")
        text = "\n".join([*strings(_without(prompt, hidden)), json.dumps(body.get("tools", ""))])
        return round(load().count(text) * self.density)

    def prefix_breaks(self, requests=None):
        """How often a request did not begin with the one before it."""
        sent = [rules.bare(request.items) for request in requests or self.requests]
        return sum(later[: len(earlier)] != earlier for earlier, later in itertools.pairwise(sent))

    def _respond(self, exchange):
        path = exchange.path.partition("?")[0]
        if path.endswith("/count_tokens"):
            return exchange.whole({"input_tokens": self.count(json.loads(exchange.data))})
        route = next((ending for ending in (*STREAMS, "/api/chat") if path.endswith(ending)), None)
        if route is None or exchange.command != "POST":
            return exchange.whole({}, 404)
        body = json.loads(exchange.data)
        tokens = self.count(body)
        request = Request(exchange.path, {name.lower(): value for name, value in exchange.headers.items()}, body)
        reply = self._objection(route, body, tokens) or self.answer(request)
        if isinstance(reply, Failure):
            return exchange.whole(reply.body, reply.status)
        self.sizes.append(tokens)
        stream = self._write(route, body, dataclasses.replace(reply, input_tokens=tokens))
        kind = "application/x-ndjson" if route == "/api/chat" else "text/event-stream"
        return exchange.whole(stream, headers=[("Content-Type", kind)])

    def _objection(self, route, body, tokens):
        checks = {"/messages": rules.check_anthropic, "/chat/completions": rules.check_chat}
        checks |= {"/responses": lambda body: rules.check_responses(body, self.issued), "/api/chat": rules.check_ollama}
        try:
            checks[route](body)
        except rules.InvalidError as error:
            self.rejected.append(str(error))
            return Failure(400, {"type": "error", "error": {"type": "invalid_request_error", "message": str(error)}})
        if tokens <= self.window:
            return None
        if route == "/api/chat" and body.get("truncate") is not False:
            self.rejected.append("truncated in silence")
            return None
        self.rejected.append("too long")
        return Failure(400, overflow_error(route, tokens, self.window))

    def _write(self, route, body, reply):
        if route == "/api/chat":
            return ollama_stream(reply, body["model"])
        signature = rules.sign(body, reply.thinking) if route == "/messages" else os.urandom(24).hex()
        stream = STREAMS[route](dataclasses.replace(reply, signature=signature), body["model"])
        if route == "/responses":
            self.issued.append(json.loads(stream.rpartition(b"data: ")[2])["response"]["output"])
        return stream


def overflow_error(route, tokens, window):
    if route == "/messages":
        message = f"prompt is too long: {tokens} tokens > {window} maximum"
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    if route == "/api/chat":
        return {"error": "the input length exceeds the context length"}
    message = "Your input exceeds the context window of this model."
    if route == "/chat/completions":
        message = f"This model's maximum context length is {window} tokens. Your messages resulted in {tokens} tokens."
    return {"error": {"message": message, "type": "invalid_request_error", "code": "context_length_exceeded"}}


def ollama_stream(reply: Reply, model):
    calls = [{"function": {"name": call.name, "arguments": call.arguments}} for call in reply.calls]
    said = {"role": "assistant", "content": reply.text} | ({"tool_calls": calls} if calls else {})
    end = {"message": {"role": "assistant", "content": ""}, "done": True, "prompt_eval_count": reply.input_tokens}
    return "".join(
        json.dumps({"model": model} | line) + "\n" for line in ({"message": said, "done": False}, end)
    ).encode()
