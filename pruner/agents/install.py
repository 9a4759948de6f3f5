"""Where each agent keeps its settings, and what goes into them."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pruner.agents import settings
from pruner.agents.memory import PARTS
from pruner.agents.settings import Change, Settings
from pruner.errors import PrunerError

Group = dict[str, Any]

_OUR_HOOK = re.compile(r"""ctxprune(?:\.exe)?['"]? hook (?:claude|codex)(?: --part \d+)?$""", re.IGNORECASE)
_EXTENSION_HEADER = "// Written by `ctxprune install pi`"
EXTENSION_SETUP = re.compile(r"^const SETUP = (.*);$", re.MULTILINE)
# Codex cuts the middle out of a result over 10,000 tokens, and Pi out of one over 20 KB.
_SERVER_ARGS = {"claude": ["mcp"], "codex": ["mcp", "--budget", "8k"], "pi": ["mcp", "--budget", "4k"]}
_VIEWING = "mcp__ctxprune__read|mcp__ctxprune__pack"
_MATCHERS = {
    "claude": {"PreToolUse": "Write|Edit|MultiEdit|NotebookEdit|Bash", "PostToolUse": f"Read|{_VIEWING}"},
    "codex": {"PreToolUse": "Bash|apply_patch", "PostToolUse": _VIEWING},
}


@dataclass(frozen=True)
class Place:
    """One agent's files, for the user or for one project. Pi's extension holds both parts."""

    agent: str
    hooks: Path
    servers: Path

    @property
    def servers_key(self) -> str:
        return "mcp_servers" if self.agent == "codex" else "mcpServers"


def place_of(agent: str, project: Path | None = None) -> Place:
    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default).expanduser()

    if agent == "claude" and project:
        return Place(agent, project / ".claude/settings.local.json", project / ".mcp.json")
    if agent == "claude":
        servers = folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        return Place(agent, folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", servers)
    if agent == "codex":
        home = project / ".codex" if project else folder("CODEX_HOME", ".codex")
        return Place(agent, home / "hooks.json", home / "config.toml")
    home = project / ".pi" if project else folder("PI_CODING_AGENT_DIR", ".pi/agent")
    return Place(agent, home / "extensions/ctxprune.ts", home / "extensions/ctxprune.ts")


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def own_program() -> str:
    """This installation's `ctxprune`, by its full path: an agent's PATH need not be the user's."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    for folder in (*(sysconfig.get_path("scripts", scheme) for scheme in schemes), os.path.dirname(sys.argv[0])):
        if found := shutil.which("ctxprune", path=folder):
            return Path(found).absolute().as_posix()
    raise PrunerError("the ctxprune command was not found beside this Python; install the package with pip first")


def plan_install(place: Place, program: str, *, mcp: bool) -> list[Change]:
    if place.agent == "pi":
        template = Path(__file__).with_name("extension.ts").read_text(encoding="utf-8")
        setup = f"const SETUP = {json.dumps({'program': program, 'mcp': _SERVER_ARGS['pi'] if mcp else None})};"
        return _plan_extension(place.hooks, EXTENSION_SETUP.sub(lambda _: setup, template))
    changes = settings.edit(place.hooks, lambda found: _set_hooks(found, wanted_hooks(place.agent, program)))
    if mcp:
        changes += settings.edit(place.servers, lambda found: _add_server(found, place, program))
    return changes


def plan_uninstall(place: Place) -> list[Change]:
    if place.agent == "pi":
        return _plan_extension(place.hooks, None)
    changes = settings.edit(place.hooks, lambda found: _set_hooks(found, {}))
    return changes + settings.edit(place.servers, lambda found: _remove_server(found, place.servers_key))


def wanted_hooks(agent: str, program: str) -> dict[str, Group]:
    def hooks(*suffixes: str) -> list[Group]:
        command = f"{shlex.quote(program)} hook {agent}"
        return [{"type": "command", "command": command + suffix, "timeout": 30} for suffix in suffixes]

    parts = ["", *(f" --part {part}" for part in range(2, PARTS + 1))]
    return {
        **{event: {"matcher": matcher, "hooks": hooks("")} for event, matcher in _MATCHERS[agent].items()},
        "PreCompact": {"hooks": hooks("")},
        "SessionStart": {"matcher": "compact|resume|fork", "hooks": hooks(*parts)},
    }


def is_ours(hook: Group) -> bool:
    return bool(_OUR_HOOK.search(str(hook.get("command", ""))))


def _set_hooks(found: Settings, wanted: dict[str, Group]) -> None:
    """Leave exactly the `wanted` groups of ours, each in the place of the one that it replaces."""
    events = found.get("hooks", {})
    for event in dict.fromkeys([*events.keys(), *wanted]):
        groups, waiting = [], [wanted[event]] if event in wanted else []
        for group in events.get(event, []):
            others = [hook for hook in group.get("hooks", []) if not is_ours(hook)]
            if others == group.get("hooks", []):
                groups.append(group)
            elif others:
                groups.append(group | {"hooks": others})
            elif waiting:
                groups.append(waiting.pop())
        if groups + waiting:
            events[event] = groups + waiting
            found["hooks"] = events
        elif events[event]:
            _remove(found, "hooks", event)


def _add_server(found: Settings, place: Place, program: str) -> None:
    """An entry that is already there keeps its roots and other settings."""
    server = found.get(place.servers_key, {}).get("ctxprune")
    if server is None:
        settings.add(found, place.servers_key, "ctxprune", {"command": program, "args": _SERVER_ARGS[place.agent]})
    elif _runs_us(server):
        server["command"] = program


def _remove_server(found: Settings, key: str) -> None:
    if _runs_us(found.get(key, {}).get("ctxprune", {})):
        _remove(found, key, "ctxprune")


def _runs_us(server: Settings) -> bool:
    return Path(server.get("command", "")).stem.lower() == "ctxprune"


def _remove(found: Settings, table: str, key: str) -> None:
    del found[table][key]
    if not found.get(table, True):
        del found[table]


def _plan_extension(path: Path, text: str | None) -> list[Change]:
    before = settings.read(path)
    if before and _EXTENSION_HEADER not in before:
        raise PrunerError(f"{path}: this file was not written by ctxprune; nothing was changed")
    return [] if before == (text or "") else [Change(path, before, text)]
