import runpy
from itertools import pairwise
from pathlib import Path

import pytest

from pruner.errors import PrunerError
from pruner.history import HistoryManager, Policy, compact_within, input_tokens, size
from tests.history import talks

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_input_reply_and_compaction_each_have_their_room():
    assert (Policy(100_000).trigger, Policy(100_000).capacity) == (65_000, 90_000)
    assert Policy(100_000, output=20_000, headroom=5_000).capacity == 75_000
    assert Policy(100_000, output=50_000).trigger == 50_000
    with pytest.raises(PrunerError, match="no room"):
        Policy(8_000, output=8_000)


@pytest.mark.parametrize(
    ("tokens", "turns", "incoming", "reason"),
    [
        (64_999, None, 0, None),
        (65_000, None, 0, "threshold"),
        (80_000, 11, 0, None),
        (80_000, 12, 0, "threshold"),
        (90_001, 1, 0, "overflow"),
        (50_000, 1, 45_000, "overflow"),
    ],
)
def test_when_compaction_is_due(tokens, turns, incoming, reason):
    assert Policy(100_000).due(tokens, turns, incoming) == reason


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"input_tokens": 10, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 90}, 1000),
        ({"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 900}}, 1000),
        ({"usage": {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 900}}, "output": []}, 1000),
        ({"prompt_eval_count": 1000}, 1000),
        ({"input_tokens": 5000, "iterations": [{"type": "message", "input_tokens": n} for n in (4000, 1000)]}, 1000),
        ({"input_tokens": 5000, "server_tool_use": {"web_search_requests": 3}}, None),
        ({"usage": {"input_tokens": 5000}, "output": [{"type": "web_search_call"}]}, None),
        (None, None),
    ],
)
def test_reported_usage(usage, tokens):
    assert input_tokens(usage) == tokens


def test_a_loop_compacts_rarely_and_keeps_its_prefix_in_between():
    manager, history, sent, changes = HistoryManager("40k"), talks.chat([]), [], []
    for turn, step in enumerate(talks.work(25)):
        history = manager.prepare(history)
        changes += [turn] if history[: len(sent)] != sent else []
        assert size(history) <= manager.policy.capacity
        sent, history = history, history + talks.messages([step], tag=f"t{turn}x")
    assert len(changes) == len(manager.events) > 2
    assert all(later - earlier >= 12 for earlier, later in pairwise(changes))
    assert all(
        event.tokens_after < event.tokens_before / 2 and event.trigger == "threshold" for event in manager.events
    )


def test_reported_usage_corrects_the_count():
    manager, history = HistoryManager("40k"), talks.chat(talks.work(4))
    assert manager.prepare(history) is history
    manager.observe({"input_tokens": 300_000})  # summed over a loop on the server
    assert manager.prepare(history) is history
    manager.observe({"input_tokens": 500, "cache_read_input_tokens": 27_000})
    assert manager.tokens(history) == 27_500
    assert manager.tokens(manager.prepare(history)) < manager.policy.trigger


def test_room_is_made_for_what_is_coming_and_on_demand():
    history = talks.chat(talks.work(4))
    assert size(HistoryManager("40k").prepare(history, incoming=30_000)) < 5_000
    manager = HistoryManager("40k")
    assert size(manager.compact(history)) <= manager.policy.target
    assert manager.events[0].trigger == "demand"


def test_a_result_that_the_model_has_not_seen_stays_whole():
    history = talks.chat([*talks.work(4), talks.read("fresh")])
    done = compact_within(history, Policy(8000))
    assert done.history[-1] == history[-1]
    assert done.tokens_after < Policy(8000).trigger


def test_support_tickets_cost_far_less_and_keep_every_outcome():
    example = runpy.run_path(str(EXAMPLES / "support_tickets.py"))
    sent, history, outcomes = example["work"](20, HistoryManager(Policy(32_000, threshold=5_000)))
    assert sent <= 0.4 * example["work"](20)[0]
    assert example["kept"](outcomes, history) == 20


def test_the_agent_loop_example_keeps_its_rule(capsys):
    example = runpy.run_path(str(EXAMPLES / "agent_loop.py"))
    assert example["manager"].events
    assert capsys.readouterr().out.endswith("the rule is still there: True\n")
