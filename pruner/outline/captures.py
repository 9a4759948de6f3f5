"""A query's matches, sorted into definitions and the other marked nodes."""

from collections import defaultdict

from tree_sitter import Node

from pruner.outline.grammar import Grammar, Match
from pruner.outline.lines import Lines

_LONGEST_NAME = 200


class Definition:
    """A symbol in the making."""

    def __init__(self, kind: str, node: Node, name: str, name_at: int, pattern: int) -> None:
        self.kind = kind
        self.name = name
        self.name_at = name_at
        self.pattern = pattern
        self.start, self.end = node.byte_range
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
        self.definitions: dict[int, Definition] = {}
        self.nodes: defaultdict[str, list[Node]] = defaultdict(list)
        self.embedded: list[tuple[Node, str]] = []

    def add(self, matches: list[Match]) -> None:
        nodes = self.nodes
        for pattern, captured in matches:
            for capture, found in captured.items():
                if capture.startswith("definition."):
                    self._define(capture[len("definition.") :], found[0], pattern, captured)
                elif capture == "embedded":
                    self.embedded.append((found[0], self._word("language", pattern, captured)))
                else:
                    nodes[capture] += found

    def _define(self, kind: str, node: Node, pattern: int, captured: dict[str, list[Node]]) -> None:
        name_at = captured["name"][0].start_byte if "name" in captured else node.start_byte
        rival = self.definitions.get(name_at)
        if rival and rival.pattern <= pattern:
            return
        if name := self._word("name", pattern, captured):
            definition = self.definitions[name_at] = Definition(kind, node, name, name_at, pattern)
            if "owner" in captured:
                definition.owner = self._word("owner", pattern, captured)
            if "self" in captured:
                definition.receiver = self._word("self", pattern, captured)

    def _word(self, capture: str, pattern: int, captured: dict[str, list[Node]]) -> str:
        """The captured text on one line and without quotes, or else what the pattern gives with `#set!`."""
        if capture not in captured:
            return self._grammar.query.pattern_settings(pattern).get(capture) or ""
        start, end = captured[capture][0].start_byte, captured[capture][-1].end_byte
        text = self._lines.text(start, min(end, start + _LONGEST_NAME))
        return text if text.isidentifier() else " ".join(text.split()).strip("\"'`").lstrip(":@$")
