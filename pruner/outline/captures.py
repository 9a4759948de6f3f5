"""A query's matches, sorted into definitions and the other marked nodes."""

import re
from collections import defaultdict

from tree_sitter import Node

from pruner.outline.grammar import Grammar, Match
from pruner.outline.lines import Lines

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
    def __init__(self, grammar: Grammar, lines: Lines) -> None:
        self._grammar = grammar
        self._lines = lines
        self.definitions: dict[int, Definition] = {}  # by where the name starts
        self.nodes: defaultdict[str, list[Node]] = defaultdict(list)
        self.embedded: list[tuple[int, tuple[int, int], str]] = []  # pattern, bytes, language
        self.damage: list[tuple[int, int, bool]] = []  # bytes that do not parse, and whether they may hold definitions
        self.has_error = False

    def add(self, matches: list[Match], limit: int | None = None) -> None:
        """Nothing that ends after `limit` is believed: a definition is cut short there, and other nodes dropped."""
        nodes = self.nodes
        for pattern, captured in matches:
            for capture, found in captured.items():
                if capture.startswith("definition."):
                    self._define(capture[len("definition.") :], found, pattern, captured, limit)
                elif capture == "embedded":
                    self.embedded.append((pattern, found[0].byte_range, self._word("language", pattern, captured)))
                elif limit is None or found[-1].end_byte <= limit + 2:  # the newline, and a supplied brace
                    nodes[capture] += found

    def _define(
        self, kind: str, nodes: list[Node], pattern: int, captured: dict[str, list[Node]], limit: int | None
    ) -> None:
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        name_at = captured["name"][0].start_byte if "name" in captured else start
        rival = self.definitions.get(name_at)
        if rival and rival.pattern <= pattern:
            return
        name, owner = self._word("name", pattern, captured), ""
        if "::" in name and kind not in _TITLED:
            path, _, name = _TYPE_ARGUMENTS.sub("", name).rpartition("::")
            owner = path.rpartition("::")[2]
        if name:
            definition = Definition(kind, name, start, min(end, limit or end), name_at, pattern)
            definition.owner = self._word("owner", pattern, captured) if "owner" in captured else owner
            if "self" in captured:
                definition.receiver = self._word("self", pattern, captured)
            self.definitions[name_at] = definition

    def _word(self, capture: str, pattern: int, captured: dict[str, list[Node]]) -> str:
        """The captured text on one line and without quotes, or else what the pattern gives with `#set!`."""
        if capture not in captured:
            return self._grammar.query.pattern_settings(pattern).get(capture) or ""
        start, end = captured[capture][0].start_byte, captured[capture][-1].end_byte
        text = self._lines.text(start, min(end, start + _LONGEST_NAME))
        return text if text.isidentifier() else " ".join(text.split()).strip("\"'`").lstrip(":@$")
