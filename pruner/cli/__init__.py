"""The command line."""

import gc
import io
import sys

from pruner.errors import PrunerError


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
    # With no options there is nothing for click to do, and importing it would be a quarter of the run.
    if len(args) == 2 and args[0] == "skeleton" and not args[1].startswith("-"):
        _print_skeleton(args[1])
        return 0, ""
    from pruner.cli.group import dispatch
    from pruner.index.launch import claim_process

    claim_process()
    return dispatch(args)


def _print_skeleton(path: str) -> None:
    from pruner.outline import language_for, prepare

    prepare(language_for(path), references=False)  # the rest is imported while the query compiles
    from pruner.packing.cutting import cut

    print(cut(path).text, end="", flush=True)
