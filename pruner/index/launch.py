"""Starting a worker process.

A fork is ready twenty times sooner than a new interpreter, but is safe only in a process that is ours and has one
thread. multiprocessing is no help: it would run a caller's script again, or fork it with its threads.
"""

import contextlib
import os
import sys
from typing import IO, NoReturn, Protocol

_START = "import sys; sys.path[:] = sys.argv[1:]; from pruner.index.worker import main; main()"
_THREADS, _OPEN_FILES = "/proc/self/task", "/proc/self/fd"
_SIGKILL = 9

_process_is_ours = False


class Process(Protocol):
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None

    def kill(self) -> None: ...

    def wait(self) -> object: ...


def claim_process() -> None:
    """For the command line: there is no caller here whose signal handlers or state a fork could upset."""
    global _process_is_ours
    _process_is_ours = True


def start_worker() -> Process:
    with contextlib.suppress(OSError):
        if _process_is_ours and len(os.listdir(_THREADS)) == 1:
            return _Fork()
    import subprocess

    # The working folder is someone's repository: nothing may be imported from it by accident.
    package_home = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    search_path = [*(entry for entry in sys.path if entry not in ("", os.getcwd())), package_home]
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-P", "-c", _START, *search_path], stdin=pipe, stdout=pipe, stderr=pipe)


class _Fork:
    def __init__(self) -> None:
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        theirs = (their_in, their_out, their_err)
        self._pid = os.fork()
        if not self._pid:
            _become_worker(theirs)
        for end in theirs:
            os.close(end)
        self.stdin: IO[bytes] | None = os.fdopen(our_in, "wb")
        self.stdout: IO[bytes] | None = os.fdopen(our_out, "rb")
        self.stderr: IO[bytes] | None = os.fdopen(our_err, "rb")

    def kill(self) -> None:
        os.kill(self._pid, _SIGKILL)

    def wait(self) -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self._pid, 0)


def _become_worker(streams: tuple[int, int, int]) -> NoReturn:
    try:
        for number, end in enumerate(streams):
            os.dup2(end, number)
        os.closerange(3, max(map(int, os.listdir(_OPEN_FILES))) + 1)  # or another worker's pipe would never close
        from pruner.index.worker import main

        main()
    except BaseException as error:
        os.write(2, f"{error!r}\n".encode(errors="replace"))
    finally:
        os._exit(1)
