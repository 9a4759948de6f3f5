"""Fit the scorer's weights, and show what each signal is worth on repositories left out of the fit.

python -m benchmarks.ranking.fit tasks.jsonl.gz --work DIR [--extract] [--ablate] [--write]
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.ranking.snapshots import Task, corpus_of, read_tasks
from pruner.index.corpus import Corpus
from pruner.index.record import CALLABLE
from pruner.score.model import WEIGHTS_FILE, Signals, fitted_weights
from pruner.score.needs import need_signals
from pruner.score.places import Place
from pruner.score.query import Query
from pruner.score.ranking import chances_of
from pruner.score.references import Address, Resolver
from pruner.score.stages import FILES, handed_down, run_stages
from pruner.score.symbols import symbol_at
from pruner.score.task import read_task

STAGES = ("files", "symbols", "needs", "context")
FOLDS = 5
PENALTY = 0.3


class Example(NamedTuple):
    """One task at one stage: a row of signals for each candidate."""

    names: list[str]
    rows: np.ndarray
    wanted: np.ndarray
    missing: int  # wanted things that are no candidate


def located(entries: list[Task], corpus: Corpus) -> list[Address | None]:
    found: list[Address | None] = []
    for edit in entries:
        file = corpus.by_label.get(edit["path"])
        symbols = () if file is None else corpus.record(file).outline.symbols
        number = symbol_at(symbols, Place("line", "", edit["name_line"]))
        found.append(None if file is None or number is None else (file, number))
    return found


def example(signals: Signals, candidates: Sequence[object], keep: list[int], wanted: set[object]) -> Example:
    rows = np.zeros((len(candidates), len(signals)), np.float32)
    for column, values in enumerate(signals.values()):
        rows[list(values), column] = list(values.values())
    marks = np.array([candidates[item] in wanted for item in keep], bool)
    return Example(list(signals), rows[keep], marks, len(wanted) - int(marks.sum()))


def extract(task: Task, work: Path) -> dict[str, Example]:
    with corpus_of(task, work) as corpus:
        query, resolver = Query(read_task(task["task"]), corpus), Resolver(corpus)
        stages = run_stages(query, resolver, fitted_weights(), FILES, ())
        wanted: set[object] = set(located(task["edits"], corpus))
        files: set[object] = {corpus.by_label.get(edit["path"]) for edit in task["edits"]}

        def of_functions(signals: Signals, addresses: list[Address]) -> Example:
            keep = [
                item
                for item, a in enumerate(addresses)
                if a in wanted or (a[0] in query.sources and resolver.symbol(a).kind in CALLABLE)
            ]
            return example(signals, addresses, keep, wanted)

        candidates, signals = need_signals(query, resolver, chances_of(stages))
        uses: set[object] = set(located(task["uses"], corpus))
        return {
            "needs": example(signals, candidates, list(range(len(candidates))), uses),
            "files": example(stages.files.signals, range(len(corpus.files)), sorted(query.sources), files),
            "symbols": of_functions(stages.symbols.signals | handed_down(stages.files, stages.items), stages.items),
            "context": of_functions(stages.context.signals, [stages.items[item] for item in stages.shortlist]),
        }


def save(examples: list[Example], path: Path) -> None:
    names = sorted({name for each in examples for name in each.names})
    rows = np.zeros((sum(len(each.rows) for each in examples), len(names)), np.float32)
    sizes = np.array([len(each.rows) for each in examples])
    for each, end in zip(examples, np.cumsum(sizes), strict=True):
        rows[end - len(each.rows) : end, [names.index(name) for name in each.names]] = each.rows
    wanted, missing = np.concatenate([each.wanted for each in examples]), [each.missing for each in examples]
    np.savez(path, names=names, rows=rows, sizes=sizes, wanted=wanted, missing=missing)


class Table:
    """One stage's rows for all tasks."""

    def __init__(self, path: Path) -> None:
        data = np.load(path)
        self.names, self.rows = [str(name) for name in data["names"]], data["rows"]
        self.sizes, self.wanted, self.missing = data["sizes"], data["wanted"], data["missing"]
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.task_of = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.found = np.add.reduceat(self.wanted.astype(int), self.starts)

    def losses(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each task's mean surprise at its edits, and its slope for each row."""
        odds = np.exp(totals - np.maximum.reduceat(totals, self.starts)[self.task_of])
        chances = odds / np.add.reduceat(odds, self.starts)[self.task_of]
        shares = self.wanted / np.maximum(self.found, 1)[self.task_of]
        surprise = np.add.reduceat(-shares * np.log(chances + 1e-30), self.starts)
        return surprise, (chances - shares) * (self.found > 0)[self.task_of]

    def fit(self, tasks: np.ndarray, without: Sequence[str] = (), start: np.ndarray | None = None) -> np.ndarray:
        used = np.array([name not in without for name in self.names])

        def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
            surprise, slopes = self.losses((self.rows @ (weights * used).astype(np.float32)).astype(float))
            slope = (slopes * tasks[self.task_of]).astype(np.float32) @ self.rows
            return surprise @ tasks + PENALTY * weights @ weights, (slope + 2 * PENALTY * weights) * used

        first = np.zeros(len(used)) if start is None else start * used
        return np.asarray(minimize(objective, first, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)

    def cross_validate(self, folds: np.ndarray, start: np.ndarray, without: Sequence[str] = ()) -> list[np.ndarray]:
        return [self.fit(folds != fold, without, start) for fold in range(FOLDS)]

    def held_out(self, folds: np.ndarray, weights: list[np.ndarray]) -> np.ndarray:
        return np.asarray((self.rows @ np.array(weights).T)[np.arange(len(self.rows)), folds[self.task_of]])

    def worst_ranks(self, totals: np.ndarray) -> np.ndarray:
        lowest = np.minimum.reduceat(np.where(self.wanted, totals, np.inf), self.starts)
        ranks = np.add.reduceat((totals >= lowest[self.task_of]).astype(int), self.starts)
        return np.where(self.missing > 0, 10**6, ranks)


def folds_of(tasks: list[Task]) -> np.ndarray:
    """Whole repositories, the largest first, each to the smallest fold."""
    repositories = [task["repo"] for task in tasks]
    sizes, fold_of = [0] * FOLDS, {}
    for repository in sorted(set(repositories), key=lambda name: (-repositories.count(name), name)):
        fold_of[repository] = sizes.index(min(sizes))
        sizes[fold_of[repository]] += repositories.count(repository)
    return np.array([fold_of[repository] for repository in repositories])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--extract", action="store_true", help="work the signals out again")
    parser.add_argument("--ablate", action="store_true", help="fit again without each signal, and print the loss")
    parser.add_argument("--write", action="store_true", help="store the weights in the package")
    args = parser.parse_args()

    tasks = read_tasks(args.tasks)
    if args.extract:
        examples = [extract(task, args.work) for task in tasks]
        for stage in STAGES:
            save([each[stage] for each in examples], args.work / f"{stage}.npz")
    folds, issues = folds_of(tasks), np.array([task["language"] == "python" for task in tasks])
    fitted: list[dict[str, dict[str, float]]] = [{} for _ in range(FOLDS + 1)]
    for stage in STAGES:
        table = Table(args.work / f"{stage}.npz")
        known = fitted_weights().get(stage, {})
        overall = table.fit(np.ones(len(tasks), bool), start=np.array([known.get(name, 0.0) for name in table.names]))
        by_fold = table.cross_validate(folds, overall)
        for weights, into in zip([*by_fold, overall], fitted, strict=True):
            into[stage] = {name: round(float(weight), 2) for name, weight in zip(table.names, weights, strict=True)}
        totals = table.held_out(folds, by_fold)
        ranks, loss = table.worst_ranks(totals), table.losses(totals)[0].mean()
        groups = (
            {"uses": table.found + table.missing > 0} if stage == "needs" else {"issues": issues, "commits": ~issues}
        )
        for name, among in groups.items():
            tops = "  ".join(f"top {n}: {np.mean(ranks[among] <= n):.3f}" for n in (1, 5, 10, 30, 60, 10_000))
            print(f"{stage:8} {name:8} {tops}  loss {loss:.3f}")
        for name in table.names if args.ablate and stage != "symbols" else ():
            without = table.held_out(folds, table.cross_validate(folds, overall, [name]))
            cost = (table.losses(without)[0].mean() - loss) * len(tasks) / np.count_nonzero(table.found)
            print(f"| {stage} | `{name}` | {fitted[-1][stage][name]} | {cost:.3f} |")
    (args.work / "folds.json").write_text(json.dumps(fitted[:-1]))
    if args.write:
        WEIGHTS_FILE.write_text(json.dumps(fitted[-1], indent=2) + "\n")


if __name__ == "__main__":
    main()
