import json
import subprocess
import sys
from pathlib import Path

import pytest

from pruner.agents.reads import is_large_source
from pruner.outline.languages import all_languages
from pruner.outline.markers import MARKER
from tests.agents.sample import HIDDEN, HIDDEN_LINE, LINES, NAMES, SOURCE, TASK, WANTED, numbered_lines, without_numbers


def test_a_large_file_comes_back_as_its_skeleton_with_the_body_that_matters(agent):
    agent.say(TASK)
    notice, _, view = agent.read("shop.py").partition("\n")
    view = without_numbers(view)
    assert WANTED in view
    assert HIDDEN not in view
    assert all(f"def {name}(record, total=0):" in view for name in NAMES)
    gaps = [(int(found["start"]), int(found["end"])) for found in MARKER.finditer(view)]
    assert f"{sum(end - start + 1 for start, end in gaps)} of its {len(LINES) - 1} lines hidden" in notice
    restored = MARKER.sub(lambda found: "\n".join(LINES[int(found["start"]) - 1 : int(found["end"])]), view)
    assert restored.strip() == SOURCE.strip()


def test_asking_again_gives_the_full_text(agent):
    assert HIDDEN not in agent.read("shop.py")
    assert agent.read("shop.py") == SOURCE
    assert agent.read("shop.py") == SOURCE


def test_a_ranged_read_is_untouched(agent):
    assert agent.read("shop.py", 1, len(LINES)) == SOURCE
    assert agent.read("shop.py", HIDDEN_LINE, HIDDEN_LINE).rstrip("\n") == HIDDEN


@pytest.mark.parametrize("name", ["AGENTS.md", "NOTES.MD", ".cursorrules", ".claude/skills/ship/steps.py", "a.unknown"])
def test_rules_and_what_is_not_source_are_untouched(claude, tree, name):
    tree({name: SOURCE})
    assert claude.read(name) == SOURCE


def test_no_kind_of_prose_data_or_notebook_is_a_candidate():
    kinds = [all_languages()[name] for name in ("markdown", "json", "yaml", "toml", "ipython")]
    names = [f"file{extension}" for kind in kinds for extension in kind.extensions]
    assert [name for name in [*names, "file.py"] if is_large_source(name, len(SOURCE))] == ["file.py"]


def test_a_work_tree_under_an_agents_folder_is_ordinary_source(claude, tree):
    tree({".claude/worktrees/fix/shop.py": SOURCE})
    assert HIDDEN not in claude.read(".claude/worktrees/fix/shop.py")


@pytest.mark.parametrize(
    "text",
    [WANTED, "".join(f"def f{n}(): return {n}\n" for n in range(900)), SOURCE.replace("import os", "# a\rimport os")],
    ids=["small", "nothing to hide", "lone CR"],
)
def test_files_that_gain_nothing_or_would_be_misnumbered_are_untouched(claude, tree, text):
    tree({"other.py": text})
    assert claude.read("other.py") == text


def test_trimming_can_be_switched_off(claude, monkeypatch):
    monkeypatch.setenv("CTXPRUNE_TRIM", "off")
    assert claude.read("shop.py") == SOURCE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_gives_the_same_view(agent, tree, encoding):
    text = SOURCE.replace("import os", "import os  # für die Übersicht, café")
    tree({"clean.py": text, "SAVED.PY": text.replace("\n", "\r\n").encode(encoding)})
    clean, saved = (agent.read(name).partition("\n")[2] for name in ("clean.py", "SAVED.PY"))
    assert HIDDEN not in saved
    assert saved == clean


def test_every_line_number_that_claude_code_shows_is_true(claude):
    claude.say(TASK)
    shown = numbered_lines(claude.read("shop.py"))
    assert len(shown) > len(NAMES)
    assert shown == {number: LINES[number - 1] for number in shown}


def test_line_numbers_stay_true_around_clipped_lines_masks_and_look_alike_markers(claude, tree):
    table = ", ".join(map(str, range(900)))
    text = f"# ... 3-9\nPASSWORD = 'kq7Zr1xw9Tm2'\nTABLE = [{table}]\nBLOB = '{'ab ' * 900}'\n{SOURCE}"
    tree({"odd.py": text})
    view, lines = claude.read("odd.py"), text.split("\n")
    shown = numbered_lines(view)
    assert "kq7Zr1xw9Tm2" not in view
    assert [number for number in shown if shown[number] != lines[number - 1]] == [2, 3, 4]
    claude.read("odd.py", 5, len(lines))
    assert "(in 2-2, 3-3, 4-4)" in claude.write("odd.py", "pass")


def test_file_unchanged_is_answered_with_the_text_until_it_has_been_seen(claude):
    claude.read("shop.py")
    assert claude.read("shop.py", HIDDEN_LINE, HIDDEN_LINE, unchanged=True) == HIDDEN
    assert claude.read("shop.py", unchanged=True) == SOURCE
    assert claude.read("shop.py", unchanged=True) == "unchanged"


