"""Claude Code's tool events."""

from __future__ import annotations

from pruner.agents.reads import may_trim
from pruner.agents.session import END, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pruner.agents.hook import Event


def respond(event: Event) -> Event | None:
    session, tool, arguments = Session(event), event["tool_name"], event["tool_input"]
    if event["hook_event_name"] == "PostToolUse" and tool == "Read":
        output = _after_read(session, session.resolve(arguments["file_path"]), arguments, event["tool_response"])
        return output and {"updatedToolOutput": output}
    from pruner.agents import guard

    if event["hook_event_name"] == "PostToolUse":
        guard.after_mcp_call(session)
    elif tool == "Bash":
        return guard.check_command(session, arguments["command"])
    elif tool == "Write":
        return guard.check_write(session, arguments["file_path"], arguments["content"])
    elif tool in ("Edit", "MultiEdit", "NotebookEdit"):
        edits = arguments.get("edits", [arguments])
        texts = [edit.get(key, "") for edit in edits for key in ("old_string", "new_string", "new_source")]
        return guard.check_edit(session, arguments.get("file_path") or arguments["notebook_path"], texts)
    return None


def _after_read(session: Session, path: str, arguments: Event, response: Event) -> Event | None:
    if response["type"] == "file_unchanged":
        return _as_on_disk(session, path, arguments, response["file"]) if session.unseen(path) else None
    if response["type"] != "text":
        return None
    file = response["file"]
    whole = all(arguments.get(key) is None for key in ("offset", "limit")) and not arguments.get("allow_large")
    if whole and may_trim(session, path):
        from pruner.agents.view import trim_read

        if view := trim_read(session, path, "offset and limit", given=file["content"], numbered=True):
            # The client numbers a text result 1, 2, 3… whatever is hidden. A cell is passed on as it is.
            cell = {"cellType": "code", "language": "python", "cell_id": "trimmed", "source": view.text}
            return {"type": "notebook", "file": {"filePath": file["filePath"], "cells": [cell]}}
    session.saw(path, file["startLine"], file["startLine"] + file["numLines"] - 1)
    return None


def _as_on_disk(session: Session, path: str, arguments: Event, file: Event) -> Event:
    """The client says that the model has this text already, but it has only the view."""
    from pruner.source.text import read_text

    lines = read_text(path).split("\n")
    first = arguments.get("offset") or 1
    page = lines[first - 1 :][: arguments.get("limit") or END]
    session.saw(path, first, first + len(page) - 1)
    counts = {"startLine": first, "numLines": len(page), "totalLines": len(lines)}
    return {"type": "text", "file": {"filePath": file["filePath"], "content": "\n".join(page), **counts}}
