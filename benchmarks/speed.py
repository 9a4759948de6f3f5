"""Time whole processes beside the peers, in one run.

    python -m benchmarks.speed --peers DIR --aider-map aider_map.py REPOSITORY:EXTENSIONS...

EXTENSIONS, such as `cpp,h`, are what repomix is asked to read; ctxprune reads the whole tree in all rows but one.
Each repository is copied, and its tasks are its latest commit messages.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

import pruner
from benchmarks.peers import CTXPRUNE, environment, leave_the_network

RUNS = 7


class Bench(NamedTuple):
    tree: Path
    home: Path

    def start(self, command: Sequence[object]) -> "subprocess.Popen[bytes]":
        quiet = subprocess.DEVNULL
        words = [str(word) for word in command]
        return subprocess.Popen(
            words, cwd=self.tree, env=environment(self.home), stdin=quiet, stdout=quiet, stderr=quiet
        )

    def seconds(self, *command: object) -> float:
        started = time.perf_counter()
        if self.start(command).wait():
            sys.exit(f"failed: {command}")
        return time.perf_counter() - started

    def peak_megabytes(self, *command: object) -> float:
        process, peak = self.start(command), 0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))
            time.sleep(0.02)
        return peak / 1e6

    def clear(self) -> None:
        shutil.rmtree(self.home / ".cache", ignore_errors=True)

    def first_run(self, task: Path, *options: str) -> float:
        self.clear()
        return self.later_run(task, *options)

    def later_run(self, task: Path, *options: str) -> float:
        return self.seconds(CTXPRUNE, ".", "--budget", "16k", "--task-file", task, *options)


def git(tree: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", tree, *args], capture_output=True, text=True, check=True).stdout


def row(name: str, ours: float, other: str, theirs: float, unit: str = "s") -> None:
    print(f"| {name} | {ours:.3g} {unit} | {other} {theirs:.3g} {unit} | {ours / theirs:.3f} |", flush=True)


def medians(turns: Iterable[tuple[float, ...]]) -> tuple[float, ...]:
    """The sides take turns, so that a change in the machine's speed falls on all."""
    return tuple(map(median, zip(*turns, strict=True)))


def library_calls(bench: Bench, tasks: list[Path]) -> tuple[float, float]:
    """The same task again, and a new task each time."""
    os.environ["XDG_CACHE_HOME"] = str(bench.home / ".cache")

    def call(task: Path) -> float:
        started = time.perf_counter()
        pruner.pack(".", budget="16k", task=task.read_text())
        return time.perf_counter() - started

    with contextlib.chdir(bench.tree):
        return median([call(tasks[0]) for _ in range(RUNS)]), median(map(call, tasks[1:]))


def compare(bench: Bench, extensions: list[str], tasks: list[Path], args: argparse.Namespace) -> tuple[float, float]:
    patterns = ",".join(f"**/*.{extension}" for extension in extensions)
    repomix = [args.peers / "npm/node_modules/.bin/repomix", ".", "--include", patterns, "--compress", "--stdout"]
    aider = [args.peers / "aider/bin/python", args.aider_map]
    bench.seconds(*aider, tasks[0], 16000)
    only = [f"--include=*.{extension}" for extension in extensions]
    narrow, first, theirs = medians(
        (bench.first_run(task, *only), bench.first_run(task), bench.seconds(*repomix)) for task in tasks[:RUNS]
    )
    row("First run", first, "repomix", theirs)
    row("First run, repomix's files only", narrow, "repomix", theirs)
    later, aider_later = medians((bench.later_run(task), bench.seconds(*aider, task, 16000)) for task in tasks[RUNS:])
    row("Later run, new task", later, "aider", aider_later)

    files = [bench.tree / name for name in git(bench.tree, "ls-files", *(f"*.{e}" for e in extensions)).splitlines()]
    pairs = []
    for turn, task in enumerate(tasks[RUNS:]):
        unedited = bench.later_run(task)
        for path in files[turn :: len(files) // 5][:5]:
            path.write_bytes(b"\n" + path.read_bytes())
        time.sleep(0.1)
        pairs.append((bench.later_run(task), unedited))
    edited, unedited = medians(pairs)
    row("After editing five files", edited, "a later run", unedited)
    same, new = library_calls(bench, tasks)
    row("Library call, same task", same, "aider", aider_later)
    row("Library call, new task", new, "aider", aider_later)

    long = min(files, key=lambda path: abs(path.read_bytes().count(b"\n") - 2600))
    outliner = args.peers / "ast-outline/bin/ast-outline"
    ours, theirs = medians(
        (bench.seconds(CTXPRUNE, "skeleton", long), bench.seconds(outliner, long)) for _ in range(3 * RUNS)
    )
    lines = long.read_bytes().count(b"\n")
    row(f"Skeleton of {lines:,} lines", ours, "ast-outline", theirs)
    bench.clear()
    memory = bench.peak_megabytes(CTXPRUNE, ".", "--task-file", tasks[0])
    row("Peak memory", memory, "repomix", bench.peak_megabytes(*repomix), "MB")
    return first, later


def tenfold(bench: Bench, tasks: list[Path], first: float, later: float) -> None:
    large = Bench(bench.home / "large", bench.home)
    for copy in range(10):
        shutil.copytree(bench.tree, large.tree / f"copy{copy}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    row("Ten copies, first run", large.first_run(tasks[0]), "one copy", first)
    row("Ten copies, later run", median(map(large.later_run, tasks[RUNS:])), "one copy", later)
    large.clear()
    print(f"| Ten copies, peak memory | {large.peak_megabytes(CTXPRUNE, '.', '--task-file', tasks[0]):.0f} MB | | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--aider-map", type=Path, required=True)
    parser.add_argument("--tenfold", action="store_true", help="also time ten copies of the first repository")
    args = parser.parse_args()
    leave_the_network()

    for entry in args.repositories:
        source, _, extensions = entry.rpartition(":")
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch, "tree"), Path(scratch))
            shutil.copytree(source, bench.tree, symlinks=True)
            tasks = [bench.home / f"task{number}.txt" for number in range(2 * RUNS)]
            messages = git(bench.tree, "log", "-z", "--no-merges", "--format=%B", f"-{len(tasks)}").split("\0")
            for task, message in zip(tasks, messages, strict=False):
                task.write_text(message)
            print(f"\n| {Path(source).name} | ctxprune | Beside | Ratio |\n|---|---|---|---|")
            first, later = compare(bench, extensions.split(","), tasks, args)
            if args.tenfold and entry == args.repositories[0]:
                tenfold(bench, tasks, first, later)


if __name__ == "__main__":
    main()
