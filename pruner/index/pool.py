"""Runs workers on all cores, handing each a few files at a time so that they finish together.

They are plain subprocesses: multiprocessing would run the caller's script again, or fork it with its threads.
"""

import contextlib
import io
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import cast

import msgspec
from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.index.worker import FINISHED, Batch, Job

Progress = Callable[[int, int], None]

_MAX_WORKERS = 8  # each holds some tens of megabytes
# Weights are bytes to parse.
_WORTH_A_WORKER = 300_000
_BATCH_WEIGHT = 12_000_000
_HANDFUL_WEIGHT = 40_000
_HANDFUL_JOBS = 16
_START = "import sys; sys.path[:] = sys.argv[1:]; from pruner.index.worker import main; main()"


def run_jobs(jobs: list[Job], progress: Progress | None = None) -> Iterator[Batch]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = _Pool(jobs, progress)
    count = min(cores, _MAX_WORKERS, len(jobs), 1 + sum(weight for weight, _ in pool.waiting) // _WORTH_A_WORKER)
    with ThreadPoolExecutor(count) as threads:
        try:
            running = {threads.submit(pool.run_worker) for _ in range(count)}
            while running:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                running |= {threads.submit(pool.run_worker) for _ in done if pool.waiting}
                yield from filter(None, (future.result() for future in done))
        finally:
            pool.stop()


def _weight(job: Job) -> int:
    try:
        return 500 + os.stat(job.found.location).st_size // (1 if job.wants_record else 5)
    except OSError:
        return 0


def _command() -> list[str]:
    # The working folder is someone's repository: nothing may be imported from it by accident.
    package_home = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    search_path = [*(entry for entry in sys.path if entry not in ("", os.getcwd())), package_home]
    return [sys.executable, "-P", "-c", _START, *search_path]


class _Pool:
    def __init__(self, jobs: list[Job], progress: Progress | None) -> None:
        self.waiting = deque(sorted(((_weight(job), job) for job in jobs), key=lambda pair: -pair[0]))
        self._total, self._progress, self._started = len(jobs), progress, 0
        self._processes: list[subprocess.Popen[bytes]] = []
        self._stopped = False

    def run_worker(self) -> Batch | None:
        """If it dies, its jobs wait again, and the one that it died on will not be parsed."""
        pipe, given = subprocess.PIPE, list[tuple[int, Job]]()
        with subprocess.Popen(_command(), stdin=pipe, stdout=pipe, stderr=pipe) as process:
            self._processes.append(process)
            if self._stopped:
                process.kill()
            started, payload = self._feed(process, given)
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.msgpack.decode(payload, type=Batch)
            if self._stopped or not started or not given[started - 1][1].parse:
                last_words = cast(io.BufferedReader, process.stderr).read().decode(errors="replace").strip()
                cause = last_words.rpartition("\n")[2] or "it was killed"
                raise PrunerError(f"a process that reads files ended early: {cause}")
        weight, culprit = given[started - 1]
        given[started - 1] = weight, replace(culprit, parse=False)
        self._started -= started
        self.waiting.extendleft(reversed(given))
        return None

    def _feed(self, process: "subprocess.Popen[bytes]", given: list[tuple[int, Job]]) -> tuple[int, bytes]:
        """How many files the worker began, and its result if it lived."""
        requests, output = cast(io.BufferedWriter, process.stdin), cast(io.BufferedReader, process.stdout)
        started = needs_more_at = load = 0
        while True:
            if started >= needs_more_at and not requests.closed:
                handful = self._handful() if load < _BATCH_WEIGHT else []
                needs_more_at = len(given) + 1  # the next is sent while this one is in hand
                given += handful
                load += sum(weight for weight, _ in handful)
                _send(requests, [job for _, job in handful])
            data = output.read1()
            ticks, finished, payload = data.partition(FINISHED)
            started += len(ticks)
            self._started += len(ticks)
            if self._progress:
                self._progress(self._started, self._total)
            if finished or not data:
                _send(requests, [])
                return started, payload + output.read()

    def _handful(self) -> list[tuple[int, Job]]:
        handful: list[tuple[int, Job]] = []
        with contextlib.suppress(IndexError):
            while len(handful) < _HANDFUL_JOBS and sum(weight for weight, _ in handful) < _HANDFUL_WEIGHT:
                handful.append(self.waiting.popleft())
        return handful

    def stop(self) -> None:
        self._stopped = True
        for process in self._processes:
            process.kill()


def _send(requests: io.BufferedWriter, jobs: list[Job]) -> None:
    """No jobs means that there are no more. A worker that has died is noticed by its silence."""
    with contextlib.suppress(OSError):
        if jobs:
            requests.write(msgspec.json.encode(jobs) + b"\n")
            requests.flush()
        else:
            requests.close()
