import json
from pathlib import Path

import pytest

from pruner.errors import PrunerError
from pruner.history import state, summarize
from tests.history import talks
from tests.history.talks import chat, edit, reply, section, user

RULE, DECISION = "Never edit the migrations.", "I chose Decimal because floats drift."
FILE = Path(".agent/state.json")


@pytest.fixture
def project(tree, tmp_path):
    turns = [reply(DECISION), user(RULE), edit(str(tmp_path / "src/tax.py"), "a", "b", "Rounding the tax last.")]
    return tree({"h.json": json.dumps(chat(turns)), "src/tax.py": "def round_tax(cents, mode):\n    return cents\n"})


def test_update_then_resume(ctxprune, project):
    assert ctxprune("state", "update", "h.json").returncode == 0
    first = FILE.read_text()
    assert json.loads(first)["files"]["src/tax.py"]["why"] == "Rounding the tax last."
    ctxprune("state", "update", "h.json")
    assert FILE.read_text() == first
    prompt = ctxprune("state", "resume").stdout
    assert RULE in section(prompt, "Constraints")
    assert DECISION in section(prompt, "Decisions")
    assert "def round_tax(cents, mode):" in section(prompt, "Current files")
    assert "cannot fit in 20 tokens" in ctxprune("state", "resume", "-b", 20).stderr


def test_a_later_session_is_merged_in(project):
    state.update(FILE, project / "h.json", root=project)
    resumed = [{"role": "user", "content": state.resume_prompt(state.load(FILE), root=project)}]
    saved = state.update(FILE, resumed + talks.messages([edit("b.py", "", "x"), user("Use tabs.")]), root=project)
    assert [rule.text for rule in saved.rules] == [talks.TASK, RULE, "Use tabs."]
    assert list(saved.files) == ["src/tax.py", "b.py"]


def test_what_is_retired_stays_retired(ctxprune, project):
    ctxprune("state", "update", "h.json")
    added = ctxprune("state", "add", "decision", "Ship on Friday.").stdout.strip()
    listed = ctxprune("state", "list").stdout
    assert f"{added}  Ship on Friday." in listed
    for text in (RULE, DECISION):
        ctxprune("state", "retire", listed.partition(f"  {text}")[0].split()[-1])
    ctxprune("state", "update", "h.json")
    prompt = ctxprune("state", "resume").stdout
    assert "Ship on Friday." in prompt
    assert RULE not in prompt
    assert DECISION not in prompt
    assert "has no rule or decision" in ctxprune("state", "retire", "r0").stderr


def test_the_check_fails_once_a_recorded_file_changes(ctxprune, project, tree):
    assert ctxprune("state", "check").returncode == 0
    ctxprune("state", "update", "h.json")
    assert ctxprune("state", "check").returncode == 0
    tree({"src/tax.py": "def round_tax(): ...\n"})
    stale = ctxprune("state", "check")
    assert (stale.returncode, "src/tax.py changed" in stale.stderr) == (1, True)
    ctxprune("state", "update")
    assert ctxprune("state", "check").returncode == 0


def test_secrets_are_masked(project):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2
    for padding in range(70, 130, 10):  # also where a note is clipped in the middle of the key
        said = f"{'x ' * (padding // 2)}{key}"
        state.update(
            FILE,
            talks.messages([user(said), reply(f"I decided on {said}."), talks.shell(said, f"Exit code 1\n{said}")]),
        )
    state.add(FILE, "rule", f"Log in with {key}")
    assert "a1B2c3" not in FILE.read_text()
    assert "Log in with <masked-secret>" in FILE.read_text()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [('{"version": 99}', "version 99"), ("<<<<<<< HEAD", "not a state file"), ('{"version": 1, "rules": 3}', "rules")],
)
def test_a_file_that_cannot_be_read_is_not_overwritten(tree, content, complaint):
    tree({str(FILE): content})
    with pytest.raises(PrunerError, match=complaint):
        state.add(FILE, "rule", RULE)
    assert FILE.read_text() == content


def test_version_one_files_open(tree):
    rules = [{"id": "r1", "text": RULE}, {"id": "r2", "text": "Old.", "source": "user", "retired": True}]
    tree(
        {
            str(FILE): json.dumps(
                {"version": 1, "goal": "Tax.", "rules": rules, "files": {"a.py": {"why": "w", "sha256": ""}}}
            )
        }
    )
    prompt = state.resume_prompt(state.load(FILE))
    assert all(text in prompt for text in ("Goal: Tax.", f"> {RULE}\n[End", "a.py — w"))


def test_files_outside_the_root_are_not_read(tree):
    base = tree({"project/a.py": "def inside(): ...", "b.py": "def outside(): ..."})
    summary = summarize(chat([edit("a.py", "x", "y"), edit("../b.py", "x", "y")]), root=base / "project")
    assert "def inside" in summary
    assert "def outside" not in summary
