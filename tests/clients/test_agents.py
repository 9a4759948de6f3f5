"""The real clients, set up by `ctxprune install`. Each test asserts on what the model server received."""

import json
import subprocess
import time

import pytest

from pruner.outline.markers import MARKER
from tests.agents.sample import (
    HIDDEN,
    HIDDEN_LINE,
    LINES,
    RULE,
    SOURCE,
    TASK,
    WANTED,
    function,
    numbered_lines,
    without_numbers,
)
from tests.clients.harness import Claude, Codex, Pi, needs_clients
from tests.clients.server import ModelServer
from tests.clients.streams import Call, Reply

pytestmark = needs_clients


def only(*kinds):
    return pytest.mark.parametrize("client", kinds, indirect=True, ids=lambda kind: kind.name)


each_client = only(Claude, Codex, Pi)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def client(request, server, tmp_path):
    client = request.param(tmp_path, server.url)
    client.execute("ctxprune", "install", client.name)
    return client


@pytest.fixture
def file(client):
    path = client.project / "shop.py"
    path.write_text(SOURCE)
    return path


@pytest.fixture
def play(client, server):
    """Have the model make these calls, one a turn, and give the results as the server got them."""

    def run(*calls, prompt=TASK, options=(), **how):
        def first(_request):
            time.sleep(0.4)  # as any model does; Claude Code logs the prompt, which is the task, a moment late
            return Reply(calls=calls[:1])

        server.script = [first, *(Reply(calls=(call,)) for call in calls[1:])]
        client.run(prompt, *options, **how)
        return [server.requests[-1].result(call) for call in calls]

    return run


@each_client
def test_trimmed_read_then_ranged_read_then_edit(client, file, play):
    view, lines, _ = play(
        client.read(file), client.read(file, HIDDEN_LINE - 1, HIDDEN_LINE), client.edit(file, HIDDEN, "    return 0")
    )
    assert "lines hidden" in view
    assert WANTED in without_numbers(view)
    assert HIDDEN not in view
    assert f"...  # {HIDDEN_LINE - 12}-{HIDDEN_LINE}" in view
    assert len(view) < 0.4 * len(SOURCE)
    shown = numbered_lines(view)
    assert shown == {number: LINES[number - 1] for number in shown}
    assert bool(shown) == (client.name == "claude")
    assert HIDDEN in lines
    assert file.read_text() == SOURCE.replace(HIDDEN, "    return 0")


@each_client
def test_asking_again_gives_the_full_text(client, file, play):
    first, second = play(client.read(file), client.read(file))
    assert HIDDEN not in first
    assert SOURCE in without_numbers(second)


@each_client
def test_the_write_back_is_refused_until_the_file_has_been_read(client, file, play):
    skeleton = client.execute("ctxprune", "skeleton", file).stdout
    gutted = MARKER.sub("    pass", skeleton)
    _, with_markers, without = play(client.read(file), client.overwrite(file, skeleton), client.overwrite(file, gutted))
    assert "is a placeholder from a trimmed view" in with_markers
    assert "Read the file again first" in without
    assert file.read_text() == SOURCE
    again, _ = play(client.read(file), client.overwrite(file, "x = 1\n"), resume=True)
    assert SOURCE in without_numbers(again)
    assert file.read_text() == "x = 1\n"


@only(Claude)
def test_a_subagent_has_its_own_first_read(client, file, server):
    first, second, write = client.read(file), client.read(file), client.overwrite(file, "x = 1\n")
    delegate = Call("Agent", {"description": "Look", "prompt": "Read shop.py.", "run_in_background": False})
    server.script = [Reply(calls=(call,)) for call in (first, delegate, second, write)]
    client.run(TASK)
    assert "lines hidden" in server.requests[4].result(second)
    assert "only in trimmed form" in server.requests[4].result(write)


@only(Claude, Pi)
def test_a_file_over_the_clients_own_cap_is_outlined_to_its_end(client, file, play):
    file.write_text("\n\n".join(function(f"step_{number}") for number in range(260)))
    (view,) = play(client.read(file))
    assert "lines hidden" in view
    assert all(f"def step_{number}(" in view for number in range(260))


@each_client
def test_a_failing_hook_leaves_the_original(client, file, play):
    client.env["XDG_STATE_HOME"] = str(file)  # no folder can be made there
    (result,) = play(client.read(file))
    assert SOURCE in without_numbers(result)


