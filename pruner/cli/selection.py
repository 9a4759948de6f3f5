"""The options that `pack` and `rank` share: which files, and for what task."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from pruner.cli.options import F, read_input, together

_QUIET_SECONDS = 0.7


def file_options(function: F) -> F:
    return together(
        click.argument("paths", nargs=-1, type=click.Path(readable=False)),
        click.option("--include", multiple=True, metavar="GLOB", help="Only files that match. May be repeated."),
        click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out what matches. May be repeated."),
    )(function)


def task_options(function: F) -> F:
    return together(
        click.option("--task", help="What you are about to do: a line, an issue, a traceback or a diff."),
        click.option("--task-file", type=click.Path(allow_dash=True), help="Read the task from a file; - is stdin."),
        click.option("--history", type=click.Path(path_type=Path), help="Take the task from a conversation."),
        click.option("--focus", multiple=True, metavar="PATH|SYMBOL", help="Put this first. May be repeated."),
        click.option("--diff", metavar="REF", help="Put first what has changed since this git revision."),
    )(function)


def task_text(task: str | None, task_file: str | None, history: Path | None) -> str:
    parts = [task or "", read_input(task_file) if task_file else ""]
    if history:
        from pruner.history import load
        from pruner.history.task import task_of

        parts.append(task_of(load(history)))
    return "\n".join(filter(None, parts))


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A bar on a terminal, once reading has gone on long enough to want one."""
    if not sys.stderr.isatty():
        yield None
        return
    import threading

    started, lock = time.monotonic(), threading.Lock()
    bars: list[Callable[[int], None]] = []
    with contextlib.ExitStack() as stack:

        def update(done: int, total: int) -> None:
            with lock:
                if not bars and time.monotonic() - started > _QUIET_SECONDS:
                    from rich.console import Console
                    from rich.progress import Progress

                    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                    job = bar.add_task(f"Reading {total:,} files", total=total)
                    bars.append(lambda done: bar.update(job, completed=done))
                for show in bars:
                    show(done)

        yield update
