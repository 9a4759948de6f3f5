"""When compaction fails, and when the upstream says that a request is too long."""

import json
import threading

import anthropic
import ollama
import openai
import pytest

from tests.clients.server import Failure
from tests.proxy.mock import StrictModel, Upstream, overflow_error
from tests.proxy.talks import RULE, TALKS, AnthropicTalk, ChatTalk, OllamaTalk, ResponsesTalk, reader, source

CREATED = b'data: {"type": "response.created", "response": {"error": null}}\n\n'
FAILED = b'data: {"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}}\n\n'
DELTA = b'data: {"type": "response.output_text.delta"}\n\n'


def grown(talk, steps):
    with StrictModel(10**6, fallback=reader()) as model:
        return talk(model.url).run(steps).body()


@pytest.mark.parametrize("talk", TALKS)
def test_an_upstream_overflow_is_retried_smaller_and_not_met_again(behind_proxy, talk):
    model, proxy = behind_proxy(StrictModel(5000, fallback=reader()), "--window", "20k")
    talk(proxy.url).run(24)
    assert 1 <= len(model.rejected) <= 2
    assert set(model.rejected) == {"too long"}
    assert RULE in model.requests[-1].text
    assert proxy.stats()["compactions"][0]["trigger"] == "upstream"


def test_a_second_overflow_reaches_the_client_as_it_came(behind_proxy):
    failure = Failure(400, overflow_error("/responses", 0, 0))
    model, proxy = behind_proxy(StrictModel(10**6, fallback=failure), "--window", "20k")
    status, body = proxy.post(ChatTalk.path, grown(ChatTalk, 8))
    assert (status, body) == (400, json.dumps(failure.body, indent=1).encode())
    assert len(model.requests) == 2


def test_an_overflow_inside_a_stream_is_retried_or_if_late_remembered(behind_proxy):
    streams = [CREATED + FAILED, CREATED + DELTA, CREATED + DELTA, CREATED + DELTA]

    def respond(exchange):
        exchange.start()
        exchange.piece(streams.pop(0))
        if len(streams) == 1:
            assert has_read.wait(30)
            exchange.piece(FAILED)
        exchange.piece(b"")

    has_read = threading.Event()
    upstream, proxy = behind_proxy(Upstream(respond), "--window", "20k")
    assert proxy.post(ResponsesTalk.path, grown(ResponsesTalk, 8)) == (200, CREATED + DELTA)
    late = grown(ResponsesTalk, 8)
    with proxy.open(ResponsesTalk.path, late) as response:
        has_read.set()
        assert response.read() == CREATED + DELTA + FAILED
    proxy.post(ResponsesTalk.path, late)
    sizes = [len(data) for *_, data in upstream.received]
    assert sizes[1] < sizes[0] / 2
    assert sizes[3] < sizes[2] / 2


def test_words_that_cannot_fit_get_each_apis_own_error(behind_proxy):
    upstream, proxy = behind_proxy(Upstream(), "--window", 1000)
    system = "Follow every one of these rules. " * 300
    with pytest.raises(anthropic.BadRequestError, match=r"prompt is too long: \d+ tokens > 1000 maximum"):
        AnthropicTalk(proxy.url, system=system).step()
    with pytest.raises(ollama.ResponseError, match="the input length exceeds the context length"):
        OllamaTalk(proxy.url, system).step()
    for talk in (ChatTalk(proxy.url, system), ResponsesTalk(proxy.url, instructions=system)):
        with pytest.raises(openai.BadRequestError) as refused:
            talk.step()
        assert refused.value.code == "context_length_exceeded"
    assert upstream.received == []


def test_if_compaction_fails_the_original_goes_on_where_it_fits(behind_proxy):
    upstream, proxy = behind_proxy(Upstream(), "--window", 4000)
    orphan = {"role": "tool", "tool_call_id": "nobody", "content": source("a.py", 75)}
    messages = [{"role": "user", "content": "Hello."}, orphan]
    fits = json.dumps({"model": "gpt-5", "messages": messages}, indent=2).encode()
    assert proxy.post(ChatTalk.path, fits)[0] == 200
    assert "not compacted" in proxy.log
    status, body = proxy.post(ChatTalk.path, {"model": "gpt-5", "messages": [*messages, orphan]})
    assert (status, json.loads(body)["error"]["code"]) == (400, "context_length_exceeded")
    assert [data for *_, data in upstream.received] == [fits]


def test_room_is_kept_for_the_reply(behind_proxy):
    model, proxy = behind_proxy(StrictModel(8000, fallback=reader()), "--window", 8000)
    ChatTalk(proxy.url, max_tokens=3900).run(20)
    assert max(model.sizes) + 3900 <= 8000


def test_a_ratio_learned_elsewhere_is_no_ground_for_refusal(behind_proxy):
    model, proxy = behind_proxy(StrictModel(8000, density=3), "--window", 8000)
    ChatTalk(proxy.url, "Mind this rule. " * 400).step()
    model.density = 1
    ChatTalk(proxy.url, "Mind that rule. " * 1000).step()
    assert model.sizes[1] > 4000
