"""Stand-ins for llama.cpp and Ollama, and a recorder to put before the real ones."""

import json
import re
import urllib.error
import urllib.request

from tests.proxy.mock import Upstream, overflow_error


def tokenize(text):
    """Like many small models' tokenizers, it spends a token on every digit and sign."""
    return re.findall(r"[A-Za-z]{1,8}|\S", text)


def render(body):
    turns = [f"<|{message['role']}|>\n{message.get('content') or ''}<|end|>\n" for message in body["messages"]]
    return json.dumps(body.get("tools", "")) + "".join(turns) + "<|assistant|>"


class Local(Upstream):
    """`chats` holds (body, prompt tokens) of each request that was run, and `faults` what went wrong."""

    def __init__(self, window=None):
        super().__init__()
        self.window, self.chats, self.faults = window, [], []

    def serve(self, exchange):
        path = exchange.path.partition("?")[0]
        exchange.whole(*self.route(path, json.loads(exchange.data or "{}"), exchange))

    def complete(self, body, tokens):
        self.chats.append((body, tokens))
        message = {"role": "assistant", "content": "Noted."}
        usage = {"usage": {"prompt_tokens": tokens}, "prompt_eval_count": tokens}
        return {"choices": [{"message": message}], "message": message} | usage, 200


class FakeLlama(Local):
    key = None

    def route(self, path, body, exchange):
        if self.key and exchange.headers["Authorization"] != f"Bearer {self.key}":
            return {}, 401
        if path == "/props":
            return {"default_generation_settings": {"n_ctx": self.window}}, 200
        if path == "/tokenize":
            return {"tokens": [0] * len(tokenize(body["content"]))}, 200
        if path == "/apply-template":
            return {"prompt": render(body)}, 200
        if path != "/v1/chat/completions":
            return {}, 404
        tokens = len(tokenize(render(body)))
        if tokens <= self.window:
            return self.complete(body, tokens)
        self.faults.append("overflow")
        return {"error": {"type": "exceed_context_size_error", "n_prompt_tokens": tokens, "n_ctx": self.window}}, 400


class FakeOllama(Local):
    loaded = None

    def route(self, path, body, _exchange):
        if path == "/api/ps":
            return {"models": [{"name": "smol:latest", "context_length": self.loaded}] if self.loaded else []}, 200
        if path not in ("/api/chat", "/v1/chat/completions"):
            return {}, 404
        native = body if path == "/api/chat" else {}
        self.loaded = min(8192, native.get("options", {}).get("num_ctx", self.window))
        if not body["messages"]:
            return {"done_reason": "load"}, 200
        tokens = len(tokenize(render(body)))
        if native.get("_debug_render_only"):
            kept = body["messages"][tokens > self.loaded :]
            return {"_debug_info": {"rendered_template": render({"messages": kept})}}, 200
        if tokens > self.loaded and native.get("truncate") is False:
            return overflow_error(path, tokens, self.loaded), 400
        if tokens > self.loaded:
            self.faults.append("truncated")
        return self.complete(body, min(tokens, self.loaded))


class Recorder(Local):
    """Passes everything on to a real server."""

    def __init__(self, url):
        super().__init__()
        self._url = url

    def route(self, path, body, exchange):
        request = urllib.request.Request(self._url + exchange.path, exchange.data or None)
        request.add_header("Content-Type", "application/json")
        try:
            with urllib.request.urlopen(request) as response:
                answer = json.load(response)
        except urllib.error.HTTPError as error:
            self.faults += [error.code] * (path == "/v1/chat/completions")
            return error.read(), error.code
        if tokens := answer.get("prompt_eval_count") or answer.get("usage", {}).get("prompt_tokens"):
            self.chats.append((body, tokens))
        return answer, 200
