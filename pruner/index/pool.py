"""Runs workers on all cores.

They are plain subprocesses: multiprocessing would run the caller's script again, or fork it with its threads.
"""

import contextlib
import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import cast

import msgspec
from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.index.worker import FINISHED, Batch, Job

Progress = Callable[[int, int], None]

_MAX_WORKERS = 8  # each holds some tens of megabytes
_WORTH_A_WORKER = 400_000  # bytes to parse
_BATCH_BYTES = 12_000_000
_START = "import sys; sys.path[:] = sys.argv[1:]; from pruner.index.worker import main; main()"


def run_jobs(jobs: list[Job], progress: Progress | None = None) -> Iterator[Batch]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(cores, _MAX_WORKERS)
    weighed = sorted(((_weight(job), job) for job in jobs), key=lambda pair: -pair[0])
    total = sum(weight for weight, _ in weighed)
    count = min(len(jobs), 1 + total // _WORTH_A_WORKER, cores * (1 + total // (_BATCH_BYTES * cores)))
    workers = _Workers(len(jobs), progress)
    with ThreadPoolExecutor(cores) as threads:
        try:
            batches = ([job for _, job in weighed[first::count]] for first in range(count))
            for future in as_completed({threads.submit(workers.run, batch) for batch in batches}):
                yield future.result()
        finally:
            workers.stop()


def _weight(job: Job) -> int:
    try:
        return 500 + os.stat(job.found.location).st_size // (1 if job.wants_record else 5)
    except OSError:
        return 0


class _Workers:
    def __init__(self, total: int, progress: Progress | None) -> None:
        self._total, self._progress, self._started = total, progress, 0
        self._processes: list[subprocess.Popen[bytes]] = []
        self._stopped = False

    def run(self, jobs: list[Job]) -> Batch:
        while True:
            started, payload, complaint = self._attempt(jobs)
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.msgpack.decode(payload, type=Batch)
            if self._stopped or not started or not jobs[started - 1].parse:
                cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
                raise PrunerError(f"a process that reads files ended early: {cause or 'it was killed'}")
            jobs[started - 1] = replace(jobs[started - 1], parse=False)
            self._started -= started

    def _attempt(self, jobs: list[Job]) -> tuple[int, bytes, bytes]:
        """How many files the worker began, its result if it lived, and its last words if not."""
        # The working folder is someone's repository: nothing may be imported from it by accident.
        package_home = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        search_path = [*(entry for entry in sys.path if entry not in ("", os.getcwd())), package_home]
        command = [sys.executable, "-P", "-c", _START, *search_path]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            self._processes.append(process)
            if self._stopped:
                process.kill()
            with contextlib.suppress(OSError), cast(io.BufferedWriter, process.stdin) as requests:
                requests.write(msgspec.msgpack.encode(jobs))
            output, started = cast(io.BufferedReader, process.stdout), 0
            while data := output.read1():
                ticks, finished, payload = data.partition(FINISHED)
                started += len(ticks)
                self._started += len(ticks)
                if self._progress:
                    self._progress(self._started, self._total)
                if finished:
                    return started, payload + output.read(), b""
            return started, b"", cast(io.BufferedReader, process.stderr).read()

    def stop(self) -> None:
        self._stopped = True
        for process in self._processes:
            process.kill()
