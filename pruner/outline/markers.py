"""Writing gaps, and finding them again."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pruner.outline.languages import Language
from pruner.outline.model import Clip, Fold

MARKER = re.compile(
    r"(?:^[ \t]*(?:\.\.\.  #|(?:(?:\?\?\?; |__typename )?(?://|#|--|;|%|/\*|<!--) )?\.\.\.) "
    r"|\.\.\. (?=\d+-\d+ clipped))"
    r"(?P<start>\d+)-(?P<end>\d+)(?: clipped|(?: \*/| -->)?[ \t\r]*$)",
    re.MULTILINE,
)
"""A marker in any language: a whole line, or the inside of a clipped string. `start` and `end` hold its range."""


def render(lines: Sequence[str], folds: Iterable[Fold], language: Language | None, clips: Sequence[Clip] = ()) -> str:
    """Join `lines`, with a marker in place of each fold. Folds must be in order and not overlap."""
    if clips:
        lines = clipped(lines, clips, language)
    shown: list[str] = []
    done = 0
    for fold in folds:
        shown += lines[done : fold.start - 1]
        shown.append(marker_line(lines, fold, language))
        done = fold.end
    shown += lines[done:]
    return "\n".join(shown)


def clipped(lines: Sequence[str], clips: Sequence[Clip], language: Language | None) -> list[str]:
    """`lines` with a marker in place of each clip. Numbering is kept, so an item may hold several lines."""
    result = list(lines)
    for number, group in groupby(clips, key=lambda clip: clip.line):
        line, done = lines[number - 1], 0
        parts: list[str] = []
        marker = marker_line(lines, Fold(number, number, "literal"), language)
        indentation = marker[: -len(marker.lstrip())]
        for clip in group:
            gap = f"... {number}-{number} clipped" if clip.in_string else f"\n  {marker}\n{indentation}"
            parts += line[done : clip.start], gap
            done = clip.end
        result[number - 1] = "".join(parts) + line[done:]
    return result


def marker_line(lines: Sequence[str], fold: Fold, language: Language | None) -> str:
    """The marker for a fold, indented like the code that it hides."""
    if language is None:
        return f"... {fold.start}-{fold.end}"
    return _indentation(lines, fold) + language.marker(fold.start, fold.end, fold.kind)


def _indentation(lines: Sequence[str], fold: Fold) -> str:
    # A body's marker lines up with its statements, which comments and directives need not do.
    first = None
    for index in range(fold.start - 1, min(fold.end, len(lines))):
        if code := lines[index].lstrip(" \t"):
            indentation = lines[index][: -len(code)]
            if fold.kind != "body" or not code.startswith("#"):
                return indentation
            first = indentation if first is None else first
    return first or ""
