"""The one exception to whole lines: a body or literal within a line too long to show."""

from bisect import bisect_left

from pruner.outline.captures import LONG_PART
from pruner.outline.lines import Lines
from pruner.outline.model import Clip
from pruner.outline.scopes import Region

LONG_LINE = 500


def find(regions: list[Region], lines: Lines, hidden: bytearray, pinned: list[int]) -> tuple[Clip, ...]:
    """`regions` and `pinned`, the offsets at which kept things start, are in file order."""
    clips = []
    done = column = 0
    for region in regions:
        start, end = region.node.byte_range
        if end - start < LONG_PART or start < done:
            continue
        row = lines.row(start)
        if hidden[row] or end >= lines.starts[row + 1] or len(lines.lines[row]) < LONG_LINE or region.node.has_error:
            continue
        start, end = _interior(region)
        if end - start < LONG_PART or bisect_left(pinned, start) != bisect_left(pinned, end):
            continue
        if done < lines.starts[row]:
            done, column = lines.starts[row], 0
        first = column + len(lines.text(done, start))
        done, column = end, first + len(lines.text(start, end))
        clips.append(Clip(row + 1, first, column, region.role == "text"))
    return tuple(clips)


def _interior(region: Region) -> tuple[int, int]:
    node = region.node
    if not node.child_count:
        return 0, 0
    first, last = node.child(0), node.child(node.child_count - 1)
    if region.role == "text" and first.start_byte > node.start_byte:
        return first.start_byte, last.end_byte
    if region.role == "text" or not (first.is_named or last.is_named):
        return first.end_byte, last.start_byte
    return 0, 0
