"""Choosing the whole lines that a skeleton leaves out."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from tree_sitter import Node

from pruner.outline.captures import CALLABLES, Definition
from pruner.outline.languages import Language
from pruner.outline.lines import Lines
from pruner.outline.model import Fold
from pruner.outline.recovery import is_broken
from pruner.outline.scopes import Region

LONG_LITERAL = 8  # lines; shorter tables and top-level blocks are worth reading
LONG_IMPORTS = 10
SHORT_BODY = 30  # characters; about what a marker costs
SHORT_COMMENT = 70
ONE_LINE_COMMENT = 140  # a summary line says much more than its marker, for little more

Kind = Literal["body", "literal", "comment"]


class Folder:
    """Marks each hidden row with the fold that hides it, from the outside in."""

    def __init__(
        self, lines: Lines, pinned: list[tuple[int, int]], comments: dict[int, int], language: Language
    ) -> None:
        self._lines = lines
        self._language = language
        self._pinned = pinned
        self._comments = comments
        self.hidden = bytearray(len(lines.lines) + 1)
        self._folds: list[Fold] = []
        self._within: dict[int, Definition | None] = {}  # by a fold's first line

    def fold_region(self, region: Region) -> None:
        lines, node = self._lines, region.node
        start, end = node.byte_range
        first, last = lines.row(start), lines.last_row(end)
        is_code = region.role in ("body", "block")
        shortest = (1 if is_code else 2) if region.in_body else LONG_LITERAL
        if last - first + 1 < shortest or (self.hidden[first] and self.hidden[last]):
            return
        if node.has_error and is_broken(node, self._language) and not self._is_surely_a_body(region):
            return
        first, last = self._inside_code(node, first, last) if is_code else self._inside_literal(node, first, last)
        for top, bottom in self._runs(region, first, last):
            is_tiny = top == bottom == first == last and len(lines.lines[top].strip()) <= SHORT_BODY
            if bottom - top + 1 >= shortest and not is_tiny:
                self._hide(top, bottom, "body" if is_code else "literal")
                self._within[top + 1] = region.definition

    def fold_docs(self, docs: list[Node], members: list[Node]) -> None:
        """A docstring that is all of a class needs a marker that can stand for a body."""
        alone = {node.start_byte for node in members if node.named_child_count == 1}
        lines = self._lines
        for node in docs:
            start, end = node.byte_range
            if lines.opens_line(start) and lines.closes_line(end):
                self._hide_prose(lines.row(start), lines.last_row(end), "body" if start in alone else "comment")

    def fold_imports(self, imports: list[Node]) -> None:
        """Hide long runs of imports, but for one at an end, which shows what the marker stands for."""
        lines = self._lines
        runs: list[list[tuple[int, int]]] = []
        for node in imports:
            if lines.opens_line(node.start_byte) and lines.closes_line(node.end_byte):
                first, last = lines.row(node.start_byte), lines.last_row(node.end_byte)
                if not runs or not all(map(lines.is_blank, range(runs[-1][-1][1] + 1, first))):
                    runs.append([])
                runs[-1].append((first, last))
        for run in runs:
            rest = run[1:] if run[0][1] - run[0][0] <= run[-1][1] - run[-1][0] else run[:-1]
            if rest and rest[-1][1] - rest[0][0] + 1 >= LONG_IMPORTS:
                self._hide(rest[0][0], rest[-1][1], "literal")

    def fold_comments(self) -> None:
        runs: list[list[int]] = []
        for last, first in sorted(self._comments.items()):
            if self.hidden[first] or self._lines.lines[first].startswith(b"#!"):
                continue
            if runs and runs[-1][1] == first - 1:
                runs[-1][1] = last
            else:
                runs.append([first, last])
        for first, last in runs:
            self._hide_prose(first, last, "comment")

    def folds(self) -> tuple[Fold, ...]:
        merged: list[Fold] = []
        for fold in sorted(self._folds, key=attrgetter("start")):
            if merged and self._continues(merged[-1], fold):
                merged[-1] = Fold(merged[-1].start, fold.end, fold.kind)
            else:
                merged.append(fold)
        return tuple(merged)

    def _continues(self, above: Fold, below: Fold) -> bool:
        between = range(above.end, below.start - 1)
        return (
            above.kind == below.kind
            and self._within.get(above.start) is self._within.get(below.start)
            and (not between or (below.kind == "body" and all(map(self._lines.is_blank, between))))
        )

    def _is_surely_a_body(self, region: Region) -> bool:
        """Where the parser had to guess, a body must be a function's, and indented under it."""
        lines, function = self._lines, region.definition
        if region.role != "body" or not function or function.kind not in CALLABLES:
            return False
        base = lines.indent(lines.row(function.start))
        rows = range(lines.row(region.node.start_byte) + 1, lines.last_row(region.node.end_byte))
        return all(lines.indent(row) > base or not lines.lines[row].strip()[:1].isalpha() for row in rows)

    def _inside_literal(self, node: Node, first: int, last: int) -> tuple[int, int]:
        for child in map(node.child, range(min(3, node.child_count))):
            if child.type in ("{", "[", "("):
                return self._lines.row(child.start_byte) + 1, last - 1
        return first + 1, last - 1

    def _inside_code(self, node: Node, first: int, last: int) -> tuple[int, int]:
        """The rows between a node's delimiters. Code that has none, such as an indented block, is all inside."""
        lines, count = self._lines, node.child_count
        start, end = node.byte_range
        if (count and not node.child(0).is_named) or not lines.opens_line(start):
            first += 1
        else:
            while first > 0 and (first - 1 in self._comments or lines.is_blank(first - 1)):
                first = self._comments.get(first - 1, first - 1)
        # Some grammars count a comment after the closing brace as part of the block.
        backwards = map(node.child, reversed(range(count)))
        closer = next((child for child in backwards if not child.is_extra), node)
        if not (closer.is_named or closer.is_missing or closer.type in (";", "\n")):
            return first, lines.row(closer.start_byte) - 1
        return first, last if lines.closes_line(end) else last - 1

    def _runs(self, region: Region, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Runs of rows that hold only whole children, and nothing pinned."""
        lines, pinned = self._lines, self._pinned
        start, end = region.node.byte_range
        start = min(start, lines.starts[first])
        while first <= last:
            if cut := self._straddling(region, first):
                first = lines.last_row(cut.end_byte) + 1
                continue
            index = bisect_left(pinned, (start, 0))
            pin = pinned[index] if index < len(pinned) and pinned[index][0] < end else None
            top, bottom = first, min(last, lines.row(pin[0]) - 1) if pin else last
            while bottom >= top and (cut := self._straddling(region, bottom + 1)):
                bottom = lines.row(cut.start_byte) - 1
            while top <= bottom and lines.is_blank(top):
                top += 1
            while top <= bottom and lines.is_blank(bottom):
                bottom -= 1
            if top <= bottom:
                yield top, bottom
            if pin is None:
                return
            first, start = max(first, lines.last_row(pin[1]) + 1), max(pin[1], pin[0] + 1)

    def _straddling(self, region: Region, row: int) -> Node | None:
        """The child that starts before `row` and goes on into it. In a string, only an interpolation counts."""
        offset = self._lines.starts[row]
        child = region.node.first_child_for_byte(offset)
        if child is None or child.start_byte >= offset or self._lines.last_row(child.end_byte) < row:
            return None
        return child if region.role != "text" or (child.child_count and not child.child(0).is_named) else None

    def _hide_prose(self, first: int, last: int, kind: Kind) -> None:
        size = sum(len(line.strip()) for line in self._lines.lines[first : last + 1])
        if size > (SHORT_COMMENT if first < last else ONE_LINE_COMMENT):
            self._hide(first, last, kind)

    def _hide(self, first: int, last: int, kind: Kind) -> None:
        if self.hidden.find(1, first, last + 1) >= 0:
            return
        row = last
        while kind == "body" and row >= first and (row in self._comments or self._lines.is_blank(row)):
            row = self._comments.get(row, row) - 1
        self.hidden[first : last + 1] = b"\1" * (last + 1 - first)
        self._folds.append(Fold(first + 1, last + 1, kind if row >= first else "comment"))