@each_client
def test_the_rules_return_after_compaction_and_on_resume(client, file, server):
    client.write(".pi/agent/settings.json", json.dumps({"compaction": {"keepRecentTokens": 1}}))
    signature = "def load_parcel(record, total=0, strict=False):"
    edit = client.edit(file, "def load_parcel(record, total=0):", signature)
    server.script = [Reply(calls=(client.read(file, 1, 5),)), Reply(calls=(edit,))]
    client.run(f"{TASK} {RULE}")
    server.script = [Reply(calls=(client.shell("echo marmalade"),)), Reply("Half done.")]
    client.run("Go on.", resume=True)
    assert server.requests[-1].text.count(RULE) > 1

    # Reported usage past the window makes each client compact. A summary from the model is just "Done."
    last_change = client.shell("sed -i s/strict=False/strict=None/ shop.py")
    server.script = [Reply(calls=(last_change,), input_tokens=990_000)]
    asked = len(server.requests)
    client.run("Finish.", resume=True)
    after = server.requests[-1].text
    assert edit.id not in json.dumps(server.requests[-1].body)
    assert after.count(RULE) > (client.name == "codex")  # Codex itself keeps the user's messages
    assert "shop.py" in after
    assert "def load_parcel(record, total=0, strict=None)" in after
    assert (len(server.requests) - asked == 2) == (client.name == "pi")  # Pi asks no model for a summary


@only(Claude, Codex)
def test_more_rules_than_one_hook_may_return(client, server):
    rules = [
        f"Rule {number}: leave module number {number} exactly as it is, whatever happens." for number in range(300)
    ]
    for third in range(3):
        client.run(" ".join(rules[third::3]), resume=third > 0)
    before = server.requests[-1].text
    client.run("Go on.", resume=True)
    assert [rule for rule in rules if server.requests[-1].text.count(rule) <= before.count(rule)] == []


@each_client
def test_mcp_tools(client, file, play):
    make = client.script if client.name == "codex" else Call
    symbol, pack, outside, write = play(
        make("mcp__ctxprune__show", {"target": "shop.py:merge_parcel"}),
        make("mcp__ctxprune__pack", {"task": TASK, "budget": 1200}),
        make("mcp__ctxprune__read", {"path": "../home/notes.py"}),
        client.overwrite(file, "x = 1\n"),
        # Codex does not otherwise wait for a server, and this model answers at once.
        options=("-c", "mcp_servers.ctxprune.required=true") * (client.name == "codex"),
    )
    assert HIDDEN in symbol
    assert ("verify_tariff_field_13" in pack, HIDDEN in pack) == (True, False)
    assert "outside the allowed" in outside
    assert "only in trimmed form" in write


@only(Codex)
def test_codex_applies_the_users_rules_to_a_rewritten_command(client, play):
    for name in ("free.py", "forbidden.py", "ask me.py", "escalated.py"):
        (client.project / name).write_text(SOURCE)
    rules = [("forbidden.py", "forbidden"), ("ask me.py", "prompt")]
    lines = [f'prefix_rule(pattern=["cat", "{name}"], decision="{decision}")\n' for name, decision in rules]
    client.write(".codex/rules/default.rules", "".join(lines))
    free, *refused = play(
        client.shell("cat free.py"),
        client.shell("cat forbidden.py"),
        client.shell("cat 'ask me.py'"),
        client.shell("cat escalated.py", sandbox_permissions="require_escalated", justification="To read it."),
        sandbox="read-only",
    )
    assert "lines hidden" in free
    assert [("Rejected" in result, "def " in result) for result in refused] == [(True, False)] * 3


@only(Codex)
def test_codex_without_code_mode(client, file, play):
    (view,) = play(Call("exec_command", {"cmd": "nl -ba shop.py"}), options=("--model", "gpt-5.5"))
    assert "lines hidden" in view
    assert numbered_lines(view)[HIDDEN_LINE - 13] == "def merge_parcel(record, total=0):"


@only(Codex)
def test_codex_runs_the_hooks_once_they_are_trusted_and_doctor_agrees(client, file, server):
    def trimmed():
        server.script = [Reply(calls=(read := client.read(file),))]
        client.execute(client.program, "exec", "--skip-git-repo-check", TASK)
        return "lines hidden" in server.requests[-1].result(read)

    assert (trimmed(), client.execute("ctxprune", "doctor", "codex", check=False).returncode) == (False, 1)
    with (client.home / ".codex/config.toml").open("a") as config:  # what /hooks records
        for hook in listed_hooks(client):
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    assert (trimmed(), client.execute("ctxprune", "doctor", "codex").returncode) == (True, 0)


def listed_hooks(client):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([client.program, "app-server"], env=client.env, cwd=client.project, **pipes) as codex:
        requests = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {"cwds": []})]
        for method, params in requests:
            print(json.dumps({"id": method, "method": method, "params": params}), file=codex.stdin, flush=True)
            reply = next(row for row in map(json.loads, codex.stdout) if row.get("id") == method)
        codex.stdin.close()
    return reply["result"]["data"][0]["hooks"]
