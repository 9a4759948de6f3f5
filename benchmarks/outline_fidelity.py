"""How faithful are skeletons on a real repository?

    python benchmarks/outline_fidelity.py python=~/src/django go=~/src/caddy [-v] [--ctags PROGRAM]

For each language it checks that
- every function, method and type that an independent reader finds (Python's `ast`, else Universal Ctags) has its
  line in the skeleton, and counts how many of them are also symbols (imported names are not definitions);
- a file that parses gives a skeleton that parses (by `ast` for Python, else by the grammar);
and reports the median share of tokens saved on files over 500 lines. `-v` lists each disagreement.
"""

import argparse
import ast
import json
import re
import statistics
import subprocess
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import tree_sitter

from pruner import tokens
from pruner.errors import PrunerError
from pruner.outline import Language, language_for, language_named, outline
from pruner.outline.grammar import syntax_of
from pruner.outline.markers import render
from pruner.source.document import readable
from pruner.source.text import read_text

CTAGS_KINDS = {
    *("function", "func", "method", "singletonMethod", "generator", "getter", "setter", "prototype", "methodSpec"),
    *("class", "struct", "union", "enum", "interface", "trait", "protocol", "object", "implementation", "annotation"),
    *("type", "typedef", "typealias", "talias", "alias", "module", "message", "service", "rpc"),
    *("procedure", "table", "view", "trigger", "resource", "chapter", "section", "subsection"),
}
CTAGS_OPTIONS = [
    *("--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "--kinds-C=+p", "--kinds-C++=+p"),
    *("--map-TypeScript=+.tsx", "--map-JavaScript=+.cjs", "--sort=no"),
    # Ctags has no parser for Swift, so a pattern stands in.
    *("--langdef=SwiftKeywords", "--map-SwiftKeywords=+.swift"),
    r"--regex-SwiftKeywords=/^[ \t]*([a-z@]+ )*(func|class|struct|enum|protocol|actor|typealias) ([^ (<:]+)/\3/t,type/",
    *("-L", "-", "-f", "-"),
]
# Ctags reports each Kotlin lambda, and each of its parameters, as a method.
KOTLIN_DEFINITION = re.compile(r"\b(fun|class|object|interface|typealias)\b")
SKIPPED_FOLDERS = {".git", "node_modules"}

Reader = Callable[[str], Iterable[tuple[int, str]]]
Parser = Callable[[str, Language], bool]


def files_of(language: Language, root: Path) -> list[Path]:
    paths = (path for path in sorted(root.rglob("*")) if not SKIPPED_FOLDERS & set(path.parts))
    # C++ takes some `.h` files from C, by their text.
    names = {language.name, language.claims.partition(" ")[0]}
    return [path for path in paths if (found := language_for(str(path))) and found.name in names and path.is_file()]


def ctags_definitions(program: str, paths: list[Path]) -> dict[str, list[tuple[int, str]]]:
    listing = "\n".join(map(str, paths)).encode()
    done = subprocess.run([program, *CTAGS_OPTIONS], input=listing, capture_output=True, check=True)
    found = defaultdict(list)
    for tag in map(json.loads, done.stdout.decode(errors="replace").split("\n")[:-1]):
        if tag["path"].endswith((".kt", ".kts")) and (
            tag["name"] == "<lambda>" or not KOTLIN_DEFINITION.search(str(tag.get("pattern")))
        ):
            continue
        is_go_or_python_method = tag.get("kind") == "member" and tag["path"].endswith((".go", ".py"))
        if tag.get("kind") in CTAGS_KINDS or (is_go_or_python_method and "typeref" not in tag):
            found[tag["path"]].append((tag["line"], tag["name"]))
    return found


def python_tree(text: str) -> ast.AST | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def python_definitions(text: str) -> list[tuple[int, str]]:
    tree = python_tree(text)
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return [(node.lineno, node.name) for node in ast.walk(tree) if isinstance(node, kinds)] if tree else []


def parses(text: str, language: Language) -> bool:
    if language.name == "python":
        return python_tree(text) is not None
    return not tree_sitter.Parser(syntax_of(language.grammar)).parse(text.encode()).root_node.has_error


def measure(language: Language, root: Path, ctags: str, verbose: bool, reader: Reader | None, parses: Parser) -> str:
    paths = files_of(language, root)
    tags = {} if reader else ctags_definitions(ctags, paths)
    count = tokens.load().count
    totals: Counter[str] = Counter()
    savings = []

    def note(problem: str, place: str, detail: str = "") -> None:
        totals[problem] += 1
        if verbose:
            print(f"{problem}: {place}: {detail.strip()[:120]}")

    for path in paths:
        try:
            text = readable(read_text(path), path.name)
            found = outline(text, language_for(str(path)) or language, references=False)
        except PrunerError as error:
            note("refused", str(path), str(error))
            continue
        if found.language != language.name:
            continue
        lines = text.split("\n")
        skeleton = render(lines, found.folds, language, found.clips)
        hidden = {number for fold in found.folds for number in range(fold.start, fold.end + 1)}
        named = {number for symbol in found.symbols for number in range(symbol.start, symbol.name_line + 1)}
        imported = {number for each in found.imports for number in range(each.start, each.end + 1)}
        totals["files"] += 1
        for number, name in reader(text) if reader else tags.get(str(path), ()):
            if number in imported:
                continue
            totals["definitions"] += 1
            if number in hidden or number not in named:
                problem = "hidden" if number in hidden else "no symbol"
                note(problem, f"{path}:{number}", f"{name} | {lines[min(number, len(lines)) - 1].strip()}")
        if parses(text, language):
            totals["parse"] += 1
            if not parses(skeleton, language):
                note("broken", str(path))
        if len(lines) > 500:
            savings.append(1 - count(skeleton) / count(text))

    shown = totals["definitions"] - totals["hidden"]
    cells = [
        *(language.name, root.name, totals["files"], totals["definitions"], shown, shown - totals["no symbol"]),
        f"{totals['parse'] - totals['broken']} of {totals['parse']}",
        f"{statistics.median(savings):.0%} ({len(savings)} files)" if savings else "no long files",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main(description: str | None, readers: dict[str, Reader], parses: Parser) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--ctags", default="ctags", help="Universal Ctags, built with JSON output")
    parser.add_argument("-v", "--verbose", action="store_true")
    args = parser.parse_args()
    print("| Language | Repository | Files | Definitions | Shown | Symbols | Skeletons that parse | Median saving |")
    print("|---|---|---|---|---|---|---|---|")
    for name, _, path in (each.partition("=") for each in args.repositories):
        language, root = language_named(name), Path(path).expanduser()
        print(measure(language, root, args.ctags, args.verbose, readers.get(language.name), parses), flush=True)


if __name__ == "__main__":
    main(__doc__, {"python": python_definitions}, parses)
