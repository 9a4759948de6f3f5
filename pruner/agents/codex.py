"""Codex's tool events. It reads through the shell, and a hook can change the command but not its output."""

from __future__ import annotations

import os
import sys

from pruner.agents import shell
from pruner.agents.reads import may_trim
from pruner.agents.session import Session, tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pruner.agents.hook import Event


def respond(event: Event) -> Event | None:
    if event.get("tool_target_is_remote"):
        return None
    session, tool, command = Session(event), event["tool_name"], event["tool_input"].get("command", "")
    before = event["hook_event_name"] == "PreToolUse"
    if before and tool == "Bash":
        if whole := shell.whole_read(command):
            return _before_cat(session, command.strip(), session.resolve(whole[0]), numbered=whole[1])
        for name, first, last in shell.lines_read(command):
            session.saw(session.resolve(name), first, last)
    from pruner.agents import guard

    if not before:
        guard.after_mcp_call(session)
        return None
    return guard.check_patch(session, command) if tool == "apply_patch" else guard.check_command(session, command)


def _before_cat(session: Session, command: str, path: str, numbered: bool) -> Event | None:
    # Codex applies its rules to each command of a script only if every word is plain or simply quoted,
    # and no program's name is quoted at all: hence `env`.
    if os.name == "posix" and "'" not in sys.executable + __file__ + session.folder and may_trim(session, path):
        from pruner.agents import prepared
        from pruner.agents.view import trim_read

        printed = _printed(path, numbered)
        if view := trim_read(session, path, "`sed -n 'FIRST,LASTp' FILE`", numbered=numbered):
            sealed = session.write(f"{tag(path)}.sealed", prepared.seal(printed, view.text))
            piped = f"{command} | env '{sys.executable}' -I -S '{prepared.__file__}' '{sealed}' || {command}"
            # Codex takes a new command only with "allow", and then still asks or refuses as its rules say.
            return {"permissionDecision": "allow", "updatedInput": {"command": piped}}
    session.saw(path)
    return None


def _printed(path: str, numbered: bool) -> bytes:
    with open(path, "rb") as file:
        return b"".join(b"%6d\t%s" % pair for pair in enumerate(file, 1)) if numbered else file.read()
