"""Names that code refers to, each given to the innermost definition around it."""

import re
from bisect import bisect_right
from operator import attrgetter

from tree_sitter import Node

from pruner.outline.captures import Captures, Definition
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

# Matched against the reversed file, from the start of a name: an accessor, then the receiver if it is a name.
_RECEIVER = re.compile(rb"(?:\.(?!\.)(?:[?&]|!!?)?|::|>-\??|\\(?!\s))\s{0,200}(?:(\)\()?([\w\x80-\xff]{1,200}))?")


def attach(definitions: list[Definition], captures: Captures, lines: Lines, language: Language) -> None:
    data = lines.data
    backwards = data[::-1]
    edges, innermost = _innermost(definitions)

    def qualified(node: Node, around: Definition) -> str:
        start, end = node.byte_range
        name = data[start : min(end, start + 200)].decode(errors="replace")
        before = _RECEIVER.match(backwards, len(data) - start)
        if before is None:
            return name
        receiver = (before[2] or b"")[::-1].decode(errors="replace")
        if receiver in language.super:
            return f"super.{name}"
        if before[1] or not receiver:
            return name if before[0].startswith(b"\\") else f"?.{name}"
        return f"self.{name}" if receiver in language.self or receiver == around.receiver else f"{receiver}.{name}"

    for node in captures.nodes["reference.base"]:
        if around := innermost[bisect_right(edges, node.start_byte) - 1]:
            around.bases.append(qualified(node, around))
    used = captures.nodes["reference.call"] + captures.nodes["reference.type"]
    for node in sorted(used, key=attrgetter("start_byte")):
        start = node.start_byte
        around = innermost[bisect_right(edges, start) - 1]
        if around and start not in captures.definitions:
            around.references[qualified(node, around)] = None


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
