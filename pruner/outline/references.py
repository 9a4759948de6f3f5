"""Names that code refers to, each given to the innermost definition around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from tree_sitter import Node

from pruner.outline.captures import Captures, Definition
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

# Matched against the reversed file, from the start of a name: an accessor, then the receiver if it is a name.
_RECEIVER = re.compile(rb"(?:\.(?!\.)(?:[?&]|!!?)?|::|>-\??|\\(?!\s))\s{0,200}(?:(\)\()?([\w\x80-\xff]{1,200}))?")
_ACCESSOR_ENDS = frozenset(b".:>\\")
_LONGEST_NAME = 200
_EXTENT = attrgetter("byte_range")


def attach(definitions: list[Definition], captures: Captures, lines: Lines, language: Language) -> None:
    data = lines.data
    backwards = data[::-1]
    edges, innermost = _innermost(definitions)
    known: dict[tuple[bytes, str], str] = {}

    def written(nodes: list[Node]) -> Iterator[tuple[int, Definition, str]]:
        for start, end in sorted(map(_EXTENT, nodes)):
            if around := innermost[bisect_right(edges, start) - 1]:
                name = data[start : end if end - start < _LONGEST_NAME else start + _LONGEST_NAME].decode(
                    errors="replace"
                )
                if data[start - 1] in _ACCESSOR_ENDS and (before := _RECEIVER.match(backwards, len(data) - start)):
                    if (key := (before[0], around.receiver)) not in known:
                        known[key] = _prefix(before, around.receiver, language)
                    name = known[key] + name
                yield start, around, name

    for _, around, name in written(captures.nodes["reference.base"]):
        around.bases.append(name)
    for start, around, name in written(captures.nodes["reference.call"] + captures.nodes["reference.type"]):
        if start not in captures.definitions:
            around.references[name] = None


def _prefix(before: re.Match[bytes], own_receiver: str, language: Language) -> str:
    receiver = (before[2] or b"")[::-1].decode(errors="replace")
    if receiver in language.super:
        return "super."
    if before[1] or not receiver:
        return "" if before[0].startswith(b"\\") else "?."
    return "self." if receiver in language.self or receiver == own_receiver else receiver + "."


def _innermost(definitions: list[Definition]) -> tuple[list[int], list[Definition | None]]:
    """The offsets at which the innermost definition changes, and what it changes to."""
    edges = [0]
    innermost: list[Definition | None] = [None]
    around: list[Definition] = []
    for definition in [*definitions, None]:
        while around and (definition is None or around[-1].end <= definition.start):
            edges.append(max(edges[-1], around.pop().end))
            innermost.append(around[-1] if around else None)
        if definition:
            edges.append(max(edges[-1], definition.lead))
            innermost.append(definition)
            around.append(definition)
    return edges, innermost