@pytest.mark.parametrize("name", ["claude", "pi"])
def test_a_file_that_the_client_cut_short_is_outlined_to_its_end(make_agent, name):
    agent = make_agent(name)
    assert f"def {NAMES[-1]}(" in agent.read("shop.py", page_lines=300)
    agent.read("shop.py", page_lines=300)
    assert agent.write("shop.py", "pass")
    agent.read("shop.py", 301, len(LINES))
    assert agent.write("shop.py", "pass") is None


def test_each_session_and_subagent_has_its_own_first_read(claude):
    claude.read("shop.py")
    for other in ({"agent_id": "helper"}, {"session_id": "../two"}):
        claude.fields |= other
        assert HIDDEN not in claude.read("shop.py")


def test_after_compaction_a_read_is_a_first_read_again(agent):
    agent.read("shop.py")
    agent.send("PreCompact", trigger="auto")
    assert HIDDEN not in agent.read("shop.py")
    assert agent.read("shop.py") == SOURCE


def test_a_result_that_another_hook_changed_is_left_alone(claude):
    file = {"filePath": "shop.py", "content": SOURCE.replace("parcel", "***"), "startLine": 1, "numLines": len(LINES)}
    response = {"type": "text", "file": file}
    assert not claude.send("PostToolUse", tool_name="Read", tool_input={"file_path": "shop.py"}, tool_response=response)


@pytest.mark.parametrize("payload", ["", "[]", '{"hook_event_name": "PostToolUse"}'])
def test_a_failing_hook_leaves_the_original_and_blocks_nothing(ctxprune, payload):
    done = ctxprune("hook", "claude", stdin=payload)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_nothing_is_trimmed_that_cannot_be_recorded(ctxprune, tree):
    folder = tree({"shop.py": SOURCE, "file": ""})
    event = {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(folder), "tool_name": "read"}
    event |= {"tool_input": {"path": "shop.py"}, "tool_response": {"text": SOURCE}}
    assert not ctxprune("hook", "pi", stdin=json.dumps(event), env={"XDG_STATE_HOME": str(folder / "file")}).stdout
    assert ctxprune("hook", "pi", stdin=json.dumps(event)).stdout


def test_a_read_that_passes_through_does_not_load_the_core(claude):
    claude.read("shop.py")
    response = {"type": "text", "file": {"content": SOURCE, "startLine": 1, "numLines": len(LINES)}}
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_response": response} | claude.fields
    code = "import sys; from pruner.agents.hook import main; assert main(['claude']) == 0; print(*sys.modules)"
    stdin = json.dumps(event | {"tool_input": {"file_path": "shop.py"}})
    loaded = subprocess.run([sys.executable, "-c", code], input=stdin, capture_output=True, text=True, check=True)
    assert not {"pruner.outline", "click", "msgspec", "platformdirs"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    "command", ["cat shop.py", "cat -- ./shop.py", 'cat "shop.py"', "cat -n shop.py", "nl -ba shop.py"]
)
def test_codex_still_runs_the_agents_own_command(codex, command):
    rewritten = codex.rewritten(command)
    assert rewritten.startswith(f"{command} | ")
    view = codex.run(rewritten)
    assert HIDDEN not in view
    shown = numbered_lines(view)
    assert shown == {number: LINES[number - 1] for number in shown}
    assert bool(shown) == ("-n" in command or "nl" in command)


@pytest.mark.parametrize(
    "command",
    [
        *("cat shop.py | wc -l", "cat shop.py > copy.py", "cat shop.py; ls", "cat shop.py\nls", "cat shop.py && ls"),
        *(
            "cat sho*.py",
            "cat $FILE",
            'cat "$(echo shop.py)"',
            "cat shop.py shop.py",
            "sudo cat shop.py",
            "cat -A shop.py",
        ),
    ],
)
def test_codex_commands_that_are_not_a_plain_cat_are_untouched(codex, command):
    assert codex.rewritten(command) is None


def test_a_file_name_stays_a_file_name(codex, tree):
    name = "a $(touch made); touch made `touch made`.py"
    tree({name: SOURCE})
    assert codex.read(name).startswith("[ctxprune")
    assert not Path("made").exists()


def test_an_agent_that_is_refused_the_file_cannot_get_its_view(codex, private_home):
    filter_alone = codex.rewritten("cat shop.py").split(" | ")[1].split(" || ")[0]
    assert codex.run(f"echo | {filter_alone} || echo refused") == "refused\n"
    assert not any(b"merge_parcel" in path.read_bytes() for path in private_home.rglob("*") if path.is_file())


def test_codex_gets_the_original_if_the_view_is_stale_or_gone(codex, tree, private_home):
    rewritten = codex.rewritten("cat shop.py")
    tree({"shop.py": SOURCE + "x = 1\n"})
    assert codex.run(rewritten) == SOURCE + "x = 1\n"
    tree({"shop.py": SOURCE})
    next(private_home.glob("state/ctxprune/sessions/one/*.sealed")).unlink()
    assert codex.run(rewritten) == SOURCE
