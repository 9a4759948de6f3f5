"""A scripted model server on loopback that records what it receives."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.clients.streams import STREAMS, Reply


@dataclass(frozen=True)
class Failure:
    status: int
    body: dict


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def items(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def text(self):
        """Every string of the conversation."""
        return "\n".join(strings(self.items))

    def result(self, call):
        """The text that the client sent back for a tool call."""
        for item in self.items:
            blocks = item["content"] if isinstance(item.get("content"), list) else []
            for part in (item, *blocks):
                if call.id in (part.get("tool_use_id"), part.get("tool_call_id")):
                    return "\n".join(strings(part["content"]))
                if part.get("call_id") == call.id and "output" in part:
                    return "\n".join(strings(part["output"]))
        raise LookupError(f"no result for {call}")


def strings(value):
    if isinstance(value, dict):
        value = [inner for key, inner in value.items() if key != "type"]
    if isinstance(value, list):
        return [string for inner in value for string in strings(inner)]
    return [value] if isinstance(value, str) else []


class ModelServer(ThreadingHTTPServer):
    """Answers each model request with the next step of `script`, and after the last with `fallback`.

    A step is a Reply, a Failure, or a function from the Request to one of them.
    """

    def __init__(self, script=(), fallback=Reply("Done.")):  # noqa: B008
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.fallback = list(script), fallback
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if self.script else self.fallback
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self._send(426 if self.headers.get("Upgrade") else 404, b"")

    do_HEAD = do_GET

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        if path.endswith("/count_tokens"):
            return self._send(200, json.dumps({"input_tokens": len(raw) // 4}).encode())
        stream = next((stream for ending, stream in STREAMS.items() if path.endswith(ending)), None)
        if stream is None:
            return self._send(404, b"{}")
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(raw))
        reply = self.server.answer(request)
        if isinstance(reply, Failure):
            return self._send(reply.status, json.dumps(reply.body).encode())
        return self._send(200, stream(reply, request.body["model"]), "text/event-stream")

    def _send(self, status, body, content_type="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
