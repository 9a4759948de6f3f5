import os

import pytest

from pruner.outline.markers import MARKER
from pruner.source.secrets import MASK
from tests.agents.sample import HIDDEN, LINES, SOURCE, without_numbers


def code_of(view):
    return without_numbers(view.partition("\n")[2])


def test_writing_the_view_back_is_refused_here_and_elsewhere(agent):
    view = code_of(agent.read("shop.py"))
    assert "Read those lines first" in agent.write("shop.py", view)
    assert "...  # 5-17" in agent.write("copy.py", view)
    assert agent.shell(f"cat > copy.py <<'EOF'\n{view}\nEOF")
    agent.read("shop.py")
    assert agent.write("shop.py", view)


def test_a_file_seen_only_trimmed_cannot_be_overwritten_until_it_is_read(agent):
    rewritten = MARKER.sub("    pass", code_of(agent.read("shop.py")))
    assert "Read the file again first" in agent.write("shop.py", rewritten)
    assert agent.read("shop.py") == SOURCE
    assert agent.write("shop.py", rewritten) is None


def test_reading_the_gaps_is_as_good_as_reading_the_file(agent):
    agent.read("shop.py")
    agent.read("shop.py", 1, 470)
    assert "(in 471-481)" in agent.write("shop.py", "pass")
    agent.read("shop.py", 471, 481)
    assert agent.write("shop.py", "pass") is None


def test_ranges_count_for_nothing_once_lines_have_moved(claude, tree):
    claude.read("shop.py")
    tree({"shop.py": "\n" * 50 + SOURCE})
    claude.read("shop.py", 1, len(LINES))
    assert claude.write("shop.py", "pass")


@pytest.mark.parametrize(
    "placeholder",
    ["    ...  # 12-40", "\t// ... 12-40", f"KEY = '{MASK}'", "[… 12-40]", "[ctxprune view-0123abcd: the whole file]"],
)
def test_an_edit_that_holds_a_marker_or_mask_is_refused(agent, placeholder):
    assert "placeholder" in agent.edit("shop.py", "import os", f"import os\n{placeholder}")


def test_ordinary_changes_are_let_through(agent, tree):
    tree({"notes.md": "A marker looks like\n...  # 12-40\n", "small.py": "x = 1\n"})
    agent.read("shop.py")
    agent.read("small.py")
    assert agent.edit("shop.py", HIDDEN, "    ...  # see pages 12-40") is None
    assert agent.write("small.py", "def f():\n    ...\n") is None
    assert agent.write("new.py", "x = 1\n") is None
    assert agent.write("notes.md", "It is written\n...  # 12-40\n") is None


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("cat > shop.py <<'EOF'\npass\nEOF", True),
        ("echo pass | tee ./shop.py", True),
        ("cd sub && echo pass >'../shop.py'", True),
        (f"echo 'KEY = \"{MASK}\"' > new.py", True),
        ("printf 'def f():\\n    ...  # 3-9\\n' >> new.py", True),
        ("echo pass >> shop.py", False),
        ("echo pass | tee -a shop.py", False),
        ("python shop.py > out.txt 2>&1", False),
        (f"grep -r '{MASK}' . 2>/dev/null", False),
    ],
)
def test_writes_through_the_shell(claude, tree, command, refused):
    tree({"sub/keep": ""})
    claude.read("shop.py")
    assert bool(claude.shell(command)) == refused


def test_a_patch_cannot_move_onto_or_replace_a_trimmed_file(codex):
    codex.read("shop.py")
    assert codex.patch("*** Update File: other.py", "*** Move to: shop.py", "@@", "+pass")
    assert codex.patch("*** Delete File: shop.py", "*** Add File: shop.py", "+pass")
    assert codex.patch("*** Update File: shop.py", "*** Move to: other.py", "@@", "+pass") is None


@pytest.mark.skipif(os.name != "posix", reason="links need privileges")
def test_a_link_is_the_same_file(claude):
    os.symlink("shop.py", "link.py")
    claude.read("link.py")
    assert claude.write("shop.py", "pass")


def test_the_guard_outlasts_compaction_and_its_advice_still_works(claude):
    claude.read("shop.py")
    claude.send("PreCompact", trigger="auto")
    assert claude.write("shop.py", "pass")
    assert claude.read("shop.py") == SOURCE


def test_a_forked_conversation_is_guarded_too(claude):
    claude.say(claude.read("shop.py"))
    claude.fields["session_id"] = "fork"
    assert claude.write("shop.py", "pass")
    assert claude.read("shop.py") == SOURCE
    assert claude.write("shop.py", "pass") is None


def test_a_hook_installed_twice_does_not_take_its_view_for_a_second_read(agent):
    agent.fields["tool_use_id"] = "same call"
    agent.read("shop.py")
    agent.read("shop.py")
    assert agent.write("shop.py", "pass")


@pytest.mark.parametrize(
    ("tool", "command"),
    [("read", "skeleton shop.py"), ("pack", ". --budget 900"), ("pack", ". --budget 900 --format xml")],
)
def test_a_view_from_the_mcp_server_counts_as_trimmed(claude, ctxprune, tree, tool, command):
    tree({"whole.py": "x = 1\n"})
    content = [{"type": "text", "text": ctxprune(*command.split()).stdout}]
    claude.send(
        "PostToolUse", tool_name=f"mcp__ctxprune__{tool}", tool_input={"path": "shop.py"}, tool_response=content
    )
    assert claude.write("shop.py", "pass")
    assert claude.write("whole.py", "pass") is None


def test_codex_may_read_the_rest_in_a_list_of_commands(codex):
    codex.read("shop.py")
    codex.shell("cat shop.py | wc -l; nl -ba shop.py | sed -n '1,200p'")
    assert codex.write("shop.py", "pass")
    codex.shell("ls && sed -n '201,900p' shop.py")
    assert codex.write("shop.py", "pass") is None
