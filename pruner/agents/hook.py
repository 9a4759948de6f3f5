"""`ctxprune hook AGENT`: one event as JSON on stdin, and the answer, if any, on stdout.

This runs on every read. The modules that decide whether a read passes through import nothing but
json, re and os; the core is imported only once there is work for it.
"""

from __future__ import annotations

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]

AGENTS = ("claude", "codex", "pi")


def main(argv: list[str]) -> int:
    """Every client takes status 1 as "go on without the hook". Status 2 would block the tool."""
    gc.disable()
    try:
        match argv:
            case [agent] if agent in AGENTS:
                _answer(agent, 1)
            case [agent, "--part", part] if agent in AGENTS:
                _answer(agent, int(part))
            case _:
                raise ValueError(f"usage: ctxprune hook {'|'.join(AGENTS)} < EVENT.json")
    except Exception as error:
        print(f"ctxprune hook: {type(error).__name__}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    return 0


def _answer(agent: str, part: int) -> None:
    import json

    event = json.loads(sys.stdin.buffer.read())
    if answer := _respond(agent, event, part):
        print(json.dumps({"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **answer}}), flush=True)


def _respond(agent: str, event: Event, part: int) -> Event | None:
    if event["hook_event_name"] in ("PreCompact", "SessionStart"):
        from pruner.agents.memory import respond as remember

        return remember(agent, event, part)
    # msgspec needs none of this, but imports it wherever it is installed, and with it `inspect`: 6 ms of 70.
    sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
    if agent == "claude":
        from pruner.agents.claude import respond as on_tool
    elif agent == "codex":
        from pruner.agents.codex import respond as on_tool
    else:
        from pruner.agents.pi import respond as on_tool
    return on_tool(event)
