"""The server as a client meets it: a subprocess, through the SDK's own client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from pruner.history import archive
from pruner.tokens import load
from tests.agents.sample import HIDDEN, HIDDEN_LINE, SOURCE, TASK

OUTSIDE = "def outside_only():\n    return 'not served'\n"


@pytest.fixture
def project(tree, monkeypatch):
    files = {
        "app/shop.py": SOURCE,
        "app/cart.py": "from shop import merge_parcel\n\n\ndef add():\n    merge_parcel({})\n",
    }
    folder = tree(files | {"app/.env": "TOKEN=kq7Zr1xw9Tm2\n", "app-private/other.py": OUTSIDE}) / "app"
    monkeypatch.chdir(folder)
    return folder


def serve(talk, *args):
    async def run():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "pruner", "mcp", *args], env=dict(os.environ)
        )
        async with Client(server) as client:
            return await talk(client)

    return asyncio.run(run())


def results(calls, *args):
    """Each call's error flag and text. A function among the calls is run in its turn."""

    async def talk(client):
        answers = [call() if callable(call) else await client.call_tool(*call) for call in calls]
        return [(answer.is_error, answer.content[0].text) for answer in answers if hasattr(answer, "content")]

    return serve(talk, *args)


def test_the_schemas_are_small_and_read_only(project):
    tools = serve(lambda client: client.list_tools()).tools
    assert [tool.name for tool in tools] == ["pack", "read", "show", "find"]
    assert all(tool.annotations.read_only_hint and tool.output_schema is None for tool in tools)
    listed = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert load().count(listed) < 700


def test_results_are_those_of_the_command_line(project, ctxprune):
    stored, lines = archive.store("an old result\n"), f"shop.py:{HIDDEN_LINE - 1}-{HIDDEN_LINE}"
    pairs = [
        (("pack", {"task": TASK, "budget": 900}), [".", "--task", TASK, "--budget", "900"]),
        (
            ("pack", {"paths": ["shop.py"], "budget": "1k", "focus": ["load_ledger"], "format": "xml"}),
            ["shop.py", "--budget", "1k", "--focus", "load_ledger", "--format", "xml"],
        ),
        (("pack", {"exclude": ["shop.py"]}), [".", "--exclude", "shop.py"]),
        (("read", {"path": "shop.py", "task": TASK}), ["skeleton", "shop.py", "--task", TASK]),
        (("read", {"path": "shop.py", "budget": 200}), ["skeleton", "shop.py", "--budget", "200"]),
        (("show", {"target": "shop.py:merge_parcel"}), ["show", "shop.py:merge_parcel"]),
        (("show", {"target": lines}), ["show", lines]),
        (("show", {"target": stored}), ["show", stored]),
        (("find", {"name": "merge_parcel"}), ["find", "merge_parcel"]),
    ]
    answers = results([call for call, _ in pairs])
    assert answers == [(False, ctxprune(*args).stdout) for _, args in pairs]
    assert HIDDEN in answers[5][1]
    assert "cart.py:5" in answers[-1][1]


def test_the_servers_budget_holds_unless_a_call_gives_one(project):
    answers = results([("pack", {}), ("read", {"path": "shop.py"}), ("pack", {"budget": 2000})], "--budget", "300")
    assert [load().count(text) <= 300 for _, text in answers] == [True, True, False]


@pytest.mark.skipif(os.name != "posix", reason="links need privileges")
def test_nothing_outside_the_roots_is_read(project):
    other = project.parent / "app-private"
    os.symlink(other / "other.py", "link.py")
    os.symlink(other, "linked")
    refused = []
    for path in ("../app-private/other.py", str(other / "other.py"), "link.py", "linked/other.py", "linked", ".."):
        refused += [("read", {"path": path}), ("show", {"target": path}), ("show", {"target": f"{path}:1-2"})]
        refused += [("pack", {"paths": [path]}), ("find", {"name": "outside_only", "paths": [path]})]
    searching = [
        ("pack", {"task": f'File "{other / "other.py"}", line 2, in outside_only'}),
        ("pack", {"focus": ["link.py"], "budget": 500}),
        ("pack", {"include": ["link.py", "linked/*", "../app-private/*"]}),
        ("find", {"name": "outside_only"}),
    ]
    answers = results(refused + searching)
    assert all(failed and "outside the allowed" in text for failed, text in answers[: len(refused)])
    assert not any("not served" in text or "def outside_only" in text for _, text in answers)


def test_several_roots(project):
    [(_, text)] = results([("find", {"name": "outside_only"})], ".", "../app-private")
    assert "def outside_only" in text


def test_an_edit_is_seen_at_once(project):
    calls = [("pack", {"budget": 1500}), ("find", {"name": "add"}), ("read", {"path": "cart.py"})]
    renamed = (project / "cart.py").read_text().replace("add()", "add(x)")
    answers = results([*calls, lambda: (project / "cart.py").write_text(renamed), *calls])
    assert ["def add(x)" in text for _, text in answers] == [False] * 3 + [True] * 3


def test_bad_calls_get_a_reason_and_the_server_goes_on(project):
    calls = {
        "unknown argument max_tokens": ("read", {"path": "shop.py", "max_tokens": 5}),
        "not a number of tokens": ("pack", {"budget": "lots"}),
        "no such file": ("read", {"path": "gone.py"}),
        "secret file": ("show", {"target": ".env"}),
        "Did you mean merge_parcel": ("show", {"target": "shop.py:merge_parcl"}),
        "null": ("read", {"path": "a\0b"}),
    }
    answers = results(calls.values())
    assert [(failed, reason in text) for reason, (failed, text) in zip(calls, answers, strict=True)] == [
        (True, True)
    ] * 6


def test_the_home_folder_is_not_served_by_accident(ctxprune, private_home):
    done = ctxprune("mcp", cwd=private_home)
    assert (done.returncode, "name the folders" in done.stderr) == (1, True)
