"""The command line."""

import gc
import io
import sys

from pruner.errors import PrunerError

COMMANDS = (
    *("pack", "rank", "skeleton", "show", "find", "compact", "state"),
    *("install", "uninstall", "doctor", "mcp", "proxy", "stats", "cache", "completion"),
)


def run(args: list[str]) -> int:
    """Run a command and give its exit status. Errors become one line on stderr."""
    gc.set_threshold(200_000)  # start-up and ranking make many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Pipes get UTF-8. A terminal keeps its own encoding, with escapes for what it lacks.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace", newline="\n")
    try:
        status, message = _dispatch(args)
    except BrokenPipeError:
        return 1
    except (PrunerError, OSError) as error:
        status, message = 1, str(error)
    if message and sys.stderr:
        print("ctxprune:", *message.splitlines(), file=sys.stderr)
    return status


def _dispatch(args: list[str]) -> tuple[int, str]:
    from pruner.cli.plain import print_plain_pack, print_plain_skeleton

    if print_plain_skeleton(args):
        return 0, ""
    from pruner.index.launch import claim_process

    claim_process()
    if print_plain_pack(args):
        return 0, ""
    from pruner.cli.group import dispatch

    return dispatch(args)
