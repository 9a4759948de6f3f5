"""One file cut to signatures, types and exports."""

import os
from typing import NamedTuple

from pruner import tokens
from pruner.errors import PrunerError
from pruner.outline import language_for, language_named, outline, prepare
from pruner.outline.markers import render
from pruner.outline.model import Outline, Span
from pruner.source.document import masked_lines


class Cut(NamedTuple):
    """A `Skeleton` for the doors that cannot wait for msgspec to load."""

    text: str
    gaps: tuple[Span, ...]
    total_lines: int
    language: str | None


def cut(
    path: str | os.PathLike[str] | None = None,
    *,
    text: str | None = None,
    language: str | None = None,
    budget: int | str | None = None,
    task: str | None = None,
    tokenizer: str | tokens.Tokenizer | None = None,
) -> Cut:
    if path is None and text is None:
        raise PrunerError("give a path or a text")
    name = os.fspath(path or "")
    if not name and language and language_named(language).name == "ipython":
        name = "input.ipynb"
    prepare(language_named(language) if language else language_for(name), references=bool(task))
    lines = masked_lines(name, text)
    found = outline_of(name, lines, language, references=bool(task))
    if lines and (task or budget is not None):
        from pruner.packing.excerpt import excerpt

        return excerpt(name, lines, found, task or "", budget, tokenizer)
    return plain_cut(lines, found)


def outline_of(path: str, lines: list[str], language: str | None = None, references: bool = False) -> Outline:
    known = language_named(language) if language else language_for(path, lines[0] if lines else "")
    return outline("\n".join([*lines, ""]), known, references=references) if known else Outline(None)


def plain_cut(lines: list[str], found: Outline) -> Cut:
    language = language_named(found.language) if found.language else None
    text = render(lines, found.folds, language, found.clips) + "\n" * bool(lines)
    return Cut(text, tuple((fold.start, fold.end) for fold in found.folds), len(lines), found.language)
