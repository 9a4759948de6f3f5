"""What a pack or a ranking is asked for, with the project's settings filled in."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from pruner import tokens
from pruner.errors import PrunerError
from pruner.index.corpus import Corpus
from pruner.packing.packer import Layout
from pruner.packing.render import count_by_reason
from pruner.score.ranking import Ranking, rank_corpus
from pruner.source.listing import Selection, select
from pruner.source.paths import is_inside, label_of
from pruner.source.settings import Format, Settings, settings_for

PathLike = str | os.PathLike[str]


class Request(NamedTuple):
    selection: Selection
    settings: Settings
    task: str
    focus: tuple[str, ...]
    new_files: frozenset[str]

    def check(self, corpus: Corpus) -> None:
        if not corpus.files:
            skipped = f" (skipped: {count_by_reason(corpus.skipped)})" if corpus.skipped else ""
            raise PrunerError(f"no text files to read in {', '.join(map(label_of, self.selection.roots))}{skipped}")

    def rank(self, corpus: Corpus, width: int) -> Ranking:
        self.check(corpus)
        files = zip(corpus.files, corpus.documents, strict=True) if self.new_files else ()
        new = [found.label for found, document in files if found.label in self.new_files and document.length]
        return rank_corpus(corpus, self.task, [*self.focus, *new], width)

    def layout(
        self, budget: int | str | None, format: Format | None, tokenizer: str | tokens.Tokenizer | None
    ) -> Layout:
        if format not in (None, *get_args(Format)):
            raise PrunerError(f"unknown format {format!r}: choose from {', '.join(get_args(Format))}")
        base = self.selection.base
        return Layout(
            tokens.parse_budget(self.settings.budget if budget is None else budget),
            format or self.settings.format,
            tokens.resolve(tokenizer or self.settings.tokenizer),
            "" if base == os.path.realpath(os.getcwd()) else label_of(base),
        )


def request_for(
    paths: PathLike | Iterable[PathLike],
    task: str | None = None,
    focus: Sequence[str] = (),
    diff: str | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Request:
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)] or ["."]
    settings = settings_for(names[0])
    selection = select(names, _many(include) or settings.include, (*settings.exclude, *_many(exclude)))
    task, new_files = task or "", list[str]()
    if diff:
        from pruner.source.changes import changes_since

        changes, new_files = changes_since(diff, selection.base)
        if not (changes or new_files):
            raise PrunerError(f"--diff: nothing has changed since {diff}")
        task = f"{task}\n{changes}"
    targets = tuple(_as_label(target, selection.base) for target in _many(focus))
    return Request(selection, settings, task, targets, frozenset(new_files))


def _many(values: Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _as_label(target: str, base: str) -> str:
    """A path in a focus is written from the working folder, and labels from the base."""
    drive, rest = os.path.splitdrive(target)
    path, colon, name = rest.partition(":")
    if os.path.exists(drive + path) and is_inside(resolved := os.path.realpath(drive + path), base):
        return label_of(os.path.relpath(resolved, base)) + colon + name
    return target
