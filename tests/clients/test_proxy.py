"""The real agents, through the proxy, against a model that rejects what the real APIs reject."""

import shlex

import pytest

from tests.clients.harness import Claude, Codex, Pi, needs_clients
from tests.clients.streams import Call, Reply
from tests.proxy import rules
from tests.proxy.mock import StrictModel
from tests.proxy.process import Proxy
from tests.proxy.talks import RULE, source

pytestmark = needs_clients

WINDOW = 40_000
READS = 14


def printed(proxy, title):
    section = next(part for part in proxy.settings.split("\n\n") if part.startswith(title))
    return "\n".join(line.strip() for line in section.splitlines()[1:])


def claude(folder, proxy):
    client = Claude(folder, proxy.url)
    client.env |= dict(word.split("=", 1) for word in shlex.split(printed(proxy, "Claude Code"), comments=True))
    return client


def older_claude(folder, proxy):
    """Its thinking has a fixed budget, and its reminders are inside tool results."""
    client = claude(folder, proxy)
    client.env["ANTHROPIC_MODEL"] = "claude-sonnet-4-5"
    return client


def codex(folder, proxy, settings=None):
    client = Codex(folder, proxy.url)
    quiet = (client.home / ".codex/config.toml").read_text().partition("\n")[2].partition("[model_providers")[0]
    client.write(".codex/config.toml", f"{settings or printed(proxy, 'Codex')}\n{quiet}")
    return client


def codex_over_websocket(folder, proxy):
    """The built-in provider tries a WebSocket first."""
    client = codex(folder, proxy, f'openai_base_url = "{proxy.url}/v1"')
    client.env["CODEX_API_KEY"] = "sk-fake"
    return client


def pi(provider, model):
    def make(folder, proxy):
        client = Pi(folder, proxy.url)
        client.write(".pi/agent/models.json", printed(proxy, "Pi"))
        client.model = ("--provider", provider, "--model", model)
        return client

    return pytest.param(make, id=f"pi-{provider}")


PIS = [pi("anthropic", "claude-opus-5-5"), pi("openai", "gpt-5.5"), pi("local", "MODEL")]


def reads(client, names):
    for name in names:
        (client.project / name).write_text(source(name, 80))
    return [Reply(f"Next is {name}.", (client.read(client.project / name),), f"I need {name}.") for name in names]


@pytest.mark.parametrize("make", [claude, older_claude, codex, codex_over_websocket, *PIS])
def test_an_agent_passes_three_compactions_a_restart_and_a_resume(tmp_path, make):
    with StrictModel(WINDOW) as model, Proxy(tmp_path / "proxy", model.url, "--window", WINDOW) as proxy:
        client = make(tmp_path, proxy)
        for part, prompt in enumerate([f"Review the code. {RULE}", "Now the rest."]):
            model.script = reads(client, [f"part_{part}_{n}.py" for n in range(READS)])
            model.script.append(Reply(f"Finished {part}.", thinking="That is all."))
            assert f"Finished {part}." in client.run(prompt, resume=part > 0).stdout
            proxy.restart()
        compactions = proxy.stats()["compactions"]
    print(len(compactions), "compactions; largest request", max(model.sizes))
    assert model.rejected == []
    assert len(model.requests) == 2 * (READS + 1)
    assert model.prefix_breaks() == len(compactions) >= 3
    assert all(RULE in request.text for request in model.requests)


def test_claude_codes_subagent_and_its_own_compaction(tmp_path):
    with StrictModel(WINDOW) as model, Proxy(tmp_path / "proxy", model.url, "--window", WINDOW) as proxy:
        client = claude(tmp_path, proxy)
        task = {"description": "Read", "prompt": "Read the sub files.", "run_in_background": False}
        model.script = [
            *reads(client, [f"main_{n}.py" for n in range(6)]),
            Reply("Delegating.", (Call("Agent", task),), "A subagent can do it."),
            *reads(client, [f"sub_{n}.py" for n in range(9)]),
            Reply("The subagent's report."),
            Reply("Finished.", thinking="That is all."),
        ]
        assert "Finished." in client.run(RULE, "--allowedTools", "Read,Agent").stdout
        model.script = [Reply("<summary>Files were read.</summary>")]
        client.run("/compact", resume=True)
        compactions = proxy.stats()["compactions"]
    main = [request for request in model.requests if "x-claude-code-agent-id" not in request.headers]
    assert model.rejected == []
    assert len({done["conversation"] for done in compactions}) == 2
    assert main[-1].headers["x-claude-code-request-class"] == "compaction"
    asked, before = (rules.bare(request.items) for request in (main[-1], main[-2]))
    assert asked[: len(before) - 1] == before[:-1]  # it adds its question to the last message
