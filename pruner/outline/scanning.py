"""Captures from regular expressions, for a language whose dialects no grammar reads."""

from functools import cache
from typing import cast

import regex
from tree_sitter import Node

from pruner.errors import PrunerError
from pruner.outline.captures import Captures
from pruner.outline.grammar import Deadline, Match, check_captures
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

_SHARED = "(?(DEFINE)"


class _Stretch:
    """Matched text, standing for a node without children."""

    children = ()
    child_count = named_child_count = 0
    has_error = is_missing = False
    is_named = True

    def __init__(self, span: tuple[int, int]) -> None:
        self.start_byte, self.end_byte = self.id = self.byte_range = span

    def child(self, _index: int) -> None:
        return None

    first_child_for_byte = child


def scan(lines: Lines, language: Language, deadline: Deadline) -> Captures:
    found: list[Match] = []
    for number, (pattern, captures) in enumerate(_patterns(language)):
        try:
            for match in pattern.finditer(lines.data, timeout=deadline.seconds):
                spans = {capture: match.span(group) for group, capture in captures if match.start(group) >= 0}
                found.append((number, {capture: [cast(Node, _Stretch(span))] for capture, span in spans.items()}))
        except TimeoutError as error:
            raise PrunerError(f"parsing was cut off after {deadline.seconds:.0f} seconds") from error
    marked = Captures(None, lines)
    marked.add(found)
    marked.finish()
    return marked


@cache
def _patterns(language: Language) -> list[tuple["regex.Pattern[bytes]", list[tuple[str, str]]]]:
    """Each paragraph's expression, with its groups and the captures that they stand for."""
    paragraphs = [each.strip() for each in regex.sub(r"(?m)^;.*\n?", "", language.patterns).split("\n\n")]
    shared = "\n".join(each for each in paragraphs if each.startswith(_SHARED))
    compiled = []
    for paragraph in paragraphs:
        if not paragraph or paragraph.startswith(_SHARED):
            continue
        try:
            pattern = regex.compile(f"{paragraph}\n{shared * ('(?&' in paragraph)}".encode(), regex.X | regex.M)
        except regex.error as error:
            raise PrunerError(f"{language.name}.scm: {error}") from error
        captures = [(group, group.replace("_", ".")) for group in pattern.groupindex if not group.startswith("_")]
        check_captures({capture for _, capture in captures}, language)
        compiled.append((pattern, captures))
    return compiled
