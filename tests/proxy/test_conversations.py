"""Long conversations through the proxy, against a model that rejects what the real APIs reject."""

import copy
import itertools
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.proxy import rules
from tests.proxy.mock import StrictModel
from tests.proxy.talks import KEY, RULE, TALKS, AnthropicTalk, ChatTalk, ResponsesTalk, reader

WINDOW = 6000


@pytest.fixture
def strict(behind_proxy):
    return behind_proxy(StrictModel(WINDOW, fallback=reader()), "--window", WINDOW)


@pytest.mark.parametrize("talk", TALKS)
def test_an_sdk_passes_three_compactions_and_two_restarts(strict, talk):
    model, proxy = strict
    talking = talk(proxy.url).run(14)
    for _ in range(2):
        proxy.restart()
        talking.run(11)
    compactions = proxy.stats()["compactions"]
    assert model.rejected == []
    assert len(compactions) >= 3
    assert model.prefix_breaks() == len(compactions) <= 7
    assert all(RULE in request.text for request in model.requests)
    assert not any(KEY.encode() in file.read_bytes() for file in proxy.home.rglob("*") if file.is_file())


def test_thinking_with_a_fixed_budget_stays_valid(strict):
    model, proxy = strict
    AnthropicTalk(proxy.url, thinking={"type": "enabled", "budget_tokens": 1024}, max_tokens=1100).run(30)
    assert model.rejected == []
    assert model.prefix_breaks() >= 3


def test_thinking_made_after_a_compaction_is_sent_back(strict):
    model, proxy = strict
    AnthropicTalk(proxy.url).run(24)
    thoughts = [json.dumps(request.items).count('"signature"') for request in model.requests]
    assert thoughts.count(0) == 1 + model.prefix_breaks()


def test_the_mock_rejects_what_a_careless_proxy_would_send():
    with StrictModel(10**6, fallback=reader()) as model:
        claude, gpt = AnthropicTalk(model.url).run(4).body(), ResponsesTalk(model.url).run(2).body()
    rules.check_anthropic(claude)
    edits = {
        "bound to a different": lambda messages: messages[2]["content"][0].update(content="trimmed"),
        "was removed": lambda messages: messages[3]["content"].pop(0),
        "without its tool_result": lambda messages: messages[-1]["content"].pop(0),
        "at most 4": lambda messages: messages[2]["content"][0].update(cache_control={"type": "ephemeral"}),
    }
    for reason, edit in edits.items():
        edited = copy.deepcopy(claude)
        edit(edited["messages"])
        with pytest.raises(rules.InvalidError, match=reason):
            rules.check_anthropic(edited)
    with pytest.raises(rules.InvalidError, match="required reasoning"):
        rules.check_responses({"input": [i for i in gpt["input"] if i.get("type") != "reasoning"]}, model.issued)


def test_conversations_and_subagents_at_once_keep_their_own_prefixes(strict):
    model, proxy = strict
    parent = AnthropicTalk(proxy.url).run(12)
    talks = [AnthropicTalk(proxy.url, f"Rule {n}.", metadata={"user_id": str(n)}) for n in range(4)]
    for fork in talks[:2]:
        fork.messages = copy.deepcopy(parent.messages)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda talk: talk.run(16), talks))
    own = [[r for r in model.requests if r.body.get("metadata") == {"user_id": str(n)}] for n in range(4)]
    assert model.rejected == []
    assert all(1 <= model.prefix_breaks(requests) <= 3 for requests in own)
    assert [set(re.findall(r"Rule \d", requests[-1].text)) for requests in own] == [
        set(),
        set(),
        {"Rule 2"},
        {"Rule 3"},
    ]


def test_a_rewind_sends_what_was_sent_then(strict):
    model, proxy = strict
    talk, states = AnthropicTalk(proxy.url), []
    for _ in range(22):
        states.append(copy.deepcopy(talk.messages))
        talk.run(1)
    first_time, latest = [request.body for request in model.requests], talk.messages
    for at in (3, 20, 9, 14):
        talk.messages = states[at]
        talk.run(2)
        assert model.requests[-2].body == first_time[at]
    talk.messages = latest
    talk.run(2)
    assert model.rejected == []


def test_words_that_a_rewind_took_back_do_not_return(strict):
    model, proxy = strict
    talk = ChatTalk(proxy.url).run(5)
    talk.messages.append({"role": "user", "content": "Delete the zebra tables. " + "Really. " * 900})
    talk.run(1)
    assert model.prefix_breaks() == 1
    talk.messages[-3:] = [{"role": "user", "content": "Keep the tables."}]
    talk.run(1)
    assert "zebra" not in model.requests[-1].text


def test_a_reminder_that_ends_each_request_does_not_defeat_the_cache(strict):
    class Reminding(ChatTalk):
        def body(self):
            body = super().body()
            return body | {"messages": [*body["messages"], {"role": "system", "content": "Mind the format."}]}

    model, proxy = strict
    Reminding(proxy.url).run(24)
    assert model.rejected == []
    assert 2 <= len(proxy.stats()["compactions"]) <= 5


