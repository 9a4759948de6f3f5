"""Counts by asking a llama.cpp server."""

import functools
import http.client
import json
import os
import urllib.request

from pruner.errors import PrunerError


class ServerTokenizer:
    def __init__(self, url: str) -> None:
        self.name = url.rstrip("/").removesuffix("/v1")
        if not url.startswith(("http://", "https://")) or "@" in url:
            raise PrunerError("a tokenizer's URL looks like http://127.0.0.1:8080; a key goes in LLAMA_API_KEY")
        # The text is the user's code: it goes to this server, not to whatever HTTP_PROXY names.
        self._open = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        self._remembered = functools.lru_cache(maxsize=1024)(self._ask)

    def count(self, text: str) -> int:
        return self._remembered(text) if text else 0

    def _ask(self, text: str) -> int:
        body = {"content": text, "add_special": False, "parse_special": False}
        data = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        try:
            request = urllib.request.Request(f"{self.name}/tokenize", data, {"Content-Type": "application/json"})
            if key := os.environ.get("LLAMA_API_KEY"):
                request.add_unredirected_header("Authorization", f"Bearer {key.strip()}")
            with self._open(request, timeout=60) as response:
                return len(json.load(response)["tokens"])
        except (OSError, http.client.HTTPException) as error:
            raise PrunerError(f"{self.name}/tokenize did not answer: {getattr(error, 'reason', error)}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise PrunerError(f"{self.name} is not a llama.cpp server: /tokenize gave no tokens") from error
