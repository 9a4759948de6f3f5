"""The lines that make up each level of detail of a symbol."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from pruner.index.record import CALLABLE, CHUNK, own_spans
from pruner.memo import Memo
from pruner.outline.model import Outline, Span
from pruner.packing.view import without

_SHORT_DOC = 6  # lines; a longer doc comment is a level of its own
_SHORT_CHILD = 12
_LONGEST_SIGNATURE = 80
_CLOSER = re.compile(r"\s*(?:[)\]}>;,]+\s*(?://.*|\w+;)?|end\b.{0,3})\s*")
_CONTINUES = re.compile(r"\s*(?:[)\]}]|(?:else|elif|except|finally)\b)")
_OPENER = re.compile(r"\s*+(?:\} )?\w.*(?:[:{]|\bdo|\bthen)\s*$")
WINDOW_LINES = 10


class Levels:
    def __init__(self, lines: Sequence[str], outline: Outline) -> None:
        self._lines, self._symbols, self._folds = lines, outline.symbols, outline.folds
        self._signatures: dict[int, list[Span]] = {}
        self._member_depths: dict[int, int] = {}
        self._depths = Memo(self._depth)

    def signature(self, number: int) -> list[Span]:
        """The declaration and its closing bracket, inside those of all that encloses it."""
        if number not in self._signatures:
            chain = [number]
            while (parent := self._symbols[chain[-1]].parent) >= 0 and parent not in self._signatures:
                chain.append(parent)
            for link in reversed(chain):
                self._signatures[link] = [
                    *self._signatures.get(self._symbols[link].parent, ()),
                    *self._declaration(link),
                ]
        return self._signatures[number]

    def summary(self, number: int) -> list[Span]:
        """The signature and the doc's first line of words, between the doc's own delimiters."""
        start, end = self._symbols[number].doc or (1, 0)
        worded = next((line for line in range(start, end + 1) if re.search(r"\w\w", self._lines[line - 1])), None)
        if worded is None:
            return self.signature(number)
        delimited = re.search(r"(?:\*/|\"\"\"|'''|=end)\s*$", self._lines[end - 1])
        return [*self.signature(number), (start, worded), *([(end, end)] if delimited else [])]

    def code(self, number: int) -> list[Span]:
        """The symbol without a long doc. A function keeps its short inner functions, and names the long ones."""
        symbol = self._symbols[number]
        doc = [symbol.doc] if symbol.doc and symbol.doc[1] - symbol.doc[0] >= _SHORT_DOC else []
        spans = [*self.signature(number), *without(self._own[number], doc)]
        for child in self._children[number]:
            inner = self._symbols[child]
            if symbol.kind in CALLABLE or inner.kind not in CALLABLE:
                short = inner.end - inner.start < _SHORT_CHILD
                spans += [(inner.start, inner.end)] if short else self.signature(child)
        return spans

    def whole(self, number: int) -> list[Span]:
        return [*self.code(number), *self._own[number]]

    def windows(self, number: int) -> list[Span]:
        """A long body in parts of about ten lines, each cut where the indentation is least."""
        symbol, parts = self._symbols[number], []
        for start, end in without(self._own[number], [*self.signature(number), *filter(None, [symbol.doc])]):
            while end - start >= WINDOW_LINES * 3 // 2:
                cut = min(range(start + WINDOW_LINES * 2 // 3, start + WINDOW_LINES * 4 // 3), key=self._cut_badness)
                parts.append((start, cut - 1))
                start = cut
            parts.append((start, end))
        return parts

    def part(self, number: int, window: Span) -> list[Span]:
        """A window under the `if` and `for` lines that lead to it."""
        return [*self.signature(number), *self._openers(window, self._symbols[number].name_line), window]

    def _declaration(self, number: int) -> list[Span]:
        symbol = self._symbols[number]
        if symbol.kind == CHUNK:
            return []
        folds = self._folds[bisect_left(self._fold_ends, symbol.start) : bisect_right(self._fold_starts, symbol.end)]
        inner = [(self._symbols[child].start, self._symbols[child].end) for child in self._children[number]]
        inner += [symbol.doc] if symbol.doc else []
        inside = [span for span in (*((f.start, f.end) for f in folds), *inner) if span[0] > symbol.name_line]
        head_end = min((start - 1 for start, _ in inside), default=symbol.end)
        if any(start == head_end + 1 for start, _ in inner):
            head_end = self._closing_line(symbol.name_line, head_end, symbol.end)
        closer, floor = symbol.end + 1, max((end for _, end in inside), default=symbol.end)
        while closer - 1 > floor and _CLOSER.fullmatch(self._lines[closer - 2][:200]):
            closer -= 1
        leading = [(f.start, f.end) for f in folds if f.end < symbol.name_line]
        leading += [symbol.doc] if symbol.doc and symbol.doc[1] < symbol.name_line else []
        floor = self._symbols[symbol.parent].name_line if symbol.parent >= 0 else max(0, symbol.start - 200)
        plain = self._depth(symbol.name_line) <= self._member_depth(symbol.parent)
        conditions = [] if plain else self._openers((symbol.name_line, symbol.name_line), floor)
        return [*conditions, *without([(symbol.start, head_end)], leading), (closer, symbol.end)]

    def _closing_line(self, start: int, end: int, limit: int) -> int:
        """Parameters can be fields, as in Kotlin and TypeScript, and a signature is never cut among them."""
        head = "".join(self._lines[start - 1 : end])
        depth = head.count("(") - head.count(")") if not head.rstrip().endswith("{") else 0
        for line in range(end + 1, min(limit, end + _LONGEST_SIGNATURE) + 1) if depth > 0 else ():
            depth += self._lines[line - 1].count("(") - self._lines[line - 1].count(")")
            if depth <= 0:
                return line
        return end

    def _member_depth(self, parent: int) -> int:
        """How far a type's members are indented when no condition stands over them."""
        if parent not in self._member_depths:
            is_type = parent >= 0 and self._symbols[parent].kind not in CALLABLE
            members = self._children[parent] if is_type else []
            self._member_depths[parent] = min((self._depth(self._symbols[n].name_line) for n in members), default=0)
        return self._member_depths[parent]

    def _openers(self, span: Span, floor: int) -> list[Span]:
        depth_of, found = self._depths.__getitem__, []
        depth = min(map(depth_of, range(span[0], span[1] + 1)))
        least = depth_of(floor) + 1 if floor and depth_of(floor) < depth else 0
        for line in range(span[0] - 1, max(floor, span[0] - 300), -1):
            if depth <= least:
                break
            if depth_of(line) < depth and _OPENER.match(self._lines[line - 1]):
                depth = depth_of(line)
                found.append((line, line))
        return found

    def _depth(self, line: int) -> int:
        text = self._lines[line - 1]
        code = text.lstrip()
        return len(text) - len(code) if code else 1000

    def _cut_badness(self, line: int) -> float:
        before = self._lines[line - 2].strip()
        mid_statement = bool(_CONTINUES.match(self._lines[line - 1])) or before.endswith((",", "(", "[", "\\"))
        return self._depth(line) + 12 * mid_statement + 3 * before.startswith(("#", "//")) - 2 * (not before)

    @cached_property
    def _own(self) -> list[list[Span]]:
        return own_spans(self._symbols)

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self._symbols]
        for number, symbol in enumerate(self._symbols):
            if symbol.parent >= 0:
                children[symbol.parent].append(number)
        return children

    @cached_property
    def _fold_starts(self) -> list[int]:
        return [fold.start for fold in self._folds]

    @cached_property
    def _fold_ends(self) -> list[int]:
        return [fold.end for fold in self._folds]
