"""What commands read and print. It needs no click, and so leaves the escape codes in a user's code alone."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from pruner.errors import PrunerError
from pruner.source.text import MAX_FILE_BYTES, decode

if TYPE_CHECKING:
    from pathlib import Path

_QUIET_SECONDS = 0.7


def read_input(name: str, limit: int = MAX_FILE_BYTES) -> str:
    """A file that the user named, which may be a pipe; `-` is stdin."""
    try:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise PrunerError(f"{name}: {(error.strerror or 'unreadable').lower()}") from error
    if len(data) > limit:
        raise PrunerError(f"{name}: larger than {limit // 1_000_000} MB")
    return decode(data, name)


def task_text(task: str | None, task_file: str | None, history: "Path | None") -> str:
    parts = [task or "", read_input(task_file) if task_file else ""]
    if history:
        from pruner.history import load
        from pruner.history.task import task_of

        parts.append(task_of(load(history)))
    return "\n".join(filter(None, parts))


def emit(text: str, output: "Path | None" = None, copy: bool = False) -> None:
    """Deliver a command's result."""
    if output:
        output.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    if copy:
        import pyperclip

        try:
            pyperclip.copy(text)
        except pyperclip.PyperclipException as error:
            raise PrunerError("no clipboard was found: on Linux, install wl-clipboard or xclip") from error
    if not (output or copy):
        sys.stdout.write(text)
        sys.stdout.flush()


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
