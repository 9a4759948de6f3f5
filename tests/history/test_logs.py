import json

import pytest

from pruner.history import MalformedHistory, compact, load, summarize, task_of
from tests.history.talks import module, text_of
from tests.proxy.rules import check_anthropic, check_responses

RULE, REQUEST = "Never touch the schema.", "Now speed up parse_header."


def claude_log():
    def row(uuid, parent, role, content, reply=None, **fields):
        message = {"role": role, "content": content, "id": reply}
        return {"type": role, "uuid": uuid, "parentUuid": parent, "message": message, **fields}

    def call(id):
        return [{"type": "tool_use", "id": id, "name": "Read", "input": {"file_path": f"/repo/{id}.py"}}]

    def result(id):
        return [{"type": "tool_result", "tool_use_id": id, "content": module(id)}]

    return [
        row("1", None, "user", RULE),
        row("2", "1", "assistant", [{"type": "text", "text": "Understood."}], "m1"),
        {"type": "system", "subtype": "compact_boundary", "uuid": "3", "parentUuid": None, "logicalParentUuid": "2"},
        row("4", "3", "user", "The agent's own summary.", isCompactSummary=True),
        row("rewound", "4", "user", "A request that was taken back."),
        {"type": "last-prompt"},
        row("5", "4", "user", f"<system-reminder>Be brief.</system-reminder>\n{REQUEST}"),
        row("6", "5", "assistant", call("one"), "m2"),
        row("7", "6", "assistant", call("two"), "m2"),
        row("8", "7", "user", result("two")),
        row("9", "6", "user", result("one")),
        row("10", "9", "assistant", call("interrupted"), "m3"),
        row("side", None, "user", "A subagent's prompt.", isSidechain=True),
    ]


def codex_log():
    def said(text):
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}

    items = [said(REQUEST), said("<environment_context>bash</environment_context>")]
    for id in ("one", "two"):
        items.append(
            {"type": "function_call", "call_id": id, "name": "shell", "arguments": f'{{"cmd": "cat {id}.py"}}'}
        )
        items.append({"type": "function_call_output", "call_id": id, "output": module(id)})
    items.append({"type": "custom_tool_call", "call_id": "interrupted", "name": "exec", "input": "1"})
    return [
        {"type": "session_meta", "payload": {"id": "s"}},
        {"type": "response_item", "payload": said(RULE)},
        {"type": "compacted", "payload": {"replacement_history": [said("The agent's own summary.")]}},
        *({"type": "response_item", "payload": item} for item in items),
        {"type": "event_msg", "payload": {"type": "token_count"}},
    ]


def pi_log():
    def row(id, parent, role, content, **fields):
        return {
            "type": "message",
            "id": id,
            "parentId": parent,
            "message": {"role": role, "content": content, **fields},
        }

    calls = [
        {"type": "toolCall", "id": id, "name": "read", "arguments": {"path": f"{id}.py"}} for id in ("one", "two", "x")
    ]
    return [
        {"type": "session", "version": 3, "id": "s"},
        row("1", None, "user", RULE),
        row("rewound", "1", "user", "A request that was taken back."),
        row("2", "1", "user", [{"type": "text", "text": REQUEST}]),
        {
            "type": "compaction",
            "id": "3",
            "parentId": "2",
            "summary": "The agent's own summary.",
            "firstKeptEntryId": "2",
        },
        row("4", "3", "assistant", [{"type": "thinking", "thinking": "Hm.", "thinkingSignature": "s"}, *calls]),
        row("5", "4", "toolResult", [{"type": "text", "text": module("one")}], toolCallId="one"),
        row("6", "5", "toolResult", [{"type": "text", "text": "replaced"}], toolCallId="two"),
        {
            "type": "context_edit",
            "id": "7",
            "parentId": "6",
            "targetId": "6",
            "replacement": {"content": module("two")},
        },
    ]


@pytest.fixture(params=[claude_log, codex_log, pi_log])
def log(request, tmp_path):
    path = tmp_path / "session.jsonl"
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in request.param()))
    return path


def test_a_log_gives_what_the_model_now_sees(log):
    text = text_of(load(log))
    assert all(part in text for part in ["The agent's own summary.", REQUEST, module("one"), module("two")])
    assert not any(part in text for part in [RULE, "taken back", "subagent"])


def test_a_log_saved_as_one_array_reads_the_same(log):
    array = log.with_suffix(".json")
    array.write_text(json.dumps(list(map(json.loads, log.read_text().splitlines()))))
    assert load(array) == load(log)


def test_a_log_is_compacted_into_a_valid_history_and_left_as_it_is(log):
    saved = log.read_bytes()
    done = compact(log, 1000)
    check_responses({"input": done.history}, []) if done.format == "responses" else check_anthropic(
        {"messages": done.history}
    )
    assert done.tokens_after <= 1000 < done.tokens_before
    assert log.read_bytes() == saved


def test_a_summary_reaches_back_past_the_agents_own_compaction(log):
    summary = summarize(log)
    assert RULE in summary
    assert "own summary" not in summary


def test_the_task_is_the_latest_request_and_calls(log):
    log.write_bytes(log.read_bytes() + b'{"type":"user","mess')
    task = task_of(log)
    assert task.startswith(REQUEST)
    assert "two.py" in task
    assert not any(part in task for part in ["order.total", "Be brief", "environment_context", "subagent"])


def test_the_task_is_found_behind_long_results(tmp_path):
    rows = [{"role": "user", "content": REQUEST}, {"role": "tool", "content": "x" * 500_000}]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert task_of(tmp_path / "log.jsonl") == task_of(rows) == REQUEST


def test_a_cut_off_log_names_the_line(log):
    lines = log.read_text().count("\n")
    log.write_text(log.read_text()[:-20])
    with pytest.raises(MalformedHistory, match=f"session.jsonl: line {lines}, column"):
        load(log)


def test_a_row_of_the_wrong_shape_names_the_line(log):
    lines = log.read_text().split("\n")
    lines[1] = json.dumps(
        json.loads(lines[1]) | {"message": 5, "payload": 5}
        if "payload" in lines[1]
        else json.loads(lines[1]) | {"message": 5}
    )
    log.write_text("\n".join(lines))
    with pytest.raises(MalformedHistory, match=r"session\.jsonl: line 2 "):
        load(log)
