"""The page for a pack: every file's size and detail, and the ranking behind them."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from pruner import tokens
from pruner.index.corpus import Corpus
from pruner.outline.model import Span
from pruner.packing.api import pack
from pruner.packing.packer import Layout
from pruner.packing.results import Pack, PackedFile
from pruner.packing.view import without
from pruner.report.excerpts import excerpt
from pruner.report.page import PathLike, check_target, write_page
from pruner.report.symbols import SymbolRow, symbol_rows
from pruner.score.ranking import Ranking

_COUNTED_BYTES = 4_000_000  # past this, files that are not in the pack are sized by their bytes


class Run(Struct, frozen=True):
    """Lines of a file. `text` is None for a gap."""

    start: int
    end: int
    text: str | None


class FileRow(Struct, frozen=True, omit_defaults=True):
    path: str
    tokens: int
    role: str
    detail: str
    estimated: bool = False
    shown: int = 0
    runs: tuple[Run, ...] = ()


class PackPage(Struct, frozen=True):
    name: str
    base: str
    task: str
    tokenizer: str
    tokens: int
    budget: int
    files: list[FileRow]
    symbols: list[SymbolRow]
    skipped: list[tuple[str, str]]


def write_pack_report(file: PathLike, paths: PathLike | Iterable[PathLike], **options: Any) -> Pack:
    """Do what `pruner.pack(paths, **options)` does, and write the page that explains its result."""
    check_target(file)
    asked = [options.get("task"), *(f"{key}: {_listed(options[key])}" for key in ("focus", "diff") if options.get(key))]
    task = excerpt("\n".join(filter(None, asked)))

    def write(ranking: Ranking, layout: Layout, result: Pack) -> None:
        write_page(file, _page(ranking, layout, result, task), "treemap.js", "repository.js")

    return pack(paths, observe=write, **options)


def _listed(values: str | Iterable[str]) -> str:
    return values if isinstance(values, str) else ", ".join(values)


def _page(ranking: Ranking, layout: Layout, result: Pack, task: str) -> PackPage:
    count = tokens.estimator(layout.tokenizer)
    packed = {ranking.corpus.by_label[each.path]: each for each in result.files}
    return PackPage(
        name=os.path.basename(os.path.abspath(layout.base)),
        base=layout.base,
        task=task,
        tokenizer=layout.tokenizer.name,
        tokens=result.tokens,
        budget=result.budget,
        files=list(_file_rows(ranking, packed, count)),
        symbols=symbol_rows(ranking, packed, count),
        skipped=[(each.path, each.reason) for each in result.skipped],
    )


def _file_rows(ranking: Ranking, packed: dict[int, PackedFile], count: Callable[[str], int]) -> Iterator[FileRow]:
    corpus, read, counted = ranking.corpus, 0, 0
    for file in dict.fromkeys([*packed, *ranking.files]):
        label, role, size = corpus.files[file].label, corpus.files[file].role, corpus.documents[file].size
        if file not in packed and read > _COUNTED_BYTES:
            yield FileRow(label, round(size * counted / read), role, "omitted", estimated=True)
            continue
        whole = count(_text(corpus, file, (1, len(corpus.lines(file)))))
        read, counted = read + size, counted + whole
        if file in packed:
            runs = _runs(corpus, file, packed[file])
            shown = count("".join(run.text or "" for run in runs))
            yield FileRow(label, whole, role, packed[file].detail, shown=shown, runs=runs)
        else:
            yield FileRow(label, whole, role, "omitted")


def _runs(corpus: Corpus, file: int, packed: PackedFile) -> tuple[Run, ...]:
    shown = [Run(*span, _text(corpus, file, span)) for span in without([(1, packed.total_lines)], packed.gaps)]
    return tuple(sorted([*shown, *(Run(*gap, None) for gap in packed.gaps)], key=lambda run: run.start))


def _text(corpus: Corpus, file: int, span: Span) -> str:
    return "\n".join([*corpus.lines(file)[span[0] - 1 : span[1]], ""])
