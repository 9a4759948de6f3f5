"""Finding the lines that break a parse, so that the rest of the file can be parsed without them.

Brackets cannot be trusted in a half-edited file, but indentation still can. The file is cut into chunks, each a line
with all that is indented under it. A chunk that parses alone is sound. One that does not, but whose first and last
lines parse together, is searched in the same way. What is left is damage.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from pruner.outline.grammar import Deadline, Grammar
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

CONFLICT_MARKER = r"\n(?:<{7}|\|{7}|={7}|>{7})(?: .*)?$"
_CLOSER = re.compile(rb"\s*(?:[)\]}>]|(?:@?end|fi|done|esac)\b|</)")
_OPENER = re.compile(rb"\s*\{")
_DECORATOR = r"@[\w.:]+(?:\(.*\))?"
_SIGNATURE = re.compile(rb"\)(?:[^(){}=;]{0,80}\{|[^(){}=;\n]{0,80}:$)|\bdef\b", re.MULTILINE)
_CONTROL = re.compile(rb"[\s})]*(?:if|elif|else|for|foreach|while|switch|when|match|with|catch|except|guard|using)\b")
_BLANKED = re.compile(rb"[^\n\\]+|\\(?!\n)")  # a backslash that continues a line stays
_DEEPEST = 12
_LONG = 12  # lines; a longer chunk that the first parse found faulty is opened without being parsed again
_LONGEST_JOIN = 3  # chunks that only parse together: decorators, `else`, a return type on a line of its own

Rows = tuple[range, ...]


class Damage(NamedTuple):
    rows: range
    before: Rows  # the first and last lines of what encloses it
    after: Rows


def blank(data: bytes, patterns: Iterable[str]) -> bytes:
    """Turn each match, or its first group, into spaces. Every offset and line stays where it was."""
    blanked = bytearray(b"\n" + data)
    for pattern in patterns:
        # A leading line break is found many times faster than `^`, so the first line is given one too.
        text = b"\n" + data if pattern.startswith(r"\n") else data
        shift = len(blanked) - len(text)
        for match in re.finditer(pattern.encode(), text, re.MULTILINE):
            start, end = match.span(match.lastindex or 0)
            blanked[start + shift : end + shift] = _spaces(text[start:end])
    return bytes(blanked[1:])


def without(lines: Lines, damage: list[Damage], filler: str) -> bytes:
    """The file with its damage blanked. `filler` keeps an indented block from ending early."""
    kept = list(lines.lines)
    for rows, before, _ in damage:
        kept[rows.start : rows.stop] = map(_spaces, kept[rows.start : rows.stop])
        indentation = lines.lines[rows.start][: lines.indent(rows.start)]
        in_block = before and not lines.lines[before[-1][-1]].rstrip().endswith((b"(", b"[", b"{", b","))
        for row in (rows[0], rows[-1]) if filler and in_block else ():
            if len(start := indentation + filler.encode()) <= len(kept[row]):
                kept[row] = start.ljust(len(kept[row]))
    return b"\n".join(kept)


def may_define(text: bytes) -> bool:
    """Whether lines that do not parse hold something shaped like a signature."""
    return any(
        not _CONTROL.match(text, text.rfind(b"\n", max(0, match.start() - 500), match.start()) + 1)
        for match in _SIGNATURE.finditer(text)
    )


def is_broken(node: Node, language: Language) -> bool:
    """Whether the node holds an error that the language does not call harmless."""
    nodes, harmless = [node] if node.has_error else [], language.harmless_error.encode()
    while nodes and harmless:
        node = nodes.pop()
        if not (node.is_error or node.is_missing):
            nodes += [child for child in node.children if child.has_error]
        elif _joins_paragraphs(node) or not re.fullmatch(harmless, node.text or node.type.encode()):
            return True
    return bool(nodes)


def _joins_paragraphs(error: Node) -> bool:
    """A half-typed line may be taken for the start of the definition below it."""
    before, after = error.prev_sibling, error.next_sibling
    while before and before.is_extra:
        before = before.prev_sibling
    while after and after.is_extra:
        after = after.next_sibling
    return (after or error).start_point.row - (before or error).end_point.row > 1


def _spaces(data: bytes) -> bytes:
    return _BLANKED.sub(lambda match: b" " * len(match[0]), data)


class Search:
    def __init__(
        self,
        hint: Node | None,
        lines: Lines,
        levels: list[int | None],
        grammar: Grammar,
        language: Language,
        deadline: Deadline,
    ) -> None:
        self._hint = hint
        self._lines = lines
        self._grammar = grammar
        self._language = language
        self._deadline = deadline
        self._levels = levels
        self._leads_on = re.compile(rf"\s*+(?:{language.leads_on or _DECORATOR})\s*$".encode()).match
        opening = re.search(language.prologue.encode(), lines.data) if language.prologue else None
        first = lines.row(opening.start()) + 1 if opening else 0
        before = (range(first - 1, first),) if opening else ()
        self.damage = list(self._search(range(first, len(lines.lines)), before, ()))

    def _search(self, rows: range, before: Rows, after: Rows) -> Iterator[Damage]:
        chunk = self._chunk(rows.start, rows.stop)
        while chunk:
            stop = self._sound_until(chunk, rows.stop, before, after)
            if stop is None:
                yield from self._open(chunk, before, after)
            chunk = self._chunk(stop or chunk.stop, rows.stop)

    def _chunk(self, row: int, limit: int) -> range:
        levels, lines = self._levels, self._lines.lines
        while row < limit and levels[row] is None:
            row += 1
        first, stop, closed = row, row + 1, False
        if first >= limit:
            return range(0)
        base = levels[first] or 0
        for row in range(first + 1, limit):
            if (level := levels[row]) is None:
                continue
            if level <= base:
                closes = bool(_CLOSER.match(lines[row]))
                goes_on = (
                    _OPENER.match(lines[row])
                    or (row == stop and self._leads_on(lines[row - 1]))
                    or (closes and not closed)
                )
                if level < base or not goes_on:
                    break
                closed = closes and not lines[row].rstrip().endswith((b"{", b"(", b"["))
            else:
                closed = False
            stop = row + 1
        return range(first, stop)

    def _sound_until(self, chunk: range, limit: int, before: Rows, after: Rows) -> int | None:
        lines = self._lines
        start = lines.starts[chunk.start] + lines.indent(chunk.start)
        last = lines.lines[chunk[-1]].rstrip()
        end = lines.starts[chunk[-1]] + len(last) - (last.lstrip() == b"};")  # a C type's node ends before its `;`
        node = self._hint and self._hint.descendant_for_byte_range(start, end)
        faulty = node and node.start_byte == start and is_broken(node, self._language)
        if node and not faulty and node.child_count + node.is_extra and node.start_byte == start:
            stop = lines.last_row(node.end_byte) + 1
            if stop == chunk.stop:
                return stop
            # A node that goes on past the chunk may be an `if` with its `else`, or may have lost its closer.
            goes_on = stop <= limit and not may_define(lines.join(range(chunk.stop, stop)))
            if goes_on and self._parses(*before, range(chunk.start, stop), *after):
                return stop
        if node and faulty and not node.is_error and len(chunk) > _LONG and node.end_byte <= end + 1:
            return None
        joined = chunk
        for _ in range(_LONGEST_JOIN + 1):
            if self._parses(*before, joined, *after):
                return joined.stop
            following = self._chunk(joined.stop, limit)
            if not following or (len(chunk) > 1 and self._parses(*before, following, *after)):
                break
            joined = range(chunk.start, following.stop)
        return None

    def _open(self, chunk: range, before: Rows, after: Rows) -> Iterator[Damage]:
        for inner in self._interiors(chunk) if len(before) < _DEEPEST else ():
            head, foot = range(chunk.start, inner.start), range(inner.stop, chunk.stop)
            if self._parses(*before, head, foot, *after):
                yield from self._search(inner, (*before, head), (foot, *after))
                return
        yield Damage(chunk, before, after)

    def _interiors(self, chunk: range) -> Iterator[range]:
        """Where the chunk's last indented block may start: a long header's lines are indented too."""
        base = self._levels[chunk.start] or 0
        block: list[tuple[int, int]] = []
        stop = chunk.stop
        for row in reversed(chunk):
            if (level := self._levels[row]) is None:
                continue
            if level > base:
                block.append((level, row))
            elif block:
                break
            else:
                stop = row
        if not block:
            return
        first, lines = min(block)[1], self._lines.lines
        yield range(first, stop)
        if stop == chunk.stop and _CLOSER.match(lines[stop - 1]):
            stop -= 1
        openers = (row for row in range(first, min(stop - 1, first + 30)) if lines[row].rstrip().endswith((b"{", b":")))
        for row in islice(openers, 2):
            yield range(row + 1, stop)

    def _parses(self, *parts: range) -> bool:
        self._deadline.check()
        return not self._grammar.parse(self._lines.join(*parts), self._deadline).root_node.has_error
