import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pruner.history import RESTATE_PROMPT, Summarizer, check_restatement, compact, size
from tests.history import talks
from tests.history.talks import chat, reply, section, summary_of, user, work

RULE = "Do not add new dependencies."
HISTORY = chat([*work(2), reply("Caching the exchange rates did not help."), user(RULE), *work(14, 2)])
FILES = [f"src/part{n}.py: rounds half to even" for n in range(16)]
GOOD = {"goal": "Round invoice totals half to even.", "status": "Most parts are converted.", "files": FILES}


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            served.requests.append(
                (self.path, self.headers, json.loads(self.rfile.read(int(self.headers["content-length"]))))
            )
            if served.hang:
                released.wait(5)
                return
            text = served.notes if isinstance(served.notes, str) else json.dumps(served.notes)
            answer = {"choices": [{"message": {"content": text}, "finish_reason": served.finish}]}
            if self.path.endswith("/messages"):
                answer = {"content": [{"type": "text", "text": f"Here:\n{text}"}], "stop_reason": "end_turn"}
            self.send_response(served.status)
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    released = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.notes, served.finish, served.status, served.hang = [], GOOD, "stop", 200, False
        served.url = f"http://127.0.0.1:{served.server_port}/v1"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        released.set()
        served.shutdown()


@pytest.mark.parametrize(
    ("path", "header", "key"), [("", "authorization", "Bearer k"), ("/messages", "x-api-key", "k")]
)
def test_a_model_writes_the_middle_layer(server, path, header, key):
    done = compact(HISTORY, 2000, summarizer=Summarizer("small", server.url + path, "k", prompt="Be terse."))
    summary = summary_of(done.history)
    assert (done.event.strategy, done.event.notes) == ("model", ())
    assert "Most parts are converted." in summary
    assert RULE in section(summary, "Constraints")
    assert size(done.history) <= 2000
    _, headers, request = server.requests[0]
    assert (headers[header], request["model"]) == (key, "small")
    assert "Be terse." in json.dumps(request)


def test_a_small_window_gets_pieces_that_fit(server):
    compact(HISTORY, 2000, summarizer=Summarizer("small", server.url, window=2048))
    requests = [request for _, _, request in server.requests]
    assert len(requests) > 3
    assert all(size(request["messages"]) + request["max_tokens"] <= 2048 for request in requests)
    assert "Most parts are converted." in json.dumps(requests[1])


def test_no_secret_or_providers_key_is_sent_to_another_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2
    compact(chat([talks.shell("env", f"TOKEN={key}"), *work(16)]), 2000, summarizer=Summarizer("small", server.url))
    assert "TOKEN=" in json.dumps(server.requests[0][2])
    assert all("authorization" not in headers and key not in json.dumps(body) for _, headers, body in server.requests)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"notes": GOOD | {"goal": ""}}, "goal is missing"),
        ({"notes": GOOD | {"goal": "Write a poem about autumn."}}, "not one that the user gave"),
        ({"notes": GOOD | {"next_steps": ["Add new dependencies"]}}, "rewords the user's"),
        ({"notes": GOOD | {"files": FILES[:2]}}, "does not name the changed file"),
        ({"notes": GOOD | {"done": ["Wrote bankers_round."]}}, "invents the name bankers_round"),
        ({"notes": GOOD | {"next_steps": ["Cache the exchange rates"]}}, "already abandoned"),
        ({"notes": "Sure! Here is a summary."}, "not the JSON"),
        ({"finish": "length"}, "cut off"),
        ({"status": 500}, "500"),
        ({"status": 302}, "302"),
        ({"hang": True}, "timed out"),
    ],
)
def test_a_bad_summary_gives_way_to_the_model_free_one(server, fault, reason):
    vars(server).update(fault)
    done = compact(HISTORY, 2000, summarizer=Summarizer("small", server.url, timeout=0.2 if server.hang else 30))
    assert reason in done.event.notes[0]
    assert done.history == compact(HISTORY, 2000).history


def test_three_failures_in_a_row_end_the_calls(server):
    summarizer = Summarizer("small", server.url)
    called = []
    for server.status in (500, 500, 200, 500, 500, 500, 200):
        server.requests.clear()
        done = compact(HISTORY, 2000, summarizer=summarizer)
        called.append(bool(server.requests))
    assert called == [True] * 6 + [False]
    assert "no longer called" in done.event.notes[0]


def test_the_command_takes_a_model(ctxprune, server, tree):
    tree({"prompt.txt": "Be terse."})
    options = ["--summary-model", "small", "--summary-url", server.url, "--summary-prompt", "prompt.txt"]
    done = ctxprune("compact", "-", "-b", 2000, *options, stdin=json.dumps(HISTORY))
    assert done.stderr.endswith("(model)\n")
    assert server.requests[0][2]["messages"][0]["content"].startswith("Be terse.")


@pytest.mark.parametrize(
    ("answer", "problems"),
    [
        (f'**Task:** make invoice totals round to even\n- Rule 1: "{RULE}"', []),
        ("Task: round the invoice totals", ["a rule is missing"]),
        ("Task: round the invoice totals\nRule: Avoid dependencies.", ["not the user's words", "a rule is missing"]),
        (f"Task: deploy the web site\nRule: {RULE}", ["the goal is not one that the user gave"]),
    ],
)
def test_an_agents_restatement_is_checked(answer, problems):
    history = [*compact(HISTORY, 2000).history, {"role": "user", "content": RESTATE_PROMPT}]
    assert [problem.partition(":")[0] for problem in check_restatement(answer, history)] == problems


@pytest.mark.skipif("CTXPRUNE_TEST_LLAMA" not in os.environ, reason="set CTXPRUNE_TEST_LLAMA to a llama.cpp server")
def test_a_real_local_model_cannot_harm_the_rules():
    summarizer = Summarizer("local", os.environ["CTXPRUNE_TEST_LLAMA"] + "/v1", window=4096, timeout=600)
    done = compact(chat([*work(1)[:2], user(RULE), *work(1, 1)[:2]]), 300, summarizer=summarizer)
    assert RULE in section(summary_of(done.history), "Constraints")
    assert size(done.history) <= 300
    assert done.event.strategy != "trim"
    assert not any("call failed" in note or "unknown shape" in note for note in done.event.notes)
    assert (done.event.strategy == "model") != bool(done.event.notes)
