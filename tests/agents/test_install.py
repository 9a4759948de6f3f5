import json
import os
import shlex
import subprocess
import tomllib

import pytest

THEIRS = {"matcher": "Read", "hooks": [{"type": "command", "command": "./lint ctxprune"}]}
SETTINGS = {"env": {"GRÜSSE": "ü"}, "hooks": {"PostToolUse": [THEIRS], "Stop": []}, "permissions": {"deny": ["Bash"]}}
TOML = (
    '# my settings\nmodel = "x"  # the fast one\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[features]\napps = false\n'
)
FILES = {
    ".claude/settings.json": json.dumps(SETTINGS, indent=4, ensure_ascii=False) + "\n",
    ".claude.json": json.dumps({"mcpServers": {"docs": {"command": "docs"}}, "primaryApiKey": "hunter2"}, indent=2),
    ".codex/hooks.json": json.dumps({"hooks": {"PostToolUse": [THEIRS]}}, indent="\t") + "\n",
    ".codex/config.toml": TOML,
    ".pi/agent/extensions/mine.ts": "export default () => {};\n",
}
each_agent = pytest.mark.parametrize("name", ["claude", "codex", "pi"])


@pytest.fixture
def home(private_home, tree):
    for name, text in FILES.items():
        (private_home / name).parent.mkdir(parents=True, exist_ok=True)
        (private_home / name).write_bytes(text.encode())
    return private_home


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@each_agent
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "BOM, CRLF"])
def test_install_is_idempotent_and_uninstall_restores_every_byte(ctxprune, home, name, saved):
    for file, text in FILES.items():
        (home / file).write_bytes(saved(text).encode())
    before = contents(home)
    assert ctxprune("install", name).returncode == 0
    installed = contents(home)
    assert installed != before
    assert "Nothing to change" in ctxprune("install", name).stdout
    assert contents(home) == installed
    assert ctxprune("uninstall", name).returncode == 0
    assert contents(home) == before
    assert "Nothing to change" in ctxprune("uninstall", name).stdout


def test_what_is_there_is_kept(ctxprune, home):
    ctxprune("install", "claude")
    ctxprune("install", "codex")
    settings = json.loads((home / ".claude/settings.json").read_bytes())
    assert settings["hooks"]["PostToolUse"][0] == THEIRS
    assert settings | {"hooks": SETTINGS["hooks"]} == SETTINGS
    assert list(json.loads((home / ".claude.json").read_bytes())["mcpServers"]) == ["docs", "ctxprune"]
    config = (home / ".codex/config.toml").read_text()
    assert "# the fast one" in config
    assert tomllib.loads(config)["mcp_servers"]["ctxprune"]["args"][0] == "mcp"


@pytest.mark.parametrize(
    "config", ["", 'mcp_servers = { docs = { command = "d" } }\n', 'mcp_servers.docs.command = "d"\nmodel = "x"\n']
)
def test_each_way_of_writing_toml_tables(ctxprune, home, config):
    (home / ".codex/config.toml").write_text(config)
    assert ctxprune("install", "codex").returncode == 0
    installed = tomllib.loads((home / ".codex/config.toml").read_text())
    assert installed["mcp_servers"].pop("ctxprune")["args"][0] == "mcp"
    assert installed == {"mcp_servers": {}} | tomllib.loads(config)
    ctxprune("uninstall", "codex")
    assert tomllib.loads((home / ".codex/config.toml").read_text()) == tomllib.loads(config)


