"""How deep each line is indented, where that says something about the structure of the code."""

import re
import sys

from tree_sitter import Node

from pruner.outline.grammar import Deadline
from pruner.outline.languages import Language
from pruner.outline.lines import Lines

CONTINUED = sys.maxsize  # deeper than any line, as it belongs to the line above
_QUOTES = (b'"""', b"'''", b'"', b"'", b"`")
_QUOTE = re.compile(b"|".join(_QUOTES))


def levels(lines: Lines, quiet: Lines, root: Node, language: Language, deadline: Deadline) -> list[int | None]:
    """None for blank lines, comments and labels. `quiet` is the file without what the grammar is not to see."""
    comment = language.comment.partition(" ")[0]
    silent = ["$", "//", language.unindented and f"(?:{language.unindented})$"]
    if comment not in ("/*", "<!--", "{}"):
        silent.append(re.escape(comment))
    is_silent = re.compile(rf"\s*+(?:{'|'.join(filter(None, silent))})".encode()).match
    unpaired = [quote for quote in _QUOTES if lines.data.count(quote) % 2]

    found: list[int | None] = []
    last = 0
    for row, line in enumerate(quiet.lines):
        level: int | None = None
        if row and quiet.lines[row - 1].endswith(b"\\"):
            level = None if found[-1] is None else CONTINUED
        elif not is_silent(line):
            level = len(lines.lines[row][: lines.indent(row)].expandtabs())
            if level < last and (
                _closes_bracket(quiet.lines[row - 1], line) or _starts_inside_token(root, lines, row, unpaired)
            ):
                level = CONTINUED
            deadline.check()
            last = level
        found.append(level)
    for block in re.finditer(language.indented.encode(), quiet.data, re.MULTILINE) if language.indented else ():
        for row in range(lines.row(block.start(1)), lines.row(block.end(1))):
            if (level := found[row]) is not None and level != CONTINUED:
                found[row] = level + 1
    return found


def _closes_bracket(above: bytes, line: bytes) -> bool:
    return (
        line.lstrip()[:1].isalnum() and above.count(b"(") - above.count(b")") == line.count(b")") - line.count(b"(") > 0
    )


def _starts_inside_token(root: Node, lines: Lines, row: int, unpaired: list[bytes]) -> bool:
    start = lines.starts[row]
    for offset in (start + lines.indent(row), start - 1):
        node = root.descendant_for_byte_range(offset, offset + 1)
        if not node or node.is_error or node.start_byte >= start - 1 or (offset < start and node.child_count):
            continue
        if node.end_byte >= len(lines.data) - 1:
            return False  # it was never closed
        if node.is_extra:
            return lines.last_row(node.end_byte) >= row and not lines.reopens_comment(*node.byte_range)
        # One quote too few turns all later code into strings, so then such strings are not believed.
        string = node.parent or node
        quote = _QUOTE.search(lines.data, string.start_byte, string.start_byte + 5)
        is_closed = not (quote and quote[0] in unpaired) and string.end_byte < len(lines.data) - 1
        first = lines.row(string.start_byte)
        statement = root.descendant_for_byte_range(lines.starts[first] + lines.indent(first), string.end_byte)
        return node.is_named and is_closed and not (statement or string).has_error
    return False
