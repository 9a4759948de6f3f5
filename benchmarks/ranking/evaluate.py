"""Pack every task in process, with weights that were fitted without its repository.

    python -m benchmarks.ranking.evaluate tasks.jsonl.gz --work DIR --budgets 4000 16000

The measures are those of the black-box judge: `named`, `shown` and `uses`. Run `fit` first.
"""

import argparse
import heapq
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.ranking.fit import folds_of, located
from benchmarks.ranking.snapshots import Task, corpus_of, read_tasks
from pruner import tokens
from pruner.index.record import CALLABLE
from pruner.packing.packer import Layout, Packer
from pruner.score.ranking import Ranking, rank_corpus


def rankings(tasks: list[Task], work: Path, every: int = 1) -> Iterator[tuple[Task, Ranking]]:
    weights = json.loads((work / "folds.json").read_text())
    for task, fold in list(zip(tasks, folds_of(tasks), strict=True))[::every]:
        with corpus_of(task, work) as corpus:
            yield task, rank_corpus(corpus, task["task"], weights=weights[fold])


def pack_scores(task: Task, ranking: Ranking, budget: int) -> dict[str, list[bool]]:
    packer = Packer(ranking, Layout(budget, "markdown", tokens.load()))
    pack = packer.run()
    assert pack.tokens <= budget
    gaps = {file.path: file.gaps for file in pack.files}

    def has(path: str, line: int) -> bool:
        if path not in gaps:
            return False
        view = packer.canvas.view(ranking.corpus.by_label[path])
        hidden = any(start <= line <= end for start, end in gaps[path])
        return not hidden or view.lines[line - 1].strip().rstrip("{ ")[:80] in view.text()

    named = all(has(edit["path"], edit["name_line"]) for edit in task["edits"])
    shown = named and all(has(edit["path"], line) for edit in task["edits"] for line in edit["lines"])
    return {"named": [named], "shown": [shown], "uses": [has(use["path"], use["name_line"]) for use in task["uses"]]}


def cause_of_miss(task: Task, ranking: Ranking) -> str:
    """Judged by the edit that ranks worst."""
    edits = located(task["edits"], ranking.corpus)
    order = {address: place for place, address in enumerate(sorted(ranking.scores, key=lambda a: -ranking.scores[a]))}
    places = [order.get(edit, math.inf) if edit else math.inf for edit in edits]
    worst = edits[places.index(max(places))]
    if len(edits) > 4:
        return "the fix edits five functions or more"
    if max(places) < 30:
        return "all rank in the top 30, but one is too long to show whole"
    if min(places) < 30:
        return "one edit ranks in the top 30, and a companion edit does not"
    if worst and ranking.files.index(worst[0]) < 5:
        return "the file is in the top five, but the function is not found"
    return "the file is not found"


def rank_scores(task: Task, ranking: Ranking) -> dict[str, list[bool]]:
    best = heapq.nlargest(500, ranking.scores, key=ranking.scores.__getitem__)
    found = [(ranking.corpus.files[address[0]].label, ranking.symbol(address)) for address in best]
    functions = [(path, symbol) for path, symbol in found if symbol.kind in CALLABLE][:10]
    files = list(dict.fromkeys(path for path, _ in found))[:5]
    hits = (any(p == e["path"] and s.start <= e["name_line"] <= s.end for p, s in functions) for e in task["edits"])
    return {"top 10 functions": [all(hits)], "top 5 files": [all(edit["path"] in files for edit in task["edits"])]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--budgets", type=int, nargs="*", default=[4000, 16000])
    parser.add_argument("--every", type=int, default=1, help="take every Nth task")
    args = parser.parse_args()

    results: defaultdict[tuple[str, str], defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    misses: Counter[tuple[str, str]] = Counter()
    for task, ranking in rankings(read_tasks(args.tasks), args.work, args.every):
        scores = {"rank": rank_scores(task, ranking)} | {f"{b:6}": pack_scores(task, ranking, b) for b in args.budgets}
        if args.budgets and not scores[f"{args.budgets[-1]:6}"]["shown"][0]:
            misses["issues" if task["language"] == "python" else "commits", cause_of_miss(task, ranking)] += 1
        for group in ["issues"] if task["language"] == "python" else ["commits", f"commits: {task['language']}"]:
            for setting, measures in scores.items():
                for measure, values in measures.items():
                    results[group, setting][measure] += values
    for (group, setting), measures in sorted(results.items()):
        print(f"{group:20} {setting:6}", *(f" {name} {mean(hits):.3f}" for name, hits in measures.items() if hits))
    for (group, cause), count in sorted(misses.items()):
        print(f"missed at the last budget, {group}: {count} where {cause}")


if __name__ == "__main__":
    main()
