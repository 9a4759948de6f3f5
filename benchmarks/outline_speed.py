"""What outlining costs beside the bare parse, in processor time.

python benchmarks/outline_speed.py python=~/src/django go=~/src/caddy [--files 300]
"""

import argparse
import random
from pathlib import Path
from time import process_time

import tree_sitter
from outline_fidelity import files_of

from pruner.outline import Language, language_named, outline
from pruner.outline.grammar import syntax_of
from pruner.source.text import read_text


def measure(language: Language, root: Path, limit: int) -> str:
    paths = files_of(language, root)
    texts = [read_text(path) for path in random.Random(0).sample(paths, min(limit, len(paths)))]
    parser = tree_sitter.Parser(syntax_of(language.grammar))
    times = [process_time()]
    outline("", language, references=False)
    times.append(process_time())
    for text in texts:
        parser.parse(text.encode())
    times.append(process_time())
    outline("", language)
    ratios = []
    for references in (False, True):
        start = process_time()
        for text in texts:
            outline(text, language, references=references)
        ratios.append(f"{(process_time() - start) / (times[2] - times[1]):.1f}")
    return f"| {language.name} | {(times[1] - times[0]) * 1000:.0f} ms | {' | '.join(ratios)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--files", type=int, default=300, help="how many files of each repository")
    args = parser.parse_args()
    print("| Language | First use | Outline / parse | With references |\n|---|---|---|---|")
    for name, _, path in (each.partition("=") for each in args.repositories):
        print(measure(language_named(name), Path(path).expanduser(), args.files), flush=True)


if __name__ == "__main__":
    main()
