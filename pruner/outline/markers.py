"""Writing gaps, and finding them again."""

import re
from collections.abc import Iterable, Sequence

from pruner.outline.languages import Language
from pruner.outline.model import Fold

MARKER = re.compile(
    r"^[ \t]*(?:\.\.\.  #|(?:(?://|#|--|;|%|/\*|<!--) )?\.\.\.) (?P<start>\d+)-(?P<end>\d+)(?: \*/| -->)?[ \t\r]*$",
    re.MULTILINE,
)
"""A whole marker line in any language. The groups `start` and `end` hold its range."""


def render(lines: Sequence[str], folds: Iterable[Fold], language: Language | None) -> str:
    """Join `lines`, with a marker in place of each fold. Folds must be in order and not overlap."""
    shown: list[str] = []
    done = 0
    for fold in folds:
        shown += lines[done : fold.start - 1]
        shown.append(marker_line(lines, fold, language))
        done = fold.end
    shown += lines[done:]
    return "\n".join(shown)


def marker_line(lines: Sequence[str], fold: Fold, language: Language | None) -> str:
    """The marker for a fold, indented like the code that it hides."""
    if language is None:
        return f"... {fold.start}-{fold.end}"
    return _indentation(lines, fold, language) + language.marker(fold.start, fold.end, fold.kind)


def _indentation(lines: Sequence[str], fold: Fold, language: Language) -> str:
    # A marker that is a statement must line up with the statements, which comments need not do.
    comment = language.comment.partition(" ")[0] if fold.kind == "body" and language.body_marker else None
    first = None
    for index in range(fold.start - 1, min(fold.end, len(lines))):
        if code := lines[index].lstrip(" \t"):
            indentation = lines[index][: -len(code)]
            if comment is None or not code.startswith(comment):
                return indentation
            first = indentation if first is None else first
    return first or ""
