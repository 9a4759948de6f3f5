"""Finished symbols: definitions with their attributes and comments, addressed by line."""

import re

from pruner.outline.captures import Captures, Definition
from pruner.outline.languages import Language
from pruner.outline.lines import Lines
from pruner.outline.model import Symbol


class Leading:
    """What may stand on the lines above a definition. Both tables map a last row to a first row."""

    def __init__(self, captures: Captures, lines: Lines) -> None:
        self.comments: dict[int, int] = {}
        self.attributes: dict[int, int] = {}
        remarks = set()
        for node in captures.nodes["comment"]:
            start, end = node.byte_range
            if not lines.opens_line(start):
                remarks.add(lines.row(start))
            elif lines.closes_line(end) and not lines.reopens_comment(start, end):
                self.comments[lines.last_row(end)] = lines.row(start)
        for node in captures.nodes["attribute"]:
            last = lines.last_row(node.end_byte)
            if lines.closes_line(node.end_byte) or (last in remarks and lines.opens_line(node.start_byte)):
                self.attributes[last] = lines.row(node.start_byte)

    def extend(self, definitions: list[Definition], lines: Lines) -> None:
        """Give each definition the attributes and comments above it."""
        floor = 0
        for each in definitions:
            row = lines.row(each.start)
            first, comment = self._above(row, floor)
            if first < row:
                each.lead = lines.starts[first] + lines.indent(first)
            each.doc = each.doc or comment
            floor = lines.row(each.name_at) + 1

    def _above(self, row: int, floor: int) -> tuple[int, tuple[int, int] | None]:
        """The first row of what leads up to `row`, not before `floor`, and the rows of its nearest comment."""
        doc = None
        while True:
            if self.attributes.get(row - 1, -1) >= floor:
                row = self.attributes[row - 1]
            elif self.comments.get(row - 1, -1) >= floor:
                last = row - 1
                while self.comments.get(row - 1, -1) >= floor:
                    row = self.comments[row - 1]
                doc = doc or (row, last)
            else:
                return row, doc


def finish(definitions: list[Definition], captures: Captures, lines: Lines, language: Language) -> tuple[Symbol, ...]:
    listed = {lines.text(*node.byte_range).strip("\"'") for node in captures.nodes["export.name"]}
    is_private, is_exported, is_constant = (
        re.compile(pattern or "(?!)").fullmatch
        for pattern in (language.private_names, language.exported_names, language.constant_names)
    )
    symbols = []
    for each in definitions:
        name_row = lines.row(each.name_at)
        doc = each.doc
        exported = each.exported or bool(is_exported(each.name)) or (not each.parent and each.name in listed)
        symbol = Symbol(
            name=each.name,
            kind="constant" if each.kind == "variable" and is_constant(each.name) else each.kind,
            start=lines.row(each.lead) + 1,
            end=max(name_row, lines.last_row(each.end)) + 1,
            name_line=name_row + 1,
            parent=each.parent.index if each.parent else -1,
            owner=each.owner,
            doc=(doc[0] + 1, doc[1] + 1) if doc else None,
            private=each.private or (not exported and bool(is_private(each.name))),
            exported=exported,
            bases=tuple(each.bases),
            references=tuple(each.references),
        )
        symbols.append(symbol)
    return tuple(symbols)
