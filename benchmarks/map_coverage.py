"""Score the map with no task: how many of the names that a library's tests and examples use are shown?

    python -m benchmarks.map_coverage --peers DIR --aider-map aider_map.py REPOSITORY...

Both tools get a copy without the tests and examples, so neither can read the answers. A name is a public function,
method or type of the library that a test or example calls or names as a type. It is shown if its definition's line is.
Output past the budget is cut off.
"""

import argparse
import shutil
import subprocess
import tempfile
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

from benchmarks.peers import CTXPRUNE, environment, leave_the_network
from pruner import tokens
from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK
from pruner.index.update import with_corpus
from pruner.source.listing import select

BUDGETS = (2000, 8000)


def answers(corpus: Corpus) -> tuple[dict[str, set[str]], list[str]]:
    """Each used name with the lines that define it, and the files that use them."""
    users = [file for file, found in enumerate(corpus.files) if found.role in ("test", "example")]
    corpus.load(users)
    symbols = (symbol for file in users for symbol in corpus.record(file).outline.symbols)
    used = {reference.rpartition(".")[2] for symbol in symbols for reference in (*symbol.references, *symbol.bases)}
    definitions = defaultdict(set)
    for file in (file for file, found in enumerate(corpus.files) if found.role == "source"):
        for symbol in corpus.record(file).outline.symbols:
            if symbol.name in used and not symbol.private and symbol.kind not in (CHUNK, "field", "variable"):
                definitions[symbol.name].add(corpus.lines(file)[symbol.name_line - 1].strip().rstrip("{ ")[:80])
    return definitions, [corpus.files[file].label for file in users]


def cut_to(budget: int, output: str) -> str:
    lines, count = output.splitlines(keepends=True), tokens.load().count
    return "".join(lines[: bisect_right(range(1, len(lines) + 1), budget, key=lambda n: count("".join(lines[:n])))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--aider-map", type=Path, required=True)
    args = parser.parse_args()
    leave_the_network()

    print("| Library | Names | ctxprune, 2k | aider, 2k | ctxprune, 8k | aider, 8k |\n|---|---|---|---|---|---|")
    for repository in args.repositories:
        definitions, hidden = with_corpus(select([str(repository)]), answers)
        with tempfile.TemporaryDirectory() as scratch:
            home, tree = Path(scratch), Path(scratch, "tree")
            shutil.copytree(repository, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            for label in hidden:
                (tree / label).unlink()
            for step in (["init", "-q"], ["add", "."]):
                subprocess.run(["git", "-C", tree, *step], check=True, capture_output=True)
            (home / "no-task").touch()
            cells = []
            for budget in BUDGETS:
                aider = [args.peers / "aider/bin/python", args.aider_map, home / "no-task", str(budget)]
                for command in ([CTXPRUNE, ".", "--budget", str(budget)], aider):
                    done = subprocess.run(command, cwd=tree, env=environment(home), capture_output=True, check=True)
                    output = cut_to(budget, done.stdout.decode())
                    share = sum(any(line in output for line in lines) for lines in definitions.values()) / len(
                        definitions
                    )
                    cells.append(f"{share:.2f}")
        print(f"| {repository.name} | {len(definitions)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