@each_agent
def test_a_dry_run_shows_the_change_and_makes_none(ctxprune, home, name):
    before = contents(home)
    shown = ctxprune("install", name, "--dry-run").stdout
    assert f"hook {name}" in shown
    assert "hunter2" not in shown
    assert contents(home) == before
    ctxprune("install", name)
    installed = contents(home)
    assert f"hook {name}" in ctxprune("uninstall", name, "--dry-run").stdout
    assert contents(home) == installed


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("claude", ".claude/settings.json", b'{"hooks": '),
        ("claude", ".claude/settings.json", b'{"hooks": ["a"]}'),
        ("claude", ".claude/settings.json", b'{"hooks": {"PreToolUse": "a"}}'),
        ("claude", ".claude/settings.json", "{}".encode("utf-16")),
        ("claude", ".claude.json", b"[]"),
        ("codex", ".codex/config.toml", b"model = "),
        ("pi", ".pi/agent/extensions/ctxprune.ts", b"// my own"),
    ],
)
def test_settings_that_cannot_be_understood_stop_it_before_any_change(ctxprune, home, name, file, content):
    (home / file).write_bytes(content)
    before = contents(home)
    done = ctxprune("install", name)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert os.path.basename(file) in done.stderr
    assert contents(home) == before


def test_a_moved_installation_is_repaired_in_place(ctxprune, home):
    stale = {"matcher": "Read", "hooks": [{"type": "command", "command": "'/old place/ctxprune' hook claude"}]}
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {"PostToolUse": [stale, THEIRS]}}))
    (home / ".claude.json").write_text(
        '{"mcpServers": {"ctxprune": {"command": "/old/ctxprune", "args": ["mcp", "a"]}}}'
    )
    done = ctxprune("doctor", "claude")
    assert (done.returncode, "/old place/ctxprune is gone" in done.stdout) == (1, True)
    ctxprune("install", "claude")
    ours, theirs = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PostToolUse"]
    server = json.loads((home / ".claude.json").read_text())["mcpServers"]["ctxprune"]
    assert (theirs, server["args"]) == (THEIRS, ["mcp", "a"])
    assert shlex.split(ours["hooks"][0]["command"])[0] == server["command"]
    subprocess.run([server["command"], "--version"], check=True)


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_a_linked_file_stays_linked_and_keeps_its_mode(ctxprune, home):
    link, kept = home / ".claude/settings.json", home / "dotfiles.json"
    link.rename(kept)
    link.symlink_to(kept)
    kept.chmod(0o664)
    ctxprune("install", "claude")
    assert (link.is_symlink(), kept.stat().st_mode & 0o777) == (True, 0o664)
    assert "hook claude" in kept.read_text()


@pytest.mark.parametrize(
    ("name", "variable", "files"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", {"settings.json", ".claude.json"}),
        ("codex", "CODEX_HOME", {"hooks.json", "config.toml"}),
        ("pi", "PI_CODING_AGENT_DIR", {"extensions/ctxprune.ts"}),
    ],
)
def test_the_agents_own_folder_variable_is_followed(ctxprune, tmp_path, name, variable, files):
    ctxprune("install", name, env={variable: str(tmp_path)})
    assert set(contents(tmp_path)) == files


def test_one_project_and_hooks_only(ctxprune, home, tmp_path):
    before = contents(home)
    ctxprune("install", "claude", "--project", "--no-mcp")
    assert (set(contents(tmp_path)), contents(home)) == ({".claude/settings.local.json"}, before)
    done = ctxprune("doctor", "claude")
    assert (done.returncode, statuses(done)) == (0, ["ok"] * 4 + ["off"])


def statuses(done):
    return [line.split()[0] for line in done.stdout.splitlines() if line.startswith(" ")]


@pytest.mark.parametrize("name", ["claude", "pi"])
def test_doctor_tries_each_piece(ctxprune, home, name):
    assert (ctxprune("doctor", name).returncode, ctxprune("doctor").returncode) == (1, 0)
    ctxprune("install", name)
    done = ctxprune("doctor", name)
    assert (done.returncode, statuses(done)) == (0, ["ok"] * 5)


def test_doctor_knows_when_the_client_will_not_run_the_hooks(ctxprune, home):
    (home / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    ctxprune("install", "claude", "--no-mcp")
    assert "/hooks" in ctxprune("install", "codex", "--no-mcp").stdout
    failures = [line for line in ctxprune("doctor").stdout.splitlines() if "FAILED" in line]
    assert ("disableAllHooks" in failures[0], "trust" in failures[1], len(failures)) == (True, True, 2)
