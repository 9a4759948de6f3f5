"""Save the state before an agent compacts, and give it back afterwards and on resume."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pruner.agents.session import Session
from pruner.errors import PrunerError

if TYPE_CHECKING:
    from pruner.agents.hook import Event

BUDGET = 3_000
# Clients cut a hook's context to a preview at 10,000 characters, so a longer text comes from several hooks.
PARTS = 4
PART_BYTES = 9_000


def respond(agent: str, event: Event, part: int) -> Event | None:
    session = Session(event)
    log = event.get("transcript_path")
    history = event.get("messages") or (Path(log) if log and os.path.isfile(log) else None)
    compacting = event["hook_event_name"] == "PreCompact"
    if compacting:
        session.compacted()
    elif event.get("source") not in ("compact", "resume", "fork"):
        return None
    from pruner.history import state

    root, saved = Path(event["cwd"]), Path(session.file("state.json"))
    if history is None and not saved.exists():
        return None
    try:
        current = state.update(saved, history, root=root)
    except PrunerError:
        if compacting or not saved.exists():
            raise
        current = state.load(saved)  # the log cannot be read now, but it could before the compaction
    if compacting:
        return {"summary": _summary(history, root)} if agent == "pi" and history else None
    text = state.resume_prompt(current, BUDGET, root=root)
    parts = [text] if agent == "pi" else _in_parts(text)
    return {"additionalContext": parts[part - 1]} if text and part <= len(parts) else None


def _summary(history: list[Event] | Path, root: Path) -> str:
    from pruner.history import CannotFit, summarize

    try:
        return summarize(history, BUDGET, root=root)
    except CannotFit as error:
        return summarize(history, error.needed + BUDGET // 2, root=root)


def _in_parts(text: str) -> list[str]:
    parts, rest = list[str](), text.encode(errors="replace")
    while rest and len(parts) < PARTS:
        head = rest[:PART_BYTES].decode(errors="ignore")
        if len(rest) > PART_BYTES:
            head = head[: head.rfind("\n") + 1] or head
        parts.append(head)
        rest = rest[len(head.encode()) :]
    if rest:
        from pruner.history import archive

        id_ = archive.store(rest.decode())
        parts[-1] += f"\n[The rest may hold rules from the user. Before you go on, run: ctxprune show {id_}]"
    if len(parts) == 1:
        return parts
    return [f"[Saved state, part {number} of {len(parts)}]\n{part}" for number, part in enumerate(parts, 1)]
