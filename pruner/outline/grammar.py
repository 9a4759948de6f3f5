"""Loading a grammar, compiling its query, and running both under a time limit."""

import os
import re
from functools import cache, partial
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from itertools import compress, count
from operator import ne
from threading import Thread
from time import monotonic, thread_time

import tree_sitter
from tree_sitter import Node, Tree

from pruner.errors import PrunerError
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

CAPTURES = frozenset(
    {"name", "owner", "self", "doc", "comment", "comment.trailing", "attribute", "import", "embedded", "language"}
    | {"body", "block", "literal", "text", "members", "keep", "value"}
    | {"export", "export.name", "private", "private.section", "public.section"}
    | {"reference.call", "reference.type", "reference.base"}
)
_CAPTURE = re.compile(r'"(?:[^"\\]|\\.)*"|;.*|@([\w.]+)')
_PACK = "tree_sitter_language_pack"
_CHUNK = 1 << 16
_TEXT_CHUNK = 128
_TABLE_BYTES = 12_000_000
DEEPEST = 1000  # matching costs time in proportion to depth
SECONDS = 3
BYTES_PER_SECOND = 200_000

Match = tuple[int, dict[str, list[Node]]]


class Deadline:
    """Processor time, so that a busy machine gives the same results as an idle one."""

    def __init__(self, size: int) -> None:
        self.seconds = SECONDS + size / BYTES_PER_SECOND
        self._soonest = monotonic() + self.seconds  # far cheaper to ask for
        self._end = thread_time() + self.seconds

    def passed(self, *_progress: object) -> bool:
        return monotonic() > self._soonest and thread_time() > self._end

    def check(self) -> None:
        if self.passed():
            raise PrunerError(f"parsing was cut off after {self.seconds:.0f} seconds")


class Grammar:
    def __init__(self, name: str, syntax: tree_sitter.Language, patterns: str) -> None:
        self.syntax = syntax
        self._name = name
        self._compiled: tree_sitter.Query | Exception
        # Compiling takes longer than most parses and releases the interpreter's lock, so the two run side by side.
        self._compiler = Thread(target=self._compile, args=(patterns,))
        self._compiler.start()

    def _compile(self, patterns: str) -> None:
        _warm_the_heap()
        try:
            self._compiled = tree_sitter.Query(self.syntax, patterns)
        except Exception as error:
            self._compiled = error

    @property
    def query(self) -> tree_sitter.Query:
        self._compiler.join()
        if isinstance(self._compiled, Exception):
            raise PrunerError(f"{self._name}.scm: {self._compiled}") from self._compiled
        return self._compiled

    def parse(self, data: bytes, deadline: Deadline, offset: int = 0, old: Tree | None = None) -> Tree:
        """`offset` is where the caller will have the data start, and `old` is a parse with parts to use again."""
        parse = partial(tree_sitter.Parser(self.syntax).parse, progress_callback=deadline.passed)
        moved, size = 0, _CHUNK

        def read(at: int, _: object) -> bytes:
            """Progress is only reported for a source that is read through a callback."""
            return data[at - moved : at - moved + size]

        try:
            tree = parse(read, old) if old else parse(read)
        except ValueError as error:
            deadline.check()
            raise PrunerError(f"parsing failed: {error}") from error
        except SystemError as error:  # the binding goes on after Ctrl-C has landed in `read`, and then trips over it
            cause, error.__cause__ = error.__cause__, None  # or each would lead back to the other
            raise cause or error from None
        # Predicates read a node's text through the same callback, at a cost in proportion to the chunk.
        moved, size = offset, _TEXT_CHUNK
        return tree

    def reparse(self, tree: Tree, before: Lines, after: Lines, deadline: Deadline) -> Tree:
        """For a text in which some lines have changed, but not in length."""
        for row in compress(count(), map(ne, before.lines, after.lines)):
            start, size = after.starts[row], len(after.lines[row])
            tree.edit(start, start + size, start + size, (row, 0), (row, size), (row, size))
        return self.parse(after.data, deadline, old=tree)

    def matches(self, root: Node, deadline: Deadline) -> list[Match]:
        cursor = tree_sitter.QueryCursor(self.query)
        cursor.set_max_start_depth(DEEPEST)
        found = cursor.matches(root, progress_callback=deadline.passed)
        deadline.check()
        return found


@cache
def _warm_the_heap() -> None:
    """The query compiler reads a large zeroed table before writing it, and each fresh page stalls the other thread.

    Once these two blocks are freed, glibc gives it used memory instead: a seventh off a C++ skeleton's run.
    """
    bytes(2 * _TABLE_BYTES)
    bytes(_TABLE_BYTES)


@cache
def load(language: Language, references: bool) -> Grammar:
    syntax = syntax_of(language.grammar)
    paragraphs = []
    for paragraph in language.patterns.split("\n\n"):
        captures = {name for name in _CAPTURE.findall(paragraph) if name and not name.startswith("_")}
        check_captures(captures, language)
        if references or not captures or captures - {"reference.call", "reference.type"}:
            paragraphs.append(paragraph)
    grammar = Grammar(language.name, syntax, "\n\n".join(paragraphs))
    _check_expressions(language)
    return grammar


def check_captures(captures: set[str], language: Language) -> None:
    for name in sorted(captures - CAPTURES):
        if not re.fullmatch(r"definition\.[a-z]+", name):
            raise PrunerError(f"{language.name}.scm: unknown capture @{name}")


def _check_expressions(language: Language) -> None:
    names = (language.constructors, language.private_names, language.exported_names, language.constant_names)
    layout = (language.harmless_error, language.unindented, language.indented, language.leads_on, language.prologue)
    try:
        for expression in (*names, *layout):
            re.compile(expression)
        for expression in (*language.ignore, *language.ignore_on_error):
            re.compile(expression.encode(), re.MULTILINE)  # as they will be used, so that they are compiled once
    except re.error as error:
        raise PrunerError(f"{language.name}.scm: bad setting {error.pattern!r}: {error}") from error


@cache
def syntax_of(grammar: str) -> tree_sitter.Language:
    """`grammar` is a name in the language pack, or `module.function`."""
    module, _, function = grammar.rpartition(".")
    try:
        return tree_sitter.Language(getattr(import_module(module), function)() if module else _from_pack(grammar))
    except (ImportError, AttributeError) as error:
        raise PrunerError(f"cannot load the grammar {grammar!r}: {error}") from error


def _from_pack(name: str) -> object:
    # Importing the pack itself would load three other grammars, and take longer than most parses.
    pack = find_spec(_PACK)
    folders = [os.path.join(folder, "bindings") for folder in (pack and pack.submodule_search_locations) or ()]
    spec = PathFinder.find_spec(f"{_PACK}.bindings.{name}", folders)
    if spec is None or spec.loader is None:
        raise ImportError("it is not in tree-sitter-language-pack")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.language()
