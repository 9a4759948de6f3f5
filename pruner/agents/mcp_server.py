"""Read-only tools for any MCP client. Every word of their schemas is paid for in each request."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import pruner
from pruner.errors import PrunerError
from pruner.source.paths import is_inside, label_of
from pruner.tokens import Tokenizer


class _StrictServer(MCPServer[Any]):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """The SDK ignores an unknown argument, and a mistyped `budget` would then be no budget."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(set(arguments) - set(known))):
                raise ToolError(f"unknown argument {', '.join(unknown)}; {name} takes {', '.join(known)}")
        return await super().call_tool(name, arguments, *rest, **options)


def build(roots: Sequence[str], tokenizer: Tokenizer | None, default_budget: int | None) -> MCPServer[Any]:
    """`roots` are resolved folders. Relative paths start from the working folder."""
    server = _StrictServer("ctxprune", version=version("ctxprune-code"), log_level="WARNING")
    tool = server.tool(
        annotations=ToolAnnotations(read_only_hint=True),  # Codex refuses to call a tool without it
        meta={"anthropic/alwaysLoad": True},  # Claude Code hides a tool without it
        structured_output=False,
    )
    one_at_a_time = threading.Lock()

    @contextmanager
    def serving(paths: Sequence[str] = ()) -> Iterator[None]:
        try:
            for path in paths:
                if not any(is_inside(os.path.realpath(path), root) for root in roots):
                    raise PrunerError(f"{label_of(path)} is outside the allowed folders")
            with one_at_a_time:
                yield
        except (PrunerError, OSError, ValueError) as error:
            raise ToolError(str(error)) from error

    @tool
    def pack(
        task: str = "",
        paths: Sequence[str] = (),
        budget: int | str | None = None,
        focus: Sequence[str] = (),
        diff: str = "",
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        format: Literal["markdown", "xml"] = "markdown",
    ) -> str:
        """Get the project's code that matters to a task, within a token budget: likely edit sites whole, \
related signatures, a map of the rest. focus: paths or symbols to show whole. diff: a git ref. \
include, exclude: globs."""
        with serving(paths):
            return pruner.pack(
                paths or roots,
                budget=default_budget if budget is None else budget,
                task=task,
                focus=focus,
                diff=diff,
                format=format,
                tokenizer=tokenizer,
                include=include,
                exclude=exclude,
            ).text

    @tool
    def read(path: str, budget: int | str | None = None, task: str = "") -> str:
        """Read a file's skeleton within a token budget; bodies that matter to the task stay whole. \
Markers such as `... 12-40` stand for hidden lines: get them with show, and never write them to a file."""
        with serving([path]):
            limit = default_budget if budget is None else budget
            return pruner.skeleton(path, budget=limit, task=task, tokenizer=tokenizer).text

    @tool
    def show(target: str) -> str:
        """Get in full: FILE:Symbol, FILE:12-40, FILE, a folder's listing, or an archived text by its id."""
        with serving():
            return pruner.show(target, within=roots)

    @tool
    def find(name: str, paths: Sequence[str] = (), include: Sequence[str] = (), exclude: Sequence[str] = ()) -> str:
        """List the definitions and references of a symbol, such as save or Session.save."""
        with serving(paths):
            return "".join(
                f"{usage}\n" for usage in pruner.find(name, paths or roots, include=include, exclude=exclude)
            )

    return server
