import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pruner
from pruner.errors import PrunerError
from pruner.history import CannotFit, MalformedHistory, archive, compact, size, stats
from tests.history import talks
from tests.history.talks import FORMATS, assert_valid, body, items, read, reply, text_of, user, work

RULE = "Leave the ledger's column names alone."
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0K" * 40_000}}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("budget", "strategy"), [(1200, "summary"), (12_000, "trim")])
def test_each_format_comes_back_valid_and_within_budget(format, budget, strategy):
    request = body([*work(4), user(RULE), *work(4, 4)], format)
    untouched = copy.deepcopy(request)
    done = pruner.compact(request, budget)
    assert (done.format, done.event.strategy) == (format, strategy)
    assert 0.9 * budget < size(done.history) == done.tokens_after <= budget
    assert_valid(done.history, format, request)
    assert RULE in text_of(done.history)
    assert done.history.keys() == request.keys()
    assert request == untouched
    assert compact(done.history, budget).history is done.history
    assert compact(items(request), budget).format == format


TURNS = st.one_of(
    st.builds(read, st.sampled_from(["a", "b", "c"])),
    st.builds(talks.shell, st.sampled_from(["make", "cat a.py", "rg x", "sed -i s/a/b/ 'x"]), st.text(max_size=900)),
    st.builds(talks.edit, st.just("src/a.py"), st.text(max_size=30), st.text(max_size=300)),
    st.builds(reply, st.text("ab \n`#.", min_size=1, max_size=200).map("Done".__add__)),
    st.builds(user, st.text("ab \n`#>-[]…", max_size=60).map("Mind".__add__)),
    st.just(user(f"Mind this.\n{talks.log(40)}\nAnd that.")),
)


@settings(max_examples=80)
@given(st.lists(st.lists(TURNS, max_size=8), min_size=1, max_size=3), st.sampled_from(FORMATS), st.integers(20, 3000))
def test_any_conversation_stays_valid_through_compactions(stages, format, budget):
    request = original = body([], format)
    key = "input" if format == "responses" else "messages"
    typed = []
    for number, turns in enumerate(stages):
        new = talks.messages([*turns, talks.shell("ls", "a.py")], format, tag=f"s{number}x")
        request, original = request | {key: request[key] + new}, original | {key: original[key] + new}
        typed += [text for role, text, _ in turns if role == "user" and "INFO" not in text]
        try:
            done = compact(request, budget, format=format)
        except CannotFit as error:
            budget = error.needed
            done = compact(request, budget, format=format)
        request = done.history
        assert size(request, format=format) <= budget
        assert all(text in text_of(request) for text in typed)
        assert all(archive.load(id) for id in re.findall(r"ctxprune show (h\d+)", text_of(request)))
        if done.changed:
            assert_valid(request, format, original)


def test_size_is_four_a_message_plus_text_names_and_arguments():
    count = pruner.tokens.load().count
    history = talks.messages([user("Hello there"), talks.shell("ls -l", "a.py", "Looking.")])
    texts = ["Hello there", "Looking.", "Bash", '{"command": "ls -l"}', "a.py"]
    assert size(history) == 12 + sum(map(count, texts))


def test_the_budget_covers_the_system_prompt_and_loaded_tools():
    tool = {"name": "t", "description": "Does a thing. " * 200, "input_schema": {}}
    request = body(work(3), "anthropic") | {"tools": [tool, tool | {"defer_loading": True}]}
    assert 800 < stats(request).by_kind["tools"] < 900
    assert size(compact(request, 1500).history["messages"]) < 700


