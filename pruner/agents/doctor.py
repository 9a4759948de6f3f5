"""Check an installation by running what is installed on a sample project."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pruner.agents import install, settings
from pruner.agents.install import Place
from pruner.errors import PrunerError

_RULE = "Never rename a public function."
_BODY = "".join(f"    total += value * {number}\n" for number in range(20))
_SOURCE = "".join(f"def step_{number}(value, total):\n{_BODY}    return total\n\n\n" for number in range(40))


class Finding(NamedTuple):
    piece: str
    status: str  # ok, off or FAILED
    detail: str


def installed_program(place: Place) -> str | None:
    """The program that the hooks run, or None if there are none of ours."""
    if place.agent == "pi":
        return _extension_setup(place).get("program")
    commands = [hook["command"] for _, hook in _our_hooks(place)]
    return shlex.split(commands[0])[0] if commands else None


def examine(place: Place, program: str) -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        trial = _Trial(place.agent, program, Path(folder))
        yield _finding("settings", lambda: _check_settings(place, program))
        if place.agent == "codex":
            yield _finding("trust", lambda: _check_trust(place))
        if os.environ.get("CTXPRUNE_TRIM") == "off":
            yield Finding("trimmed reads", "off", "CTXPRUNE_TRIM is off")
        elif place.agent == "codex" and os.name != "posix":
            yield Finding("trimmed reads", "off", "Codex's reads are trimmed on Linux and macOS only")
        else:
            yield _finding("trimmed reads", trial.read)
        yield _finding("write guard", trial.write)
        yield _finding("memory", trial.resume)
        if server := _server(place):
            yield _finding("MCP", lambda: trial.serve(server))
        else:
            yield Finding("MCP", "off", f"not set up; install the mcp extra, then `ctxprune install {place.agent}`")


def _finding(piece: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(piece, "ok", check())
    except Exception as error:  # whatever goes wrong is the diagnosis
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return Finding(piece, "FAILED", " ".join(str(error).splitlines()) or type(error).__name__)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise PrunerError(problem)


def _extension_setup(place: Place) -> dict[str, Any]:
    setup = install.EXTENSION_SETUP.search(settings.read(place.hooks).replace("\r", ""))
    try:
        return dict(json.loads(setup[1])) if setup else {}
    except ValueError:
        return {}


def _our_hooks(place: Place) -> list[tuple[str, dict[str, Any]]]:
    """Each with the name under which Codex records trust in it."""
    try:
        return [
            (f"{re.sub(r'(?<=.)(?=[A-Z])', '_', event).lower()}:{outer}:{inner}", hook)
            for event, groups in settings.load(place.hooks).get("hooks", {}).items()
            for outer, group in enumerate(groups)
            for inner, hook in enumerate(group.get("hooks", []))
            if install.is_ours(hook)
        ]
    except (AttributeError, TypeError) as error:
        raise PrunerError(f"{place.hooks}: its hooks have an unknown layout") from error


def _server(place: Place) -> str | None:
    if place.agent == "pi":
        setup = _extension_setup(place)
        return setup["program"] if setup["mcp"] else None
    server = settings.load(place.servers).get(place.servers_key, {}).get("ctxprune", {})
    return str(server["command"]) if "command" in server and server.get("enabled", True) else None


def _check_settings(place: Place, program: str) -> str:
    again = f"run `ctxprune install {place.agent}` again"
    _require(os.path.isfile(program), f"{program} is gone; {again}")
    changes = install.plan_install(place, program, mcp=place.agent == "pi" and bool(_server(place)))
    _require(not changes, f"{place.hooks} is incomplete or from another version; {again}")
    if place.agent == "claude":
        _require(not settings.load(place.hooks).get("disableAllHooks"), f"disableAllHooks is set in {place.hooks}")
    if place.agent == "codex":
        enabled = settings.load(place.servers).get("features", {}).get("hooks", True)
        _require(enabled, f"features.hooks is false in {place.servers}")
    return str(place.hooks)


def _check_trust(place: Place) -> str:
    states = settings.load(install.place_of("codex").servers).get("hooks", {}).get("state", {})
    for name, _ in _our_hooks(place):
        state = states.get(f"{place.hooks}:{name}") or states.get(f"{place.hooks.resolve()}:{name}") or {}
        trusted = state.get("enabled", True) and ("trusted_hash" in state or "trusted_content_hash" in state)
        _require(trusted, "Codex skips hooks until you trust them: start `codex` and enter /hooks")
    return "each hook has been trusted"


class _Trial:
    """A made-up session in a scratch folder."""

    def __init__(self, agent: str, program: str, folder: Path) -> None:
        self.agent, self.program, self.folder = agent, program, folder
        self.file, self.log = folder / "sample.py", folder / "log.jsonl"
        self.file.write_bytes(_SOURCE.encode())
        self.log.write_text(json.dumps({"role": "user", "content": _RULE}) + "\n", encoding="utf-8")
        self.env = os.environ | {"XDG_STATE_HOME": str(folder / "state")}

    def read(self) -> str:
        if self.agent == "codex":
            answer = self._hook("PreToolUse", tool_name="Bash", tool_input={"command": "cat sample.py"})
            _require(answer, "a large file was not trimmed")
            view = self._run(["sh", "-c", answer["updatedInput"]["command"]])
        else:
            file = {"filePath": str(self.file), "content": _SOURCE, "startLine": 1, "numLines": _SOURCE.count("\n")}
            answer = self._hook(
                "PostToolUse",
                tool_name="Read" if self.agent == "claude" else "read",
                tool_input={"file_path": str(self.file), "path": str(self.file)},
                tool_response={"type": "text", "file": file, "text": _SOURCE},
            )
            view = str(answer.get("updatedToolOutput"))
        _require("def step_39" in view and len(view) < len(_SOURCE) / 2, "a large file was not trimmed")
        return "a large file came back as its skeleton"

    def write(self) -> str:
        command = "cat > sample.py <<'EOF'\ndef step_0(value, total):\n    ...  # 2-22\nEOF"
        tool = "bash" if self.agent == "pi" else "Bash"
        answer = self._hook("PreToolUse", tool_name=tool, tool_input={"command": command})
        _require(answer.get("permissionDecision") == "deny", "writing a trimmed view back was not refused")
        return "writing a trimmed view back was refused"

    def resume(self) -> str:
        self._hook("PreCompact", trigger="auto")
        answer = self._hook("SessionStart", source="compact")
        _require(_RULE in answer.get("additionalContext", ""), "a rule did not come back after compaction")
        return "a rule came back after compaction"

    def serve(self, program: str) -> str:
        _require(install.has_mcp(), 'the mcp extra is missing: run `pip install ".[mcp]"` in the clone')
        import asyncio

        from mcp import Client, StdioServerParameters

        async def ask() -> str:
            server = StdioServerParameters(command=program, args=["mcp", str(self.folder)])
            async with Client(server, read_timeout_seconds=30) as client:
                return str((await client.call_tool("show", {"target": "sample.py:step_7"})).content)

        _require("def step_7" in asyncio.run(ask()), "the server did not show a symbol")
        return "the server started and showed a symbol"

    def _hook(self, name: str, **fields: object) -> dict[str, Any]:
        session = {"session_id": "doctor", "cwd": str(self.folder), "transcript_path": str(self.log)}
        output = self._run([self.program, "hook", self.agent], json.dumps({"hook_event_name": name} | session | fields))
        return dict(json.loads(output)["hookSpecificOutput"]) if output else {}

    def _run(self, command: list[str], stdin: str = "") -> str:
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=self.folder, env=self.env, timeout=30
        )
        _require(done.returncode == 0, done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
        return done.stdout
