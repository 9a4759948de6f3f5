import json
import os
import re

from pruner.agents.memory import PARTS
from tests.agents.sample import RULE, TASK


def conversation(path):
    edit = {"file_path": str(path), "old_string": "def pay(order):", "new_string": "def pay(order, coupon):"}
    return [
        {"role": "user", "content": f"{TASK} {RULE}"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "Edit", "input": edit}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]},
    ]


def test_rules_changed_files_and_current_signatures_return(agent, tree):
    folder = tree({"pay.py": "def pay(order, coupon):\n    return 1\n"})
    agent.log.write_text("".join(json.dumps(message) + "\n" for message in conversation(folder / "pay.py")))
    before = set(os.listdir(folder))
    agent.send("PreCompact", trigger="auto")
    agent.log.write_text("no longer a log\n" * 3)
    tree({"pay.py": "def pay(order, coupon, *, dry_run=False):\n    return 1\n"})
    for source in ("compact", "resume"):
        context = agent.send("SessionStart", source=source)["additionalContext"]
        assert RULE in context
        assert "pay.py" in context
        assert "def pay(order, coupon, *, dry_run=False)" in context
    assert set(os.listdir(folder)) <= before


def test_a_new_conversation_gets_nothing(claude):
    claude.say(RULE)
    claude.send("PreCompact", trigger="auto")
    assert not claude.send("SessionStart", source="startup")
    assert not claude.send("SessionStart", source="clear")
    claude.fields |= {"session_id": "two", "transcript_path": None}
    assert not claude.send("SessionStart", source="resume")


def test_pi_is_given_the_summary_itself(make_agent):
    pi = make_agent("pi")
    summary = pi.send("PreCompact", messages=conversation(pi.folder / "shop.py"))["summary"]
    assert RULE in summary
    assert "shop.py" in summary


def test_many_rules_come_in_parts_that_the_client_does_not_cut(claude, ctxprune):
    rules = [
        f"Rule {number}: 変更する前に必ず確認してください, and keep module {number} as it is." for number in range(500)
    ]
    for rule in rules:
        claude.say(rule)
    answers = [claude.send("SessionStart", "--part", part, source="resume") for part in range(1, PARTS + 1)]
    parts = [answer["additionalContext"] for answer in answers]
    assert all(len(part.encode()) < 10_000 for part in parts)
    rest = ctxprune("show", re.findall(r"ctxprune show (\w+)", parts[-1])[-1]).stdout
    assert [rule for rule in rules if rule not in "\n".join([*parts, rest])] == []


def test_old_sessions_are_cleared_out(claude, private_home):
    old, recent = (private_home / "state/ctxprune/sessions" / name for name in ("old", "recent"))
    old.mkdir(parents=True)
    recent.mkdir()
    os.utime(old, (0, 0))
    claude.read("shop.py")
    assert (old.exists(), recent.exists()) == (False, True)
