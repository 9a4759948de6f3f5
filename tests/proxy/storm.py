"""Many conversations streaming at once, with upstream resets and a killed proxy."""

import hashlib
import http.client
import json
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.proxy.mock import Upstream
from tests.proxy.talks import source


def pieces(tag):
    return [f'data: {{"for": "{tag}", "piece": {n}, "text": "{"x" * 500}"}}\n\n'.encode() for n in range(20)]


class Storm:
    """A client tries again until its reply is whole. `outcomes` counts every try, and every fault.

    A conversation lasts 16 rounds, so that over many rounds the load is steady.
    """

    def __init__(self, conversations):
        self.upstream = Upstream(self._respond)
        self.outcomes = Counter()
        self._talks = [[] for _ in range(conversations)]
        self._round, self._sent, self._lock = 0, {}, threading.Lock()

    def round(self, proxy, kill=False):
        """Every stream is half sent before any goes on."""
        self._round += 1
        self._sent.clear()
        self.upstream.received.clear()
        self._halfway, self._go_on = threading.Barrier(len(self._talks) + 1), threading.Event()
        with ThreadPoolExecutor(len(self._talks)) as pool:
            done = [pool.submit(self._turn, proxy, number) for number in range(len(self._talks))]
            self._halfway.wait(timeout=120)
            if kill:
                proxy.restart()
            self._go_on.set()
            for turn in done:
                turn.result()

    def _note(self, outcome):
        with self._lock:
            self.outcomes[outcome] += 1

    def _turn(self, proxy, number):
        tag, talk = f"{number}-{self._round}", self._talks[number]
        if self._round % 16 == 1:
            talk[:] = [{"role": "user", "content": f"Conversation <{number}>, begun in round {self._round}."}]
        call = {"id": tag, "type": "function", "function": {"name": "read", "arguments": f'{{"path": "{tag}.py"}}'}}
        talk.append({"role": "assistant", "content": None, "tool_calls": [call]})
        talk.append({"role": "tool", "tool_call_id": tag, "content": source(tag, 18)})
        for _ in range(3):
            try:
                status, data = proxy.post("/v1/chat/completions", {"model": "gpt-5", "user": tag, "messages": talk})
            except (http.client.HTTPException, OSError):
                self._note("broken off")
                self._go_on.wait()
                continue
            return self._note("whole" if (status, data) == (200, b"".join(pieces(tag))) else "WRONG REPLY")
        return self._note("LOST")

    def _respond(self, exchange):
        tag, digest = json.loads(exchange.data)["user"], hashlib.sha256(exchange.data).digest()
        number, is_first = int(tag.partition("-")[0]), tag not in self._sent
        if self._sent.setdefault(tag, digest) != digest:
            self._note("RETRY DIFFERED")
        if set(re.findall(rb"Conversation <(\d+)>", exchange.data)) != {b"%d" % number}:
            self._note("CROSSED REQUEST")
        exchange.start()
        for at, piece in enumerate(pieces(tag)):
            if at == 10 and is_first:
                self._halfway.wait(timeout=120)
                self._go_on.wait()
                if (number + self._round) % 7 == 0:
                    return exchange.reset()
            exchange.piece(piece)
        return exchange.piece(b"")
