"""Refuse the writes that would lose what a trimmed view left out."""

from __future__ import annotations

import json
import os
import re

from pruner.agents import shell
from pruner.agents.session import Session, all_lines, tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from pruner.agents.hook import Event

# True of every marker, notice and mask, and of little else: most writes are cleared without the core.
_SUSPECT = r"(?:\.\.\.|…)[ #]+\d+-\d|\[ctxprune|<masked-"
_NOTICE = r"\[ctxprune view-[0-9a-f]{8}:"
_PACKED_FILE = r'\\n(?:## |<file path=\\")([^\\]+)'  # in a JSON string
_PATCH_HEADER = r"(?m)^\*\*\* (Add File|Update File|Move to): (.+?)\s*$"


def check_write(session: Session, name: str, text: str) -> Event | None:
    return check_edit(session, name, [text]) or _check_overwrite(session, name)


def check_edit(session: Session, name: str, texts: Iterable[str]) -> Event | None:
    return _check_text("\n".join(texts), [session.resolve(name)])


def check_patch(session: Session, patch: str) -> Event | None:
    pieces = re.split(_PATCH_HEADER, patch)[1:]
    source = ""
    for action, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        source = source if action == "Move to" else name
        refusal = check_edit(session, source, (line[1:] for line in body.split("\n")))
        if refusal := refusal or (None if action == "Update File" else _check_overwrite(session, name)):
            return refusal
    return None


def check_command(session: Session, command: str) -> Event | None:
    if "*** Begin Patch" in command:
        return check_patch(session, command)
    if not (">" in command or "<<" in command or "tee " in command):
        return None
    names = [name for name in shell.overwritten(re.sub(r"<[\w-]+>", "", command)) if name != "/dev/null"]
    if names or "<<" in command or ">>" in command:
        text = command.replace("\\n", "\n")  # as printf and echo -e read it
        if refusal := _check_text(text, [session.resolve(name) for name in names]):
            return refusal
    return next(filter(None, (_check_overwrite(session, name) for name in names)), None)


def after_mcp_call(session: Session) -> None:
    """Our MCP server's `read` and `pack` show files with gaps too."""
    tool, result = session.event["tool_name"], json.dumps(session.event["tool_response"], ensure_ascii=False)
    if tool == "mcp__ctxprune__read":
        shown = [session.event["tool_input"]["path"], result]
    else:
        shown = re.split(_PACKED_FILE, result)[1:] if tool == "mcp__ctxprune__pack" else []
    for name, text in zip(shown[::2], shown[1::2], strict=True):
        path, gaps = session.resolve(name), re.findall(r"\.\.\.[ #]+(\d+)-(\d+)", text)
        if gaps and os.path.isfile(path) and not session.record(path):
            # To read a file after a pack is not to ask for it again.
            session.trimmed(path, [(int(start), int(end)) for start, end in gaps], fresh=tool.endswith("read"))


def _check_text(text: str, targets: list[str]) -> Event | None:
    if not re.search(_SUSPECT, text):
        return None
    from pruner.source.text import read_text

    own = {found for path in targets if os.path.isfile(path) for found in _placeholders(read_text(path))}
    foreign = [found for found in _placeholders(text) if found not in own]
    if not foreign:
        return None
    ranged = next((found for found in foreign if re.search(r"\d-\d", found)), foreign[0])
    return _refusal(
        f"`{ranged}` is a placeholder from a trimmed view, not the file's own text, and writing it would lose what"
        " it stands for. Read those lines first, or read the file again for its full text, then use the real text."
    )


def _placeholders(text: str) -> list[str]:
    from pruner.history.markers import MARKER as HISTORY_MARKER
    from pruner.outline.markers import MARKER
    from pruner.source.secrets import MASK

    patterns = (MARKER, HISTORY_MARKER, _NOTICE, re.escape(MASK))
    return [found[0].strip() for pattern in patterns for found in re.finditer(pattern, text)]


def _check_overwrite(session: Session, name: str) -> Event | None:
    path = session.resolve(name)
    if not os.path.isfile(path):
        return None
    unseen = session.unseen(path) if session.record(path) else _unseen_by_transcript(session, path)
    if not unseen:
        return None
    session.trimmed(path, unseen)  # so that the read asked for below is whole, also after a compaction
    spans = ", ".join(f"{start}-{end}" for start, end in unseen[:8]) + (" and more" if unseen[8:] else "")
    return _refusal(
        f"you have seen {name!r} only in trimmed form, and overwriting it would lose hidden lines (in {spans})."
        " Read the file again first: that read gives the full text. Or change it with an edit."
    )


def _unseen_by_transcript(session: Session, path: str) -> list[Sequence[int]]:
    """A forked or long-idle conversation holds views of which its session has no record."""
    log = session.event.get("transcript_path")
    if not (log and os.path.isfile(log)):
        return []
    notice = f"[ctxprune {tag(path)}:".encode()
    with open(log, "rb") as rows:
        return all_lines(path) if any(notice in row for row in rows) else []


def _refusal(reason: str) -> Event:
    return {"permissionDecision": "deny", "permissionDecisionReason": f"ctxprune refused this write: {reason}"}
