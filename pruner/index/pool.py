"""Runs workers on all cores, handing each a few files at a time so that they finish together."""

import contextlib
import io
import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle
from math import isqrt
from queue import SimpleQueue
from threading import Thread
from typing import cast

import msgspec
from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.index.launch import Process, start_worker
from pruner.index.worker import FINISHED, Batch, Job

Progress = Callable[[int, int], None]

_MAX_WORKERS = 8  # each holds some tens of megabytes
# Weights are bytes to parse.
_WORTH_A_WORKER = 20_000  # the second; each further one takes more to be worth its start
_BATCH_WEIGHT = 12_000_000
_HANDFUL_WEIGHT = 40_000
_HANDFUL_JOBS = 32
_LEAST_HANDFULS = 16  # so that a few edited files are shared out too
_HEAVY = 50_000


def run_jobs(jobs: list[Job], progress: Progress | None = None) -> Iterator[Batch]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = _Pool(jobs, progress)
    count = min(cores, _MAX_WORKERS, len(jobs), 1 + isqrt(pool.weight // _WORTH_A_WORKER))
    try:
        pool.start(count)
        while pool.running:
            batch = pool.next_result()
            if pool.waiting:
                pool.start(1)
            if batch:
                yield batch
    finally:
        pool.stop()


def _weight(job: Job) -> int:
    try:
        return 500 + os.stat(job.found.location).st_size // (1 if job.wants_record else 5)
    except OSError:
        return 0


def _kinship(job: Job) -> tuple[bool, str]:
    """Workers take from opposite ends of this order, so that fewer queries and words are prepared twice."""
    return job.wants_record, job.found.label.rpartition(".")[2]


class _Pool:
    def __init__(self, jobs: list[Job], progress: Progress | None) -> None:
        weighed = sorted(((_weight(job), job) for job in jobs), key=lambda pair: _kinship(pair[1]))
        # The heaviest go first, at both ends, so that none is left to hold up the finish.
        heavy = sorted((pair for pair in weighed if pair[0] > _HEAVY), key=lambda pair: -pair[0])
        self.waiting = deque([*heavy[::2], *(pair for pair in weighed if pair[0] <= _HEAVY), *heavy[1::2][::-1]])
        self.weight = sum(weight for weight, _ in weighed)
        self._handful_weight = min(_HANDFUL_WEIGHT, 1 + self.weight // _LEAST_HANDFULS)
        self._ends = cycle((self.waiting.popleft, self.waiting.pop))
        self._total, self._progress, self._started = len(jobs), progress, 0
        self.running: set[Process] = set()
        self._results: SimpleQueue[tuple[Process, Batch | BaseException | None]] = SimpleQueue()

    def start(self, count: int) -> None:
        before = set(self.running)
        self.running.update(start_worker() for _ in range(count))  # all before any thread, so that they can be forks
        for process in self.running - before:
            Thread(target=self._attend, args=(process,)).start()

    def next_result(self) -> Batch | None:
        process, result = self._results.get()
        self._end(process)
        if isinstance(result, BaseException):
            raise result
        return result

    def stop(self) -> None:
        for process in list(self.running):
            self._end(process)

    def _end(self, process: Process) -> None:
        self.running.remove(process)
        with contextlib.suppress(OSError):
            process.kill()
        process.wait()

    def _attend(self, process: Process) -> None:
        try:
            self._results.put((process, self._result_of(process)))
        except BaseException as error:
            self._results.put((process, error))
        finally:
            for stream in filter(None, (process.stdin, process.stdout, process.stderr)):
                with contextlib.suppress(OSError):
                    stream.close()

    def _result_of(self, process: Process) -> Batch | None:
        """If it dies, its jobs wait again, and the one that it died on will not be parsed."""
        given: list[tuple[int, Job]] = []
        started, payload = self._feed(process, given)
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(payload, type=Batch)
        if not started or not given[started - 1][1].parse:
            last_words = cast(io.BufferedReader, process.stderr).read().decode(errors="replace").strip()
            cause = last_words.rpartition("\n")[2] or "it was killed"
            raise PrunerError(f"a process that reads files ended early: {cause}")
        weight, culprit = given[started - 1]
        given[started - 1] = weight, replace(culprit, parse=False)
        self._started -= started
        self.waiting.extendleft(reversed(given))
        return None

    def _feed(self, process: Process, given: list[tuple[int, Job]]) -> tuple[int, bytes]:
        """How many files the worker began, and its result if it lived."""
        requests, output = cast(io.BufferedWriter, process.stdin), cast(io.BufferedReader, process.stdout)
        take, started, load = next(self._ends), 0, 0
        while load < _BATCH_WEIGHT and (handful := _handful(take, self._handful_weight)):
            _send(requests, [job for _, job in handful])
            due = len(given) + 1 - started  # the next is sent as soon as this one is begun
            given += handful
            load += sum(weight for weight, _ in handful)
            started += self._count(ticks := output.read(due))
            if len(ticks) < due:
                break
        _send(requests, [])
        ticks, _, payload = output.read().partition(FINISHED)
        return started + self._count(ticks), payload

    def _count(self, ticks: bytes) -> int:
        self._started += len(ticks)
        if self._progress:
            self._progress(self._started, self._total)
        return len(ticks)


def _handful(take: Callable[[], tuple[int, Job]], enough: int) -> list[tuple[int, Job]]:
    handful, weight = list[tuple[int, Job]](), 0
    with contextlib.suppress(IndexError):
        while len(handful) < _HANDFUL_JOBS and weight < enough:
            handful.append(take())
            weight += handful[-1][0]
    return handful


def _send(requests: io.BufferedWriter, jobs: list[Job]) -> None:
    """No jobs means that there are no more. A worker that has died is noticed by its silence."""
    with contextlib.suppress(OSError):
        if jobs:
            requests.write(msgspec.json.encode(jobs) + b"\n")
            requests.flush()
        else:
            requests.close()
