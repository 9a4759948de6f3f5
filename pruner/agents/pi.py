"""Pi's tool events, as extension.ts sends them."""

from __future__ import annotations

from pruner.agents.reads import may_trim
from pruner.agents.session import END, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pruner.agents.hook import Event


def respond(event: Event) -> Event | None:
    session, tool, arguments = Session(event), event["tool_name"], event["tool_input"]
    name = arguments.get("path", "").removeprefix("@")
    if tool == "read":
        return _after_read(session, session.resolve(name), arguments, event["tool_response"])
    from pruner.agents import guard

    if event["hook_event_name"] == "PostToolUse":
        guard.after_mcp_call(session)
        return None
    if tool == "write":
        return guard.check_write(session, name, arguments["content"])
    if tool == "edit":
        texts = [edit[key] for edit in arguments.get("edits", [arguments]) for key in ("oldText", "newText")]
        return guard.check_edit(session, name, texts)
    return guard.check_command(session, arguments["command"])


def _after_read(session: Session, path: str, arguments: Event, response: Event) -> Event | None:
    """`page_lines` is set when Pi cut the text short and added a note after it."""
    offset, limit, page_lines = arguments.get("offset"), arguments.get("limit"), response.get("page_lines")
    if offset is None and limit is None and page_lines != 0 and may_trim(session, path):
        from pruner.agents.view import trim_read

        page = "\n".join(response["text"].split("\n")[:page_lines])
        if view := trim_read(session, path, "offset and limit", given=page):
            return {"updatedToolOutput": view.text}
    count = next((int(lines) for lines in (page_lines, limit) if lines is not None), END)
    first = int(offset or 1)
    session.saw(path, first, first + count - 1)
    return None