def test_unknown_blocks_and_fields_are_kept():
    request = body([read("a"), read("b")], "anthropic")
    novel = {"type": "hologram", "depth": 3}
    request["messages"][1]["content"].append(novel)
    request["messages"][2] |= {"trace": "t1"}
    request["messages"][2]["content"][0] |= {"cache_control": {"type": "ephemeral"}}
    _, asked, answered, *_ = compact(request, 1000).history["messages"]
    assert asked["content"][-1] == novel
    assert answered["trace"] == "t1"
    assert answered["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert "ctxprune show" in answered["content"][0]["content"]


def test_images_count_as_images_and_old_ones_are_archived():
    request = body([reply("Looking.", ("screenshot", {"n": n}, [IMAGE])) for n in range(4)], "anthropic")
    assert stats(request).by_kind["media"] == 4 * (1600 + 4)
    done = compact(request, 2500)
    results = [message["content"][0]["content"] for message in done.history["messages"][2::2]]
    assert results[-1] == [IMAGE]
    assert json.loads(archive.load(re.search(r"h\d{12}", results[0][0]["text"])[0])) == [IMAGE]


def test_a_fixed_thinking_budget_gets_a_new_turn():
    request = body(work(5), "anthropic") | {"thinking": {"type": "enabled", "budget_tokens": 2000}}
    for budget in (9000, 1500, 700):
        request = compact(request, budget).history
        assert_valid(request, "anthropic", None)
        assert text_of(request).count("Continue the work") == 1


def test_system_messages_inside_the_conversation_stay_in_a_legal_place():
    notes = [("system", f"Note {n}.", []) for n in range(3)]
    request = body([notes[0], *work(3), notes[1], *work(3, 3), notes[2]], "anthropic")
    for budget in (300, 1500):
        done = compact(request, budget).history
        assert_valid(done, "anthropic", None)
        assert re.findall(r"Note \d", text_of([m for m in done["messages"] if m["role"] == "system"])) == [
            "Note 0",
            "Note 1",
            "Note 2",
        ]


def test_the_providers_own_items_stay():
    request = body(work(6), "responses")
    own = [{"type": "additional_tools", "tools": []}, {"type": "compaction", "encrypted_content": "zz"}]
    request["input"] = [*own, *request["input"], {"type": "compaction_trigger"}]
    kept = compact(request, 900).history["input"]
    assert (kept[:2], kept[-1]) == (own, {"type": "compaction_trigger"})
    with pytest.raises(PrunerError, match="held by the server"):
        compact(request | {"previous_response_id": "r1"}, 900)


def test_a_loaded_tool_stays_loaded():
    found = [{"type": "tool_reference", "tool_name": "deploy"}]
    request = body([reply("", ("ToolSearch", {"query": "deploy"}, found)), *work(6)], "anthropic")
    assert compact(request, 900).history["messages"][2]["content"][0]["content"] == found


def test_a_call_that_still_waits_stays_last():
    history = talks.chat([*work(6), read("z")])[:-1]
    assert compact(history, 900).history[-1] == history[-1]


def test_a_plain_chat_still_alternates():
    turns = [turn for n in range(30) for turn in (reply(talks.module(f"m{n}", 2)), user(f"Now number {n}."))]
    history = talks.chat(turns)
    for budget in (3000, 900):
        history = compact(history, budget).history
        assert [m["role"] for m in history[1:]] == ["user", "assistant"] * (len(history) // 2 - 1) + ["user"]
        assert history[-1] == {"role": "user", "content": "Now number 29."}


def test_sdk_objects_are_read():
    from anthropic.types import TextBlock, ToolUseBlock
    from ollama import Message
    from openai.types.chat import ChatCompletionMessage
    from openai.types.responses import ResponseFunctionToolCall

    blocks = {"text": TextBlock, "tool_use": ToolUseBlock, "thinking": dict}
    as_sdk = {
        "openai": lambda m: ChatCompletionMessage(**m) if m["role"] == "assistant" else m,
        "ollama": lambda m: Message(**m),
        "responses": lambda m: ResponseFunctionToolCall(**m) if m.get("type") == "function_call" else m,
        "anthropic": lambda m: (
            m | {"content": [blocks[b["type"]](**b) for b in m["content"]]} if m["role"] == "assistant" else m
        ),
    }
    for format, convert in as_sdk.items():
        history = items(body(work(4), format))
        assert compact(list(map(convert, history)), 6000).history == compact(history, 6000).history


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda history: history.pop(2), "message 3 answers 'call_a2_0'"),
        (lambda history: history.pop(3), "message 4 comes before the result of 'call_a2_0'"),
        (lambda history: history[4].pop("role"), "message 5 lacks the field 'role'"),
        (lambda history: history[4].update(role="robot"), "message 5 has the unknown role 'robot'"),
        (lambda history: history[1].update(content=7), "message 2 has a field of the wrong type"),
        (lambda history: history.insert(1, "hello"), "message 2 is not an object"),
    ],
)
def test_a_malformed_history_names_the_message(damage, complaint):
    history = talks.chat(work(2))
    damage(history)
    with pytest.raises(MalformedHistory, match=complaint):
        compact(history, 500)


JSON = st.recursive(
    st.none()
    | st.integers()
    | st.sampled_from(["", "text", "user", "tool", "assistant", "tool_result", "image", "x_call"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["type", "role", "content", "text", "id", "call_id", "tool_calls", "function"]), inner
        )
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(
    st.sampled_from(FORMATS),
    st.integers(0, 5),
    st.sampled_from(["type", "role", "content", "tool_calls", "output"]),
    JSON,
)
def test_any_damage_gives_a_result_or_our_own_error(format, at, field, value):
    history = items(body([talks.shell("make", talks.log(20))] * 3, format))
    history[at][field] = value
    try:
        assert compact(history, 300).tokens_after <= 300
    except PrunerError as error:
        assert re.search(r"message \d|cannot fit", str(error))
