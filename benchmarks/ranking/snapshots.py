"""Index each task's commit once, so that later experiments need no checkout and no parsing.

python -m benchmarks.ranking.snapshots tasks.jsonl.gz --clones DIR --work DIR
"""

import argparse
import contextlib
import functools
import gzip
import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pruner.index.corpus import Corpus
from pruner.index.record import index_text
from pruner.index.store import Store
from pruner.index.update import MANIFEST, Manifest, refresh
from pruner.index.worker import Job
from pruner.source.listing import Selection

Task = dict[str, Any]


def read_tasks(path: Path) -> list[Task]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def git(tree: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", tree, *args], capture_output=True, check=False).stdout.decode(errors="replace")


def tree_of(task: Task, work: Path) -> Path:
    return work / "trees" / task["mirror"].replace("/", "+")


def snapshot_of(task: Task, work: Path) -> Path:
    return work / "snapshots" / f"{task['commit']}.index"


class _Snapshot(Corpus):
    def _parse(self, jobs: list[Job]) -> None:
        for job in jobs:
            file = self.by_label[job.found.label]
            self._records[file] = index_text("\n".join([*self.lines(file), ""]), job.found.label).record


@functools.cache
def _objects(tree: Path) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(["git", "-C", tree, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def read_object(tree: Path, name: str) -> bytes:
    server = _objects(tree)
    assert server.stdin and server.stdout
    server.stdin.write(f"{name}\n".encode())
    server.stdin.flush()
    return server.stdout.read(int(server.stdout.readline().split()[2]) + 1)[:-1]


@contextlib.contextmanager
def corpus_of(task: Task, work: Path) -> Iterator[Corpus]:
    tree = tree_of(task, work)
    with contextlib.closing(Store(snapshot_of(task, work))) as store:
        manifest = store.get(MANIFEST, Manifest)
        assert manifest
        yield _Snapshot(store, manifest.entries, read=lambda _, document: read_object(tree, document.digest.hex()))


def build(tasks: list[Task], clones: Path, work: Path) -> None:
    (work / "snapshots").mkdir(parents=True, exist_ok=True)
    for mirror in dict.fromkeys(task["mirror"] for task in tasks):
        own = [task for task in tasks if task["mirror"] == mirror and not snapshot_of(task, work).exists()]
        if not own:
            continue
        tree = tree_of(own[0], work)
        (tree / ".git/objects/info").mkdir(parents=True, exist_ok=True)
        git(tree, "init", "-q")
        (tree / ".git/objects/info/alternates").write_text(f"{clones / tree.name / 'repo/objects'}\n")
        (tree / ".git/info/attributes").write_text("* -text -ident\n")  # files must match their blobs
        # In order of date, each commit differs little from the one before.
        for task in sorted(own, key=lambda task: git(tree, "show", "-s", "--format=%ct", task["commit"])):
            git(tree, "checkout", "-qf", "--detach", task["commit"])  # a clone may lack its largest files
            assert git(tree, "rev-parse", "HEAD").strip() == task["commit"], f"cannot check out {task['id']}"
            with contextlib.closing(Store(tree.with_suffix(".index"))) as store:
                refresh(store, Selection((str(tree),), str(tree)), (), None)
                store.commit()
            shutil.copy(tree.with_suffix(".index"), snapshot_of(task, work))
        print(mirror, len(own), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    build(read_tasks(args.tasks), args.clones.resolve(), args.work.resolve())