def test_state_held_by_the_server_and_the_clients_own_compactions_are_left_alone(behind_proxy):
    model, proxy = behind_proxy(StrictModel(10**6, fallback=reader()), "--window", 2000)
    claude, gpt = AnthropicTalk(model.url).run(8).body(), ResponsesTalk(model.url).run(8).body()
    asking = {"role": "user", "content": "Your task is to create a detailed summary of the conversation so far."}
    cases = [
        ("/v1/responses", gpt | {"previous_response_id": "resp_1"}, {}),
        ("/v1/responses", gpt | {"conversation": "conv_1"}, {}),
        ("/v1/responses", gpt | {"input": [*gpt["input"], {"type": "compaction_trigger"}]}, {}),
        ("/v1/responses", gpt | {"context_management": [{"type": "compaction"}]}, {}),
        ("/v1/responses", gpt, {"x-codex-turn-metadata": '{"request_kind":"compaction"}'}),
        ("/v1/responses", gpt | {"instructions": "You are a context summarization assistant. Read on."}, {}),
        ("/v1/messages", claude, {"x-claude-code-request-class": "compaction"}),
        ("/v1/messages", claude | {"messages": [*claude["messages"], asking]}, {"x-claude-code-session-id": "s"}),
        ("/v1/messages", claude | {"compaction": {"type": "summarize"}}, {}),
        ("/v1/messages", claude | {"context_management": {"edits": [{"type": "compact_20260112"}]}}, {}),
    ]
    for path, body, headers in cases:
        data = json.dumps(body, indent=1).encode()
        assert proxy.post(path, data, headers)[0] == 200
        assert model.received[-1][3] == data
    assert proxy.post("/v1/messages", claude)[0] == 200
    assert model.sizes[-1] <= 2000


def test_a_clients_own_compaction_request_keeps_the_prefix_that_its_thinking_is_bound_to(strict):
    model, proxy = strict
    talk = AnthropicTalk(proxy.url).run(12)
    breaks = model.prefix_breaks()
    assert proxy.post(talk.path, talk.body(), {"x-claude-code-request-class": "compaction"})[0] == 200
    assert model.prefix_breaks() == breaks > 0


def test_a_denser_tokenizer_is_learned_from_reported_usage(behind_proxy):
    model, proxy = behind_proxy(StrictModel(12_000, density=2.5, fallback=reader()), "--window", 12_000)
    ChatTalk(proxy.url).run(20)
    assert model.rejected == []


def test_a_margin_that_is_too_wide_is_narrowed(behind_proxy):
    model, proxy = behind_proxy(StrictModel(WINDOW, density=1, fallback=reader()), "--window", WINDOW)
    AnthropicTalk(proxy.url).run(12)
    assert max(model.sizes[:9]) > 0.5 * WINDOW  # a margin of 60% would stop at 41%


def test_what_was_removed_comes_back_by_its_id(strict):
    model, proxy = strict
    talk = ChatTalk(proxy.url).run(10)
    shown = "".join(
        proxy.run("show", id_) for id_ in list(dict.fromkeys(re.findall(r"h\d{12}", model.requests[-1].text)))[:2]
    )
    assert talk.messages[2]["content"].strip() in shown


def test_a_damaged_store_does_not_stop_the_proxy(strict):
    model, proxy = strict
    talk = AnthropicTalk(proxy.url).run(10)
    proxy.__exit__()
    for file in proxy.home.rglob("proxy-v1.sqlite3*"):
        file.write_bytes(b"damaged" * 999)
    proxy.__enter__()
    talk.run(4)
    assert model.rejected == []
    assert "delete it" in proxy.log


def test_stats_charge_each_compaction_its_cache_miss(strict):
    model, proxy = strict
    assert "No requests" in proxy.run("stats")
    ChatTalk(proxy.url).run(25)
    stats = proxy.stats()
    sizes, cost = [0, *model.sizes], 0
    for earlier, later in itertools.pairwise(sizes):
        repeated = earlier if later > earlier else 0
        cost += 0.1 * repeated + 1.25 * (later - repeated)
    assert stats["requests"] == 25
    assert stats["reported"]["tokens"] == sum(sizes)
    assert stats["sent"]["cost"] / stats["sent"]["tokens"] == pytest.approx(cost / sum(sizes), rel=0.1)
    expired = proxy.stats("--cache-minutes", "0")["original"]
    assert expired["cost"] == pytest.approx(1.25 * expired["tokens"])
    text = proxy.run("stats")
    assert all(f"{done['before']:,}" in text for done in stats["compactions"])
    assert f"{1 - stats['sent']['cost'] / stats['original']['cost']:.0%}" in text


def test_a_request_sent_twice_leaves_both_replies_valid(behind_proxy):
    """The first reply reveals that the request was nearly too long. The second must not be sent otherwise."""
    model, proxy = behind_proxy(StrictModel(10**6, density=2.4, fallback=reader()), "--window", WINDOW)
    first = AnthropicTalk(model.url, model="gpt-5").run(4)
    first.url = proxy.url
    second = copy.deepcopy(first)
    first.run(1), second.run(1)
    assert 0.92 * WINDOW < model.sizes[-2] < WINDOW
    assert model.requests[-1].body == model.requests[-2].body
    first.run(1), second.run(1)
    assert model.rejected == []
