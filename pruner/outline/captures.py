"""A query's matches, sorted into definitions and the other marked nodes."""

import re
from bisect import bisect_left
from collections import defaultdict

from tree_sitter import Node

from pruner.outline.grammar import Grammar, Match
from pruner.outline.lines import Lines

VALUES = frozenset({"variable", "constant", "field", "property", "key"})
CALLABLES = frozenset({"function", "method", "test", "macro"})
LONG_PART = 200  # bytes; nothing shorter is clipped from a line

_LONGEST_NAME = 200
_TITLED = ("test", "section", "key")  # their names are free text
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*(?:<[^<>]*>[^<>]*)*>(?=::)")


class Definition:
    """A symbol in the making."""

    def __init__(self, kind: str, name: str, start: int, end: int, name_at: int, pattern: int) -> None:
        self.kind = kind
        self.name = name
        self.name_at = name_at
        self.pattern = pattern
        self.start = start
        self.end = end
        self.lead = self.start  # where its attributes and comments start
        self.owner = ""
        self.receiver = ""
        self.parent: Definition | None = None
        self.index = -1
        self.doc: tuple[int, int] | None = None
        self.private = False
        self.exported = False
        self.in_private_section = False
        self.bases: list[str] = []
        self.references: dict[str, None] = {}


class Captures:
    def __init__(self, grammar: Grammar | None, lines: Lines) -> None:
        self._grammar = grammar
        self._lines = lines
        self.definitions: dict[int, Definition] = {}  # by where the name starts
        self.nodes: defaultdict[str, list[Node]] = defaultdict(list)
        self.embedded: list[tuple[int, tuple[int, int], str]] = []  # pattern, bytes, language
        self.damage: list[tuple[int, int, bool]] = []  # bytes that do not parse, and whether they may hold definitions
        self.suspects: list[tuple[int, int]] = []  # damaged lines that may be signatures
        self.has_error = False
        self._values: list[tuple[str, int, dict[str, list[Node]], int | None]] = []

    def add(self, matches: list[Match], root: Node | None = None, limit: int | None = None) -> None:
        """Nothing that ends after `limit` is believed: a definition is cut short there, and other nodes dropped."""
        by_pattern: defaultdict[int, list[dict[str, list[Node]]]] = defaultdict(list)
        for pattern, captured in matches:
            by_pattern[pattern].append(captured)
        for pattern, group in sorted(by_pattern.items()):
            if root and (parents := self._word("parent", pattern, {}).split()):
                group = [each for each in group if _lift(each, root, parents)]
            for capture in sorted(set().union(*group)):
                kind = capture.removeprefix("definition.")
                if kind in VALUES and kind != capture:
                    self._values += [(kind, pattern, each, limit) for each in group if capture in each]
                elif kind != capture:
                    for each in group:
                        if capture in each:
                            self._define(kind, pattern, each, limit)
                elif capture == "embedded":
                    self.embedded += [
                        (pattern, each[capture][0].byte_range, self._word("language", pattern, each)) for each in group
                    ]
                elif capture not in ("name", "owner", "self") and not capture.startswith("_"):
                    nodes = [node for each in group if capture in each for node in each[capture]]
                    # The limit leaves room for the newline and a supplied brace.
                    self.nodes[capture] += nodes if limit is None else [n for n in nodes if n.end_byte <= limit + 2]

    def finish(self) -> None:
        """Drop what cannot matter, which is most of what was captured: the insides of bodies that fold whole."""
        data, closed = self._lines.data, self._closed_bodies()
        for kind, pattern, captured, limit in self._values:
            if not closed[captured["definition." + kind][0].start_byte]:
                self._define(kind, pattern, captured, limit)
        for role in ("body", "value", "keep", "comment", "literal", "text", "block"):
            self.nodes[role] = [node for node in self.nodes[role] if not closed[node.start_byte]]
        for role in ("literal", "text", "block"):
            self.nodes[role] = [
                node
                for node in self.nodes[role]
                if (end := node.end_byte) - (start := node.start_byte) >= LONG_PART or data.find(b"\n", start, end) >= 0
            ]
        self._return_trailing_comments()

    def _return_trailing_comments(self) -> None:
        """A block that ends with its indentation may take in the comments of what follows it."""
        lines, comments = self._lines, self.nodes["comment.trailing"]
        starts = {
            lines.last_row(each.end_byte): each.start_byte for each in comments if lines.opens_line(each.start_byte)
        }
        self.nodes["comment"] += comments
        for each in self.definitions.values() if starts else ():
            while each.start < (start := starts.get(lines.last_row(each.end), 0)) < each.end:
                each.end = start

    def _closed_bodies(self) -> bytearray:
        """True for each byte in the inner lines of a body that holds no definition, export or damage."""
        data = self._lines.data
        closed = bytearray(len(data) + 3)
        exports = (node.start_byte for node in self.nodes["export"])
        opened = sorted([*self.definitions, *(start for start, *_ in self.damage), *exports])
        for node in self.nodes["body"]:
            start, end = node.byte_range
            if closed[start] or node.has_error or bisect_left(opened, start) != bisect_left(opened, end):
                continue
            first, last = data.find(b"\n", start, end), data.rfind(b"\n", start, end)
            closed[first + 1 : last + 1] = b"\1" * (last - first)
        return closed

    def _define(self, kind: str, pattern: int, captured: dict[str, list[Node]], limit: int | None) -> None:
        nodes = captured["definition." + kind]
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        name_at = captured["name"][0].start_byte if "name" in captured else start
        rival = self.definitions.get(name_at)
        if rival and rival.pattern <= pattern:
            return
        name, owner = self._word("name", pattern, captured), ""
        if "::" in name and kind not in _TITLED and not name.startswith("operator "):
            path, _, name = _TYPE_ARGUMENTS.sub("", name).rpartition("::")
            owner = path.rpartition("::")[2]
        is_joined = " " in name and kind not in _TITLED and "operator" not in name
        if is_joined and "name" in captured and captured["name"][0].has_error:
            name, owner = name.rpartition(" ")[2], ""  # the parser took a macro or a type for part of the name
        if name:
            definition = Definition(kind, name, start, min(end, limit or end), name_at, pattern)
            definition.owner = self._word("owner", pattern, captured) if "owner" in captured else owner
            if "self" in captured:
                definition.receiver = self._word("self", pattern, captured)
            self.definitions[name_at] = definition

    def _word(self, capture: str, pattern: int, captured: dict[str, list[Node]]) -> str:
        """The captured text on one line and without quotes, or else what the pattern gives with `#set!`."""
        if capture not in captured:
            return (self._grammar and self._grammar.query.pattern_settings(pattern).get(capture)) or ""
        start, end = captured[capture][0].start_byte, captured[capture][-1].end_byte
        text = self._lines.text(start, min(end, start + _LONGEST_NAME))
        return text if text.isidentifier() else " ".join(text.split()).strip("\"'`").lstrip(":@$")


def _lift(captured: dict[str, list[Node]], root: Node, parents: list[str]) -> bool:
    """Move a definition's capture to its node's parent, and say whether that has one of these types."""
    for capture, nodes in captured.items():
        if capture.startswith("definition."):
            parent = root  # `Node.parent` goes astray in a tree with an offset
            while (child := parent.child_with_descendant(nodes[0])) and child != nodes[0]:
                parent = child
            captured[capture] = [parent]
            return parent.type in parents
    return False
