"""Bringing back what a marker left out."""

import difflib
import os
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pruner.errors import PrunerError
from pruner.outline import language_for
from pruner.outline.lookup import full_name, named, split_target
from pruner.outline.markers import render
from pruner.outline.model import Fold, Span
from pruner.packing.cutting import outline_of
from pruner.packing.view import merged
from pruner.source.document import masked_lines
from pruner.source.paths import is_inside, label_of, path_of


def show_code(target: str, within: Sequence[str | os.PathLike[str]] | None = None) -> str:
    label, name, span = split_target(target, exists=lambda label: os.path.lexists(path_of(label)))
    path = path_of(label)
    if within is not None and not any(is_inside(os.path.realpath(path), os.path.realpath(root)) for root in within):
        raise PrunerError(f"{label_of(path)} is outside the allowed folders")
    if os.path.isdir(path) and not (name or span):
        return _listing(path)
    lines = masked_lines(path)
    if span and not 1 <= span[0] <= min(span[1], len(lines)):
        raise PrunerError(f"{label_of(target)}: no such range; the file has {len(lines)} lines")
    spans = _spans_of(path, lines, name) if name else [span or (1, len(lines))]
    if len(spans) == 1:
        return "".join(f"{line}\n" for line in lines[spans[0][0] - 1 : spans[0][1]])
    between = (Fold(a[1] + 1, b[0] - 1, "comment") for a, b in pairwise(spans))
    folds = [fold for fold in between if "".join(lines[fold.start - 1 : fold.end]).strip()]
    text = render(lines[: spans[-1][1]], folds, language_for(path, lines[0]))
    return text.split("\n", spans[0][0] - 1)[-1] + "\n"


def _spans_of(path: str, lines: list[str], name: str) -> list[Span]:
    symbols = outline_of(path, lines).symbols
    if numbers := named(symbols, name):
        return merged((symbols[number].start, symbols[number].end) for number in numbers)
    names = {full_name(symbols, number) for number in range(len(symbols))} | {symbol.name for symbol in symbols}
    close = difflib.get_close_matches(name, sorted(names), n=3)
    raise PrunerError(
        f"{label_of(path)} has no symbol {name!r}" + (f". Did you mean {', '.join(close)}?" * bool(close))
    )


def _listing(folder: str) -> str:
    """One level of a folder: its files, what is skipped and why, and how many files each subfolder holds."""
    from pruner.source.listing import Selection, list_files

    root = os.path.realpath(folder)
    listing = list_files(Selection((root,), root))
    notes = {found.label: "" for found in listing.files} | {s.path: f" ({s.reason})" for s in listing.skipped}
    below = Counter(f"{label.partition('/')[0]}/" for label in notes if "/" in label.rstrip("/"))
    entries = {label: note for label, note in notes.items() if "/" not in label.rstrip("/")}
    entries |= {label: f" ({count:,} files)" for label, count in below.items()}
    prefix = label_of(os.path.join(os.path.normpath(folder), "")).removeprefix("./")
    return "".join(f"{prefix}{label}{entries[label]}\n" for label in sorted(entries))
