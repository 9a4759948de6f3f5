"""Symbols that lead whatever the model says, because the user pointed at them."""

from collections.abc import Iterable, Iterator, Sequence

from pruner.errors import PrunerError
from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK, rankable
from pruner.outline.lookup import named, split_target
from pruner.score import reasons
from pruner.score.places import Paths, Place
from pruner.score.query import Query
from pruner.score.references import Address
from pruner.score.symbols import symbol_at

_FEW_WORDS = 25  # a task this short is little more than its traceback
_MAX_LINES = 8  # more than this is a pasted log, whose lines are only evidence


def focused(corpus: Corpus, targets: Sequence[str]) -> Iterator[Address]:
    """Each target is a file, a folder, a symbol, `FILE:Symbol` or `FILE:120-180`."""
    for target in targets:
        path, name, span = split_target(target, exists=lambda path: bool(_files_at(corpus, path)))
        files = _files_at(corpus, path)
        if not files:
            files, name = corpus.definers(target.replace("::", ".").rpartition(".")[2]), target
        corpus.load(files)
        found = [(file, number) for file in files for number in _within(corpus, file, name, span)]
        if not found:
            raise PrunerError(
                f"--focus {target}: no such file or symbol among those packed{suggestion(corpus, target)}"
            )
        yield from found


def _files_at(corpus: Corpus, path: str) -> list[int]:
    folder = "" if path == "." else f"{path.rstrip('/')}/"
    inside = [file for file, found in enumerate(corpus.files) if f"{found.label}/".startswith(folder)]
    named = Paths(corpus.by_label).matching(path) if not inside else []
    return inside or [file for file in named if f"/{corpus.files[file].label}".endswith(f"/{path}")]


def _within(corpus: Corpus, file: int, name: str, span: tuple[int, int] | None) -> Iterable[int]:
    record = corpus.record(file)
    symbols = record.outline.symbols
    if span:
        return [n for n in rankable(record) if symbols[n].start <= span[1] and span[0] <= symbols[n].end]
    spans = [(symbols[number].start, symbols[number].end) for number in named(symbols, name)] if name else [(0, 1e9)]
    return [n for n in rankable(record) if any(a <= symbols[n].start and symbols[n].end <= b for a, b in spans)]


def suggestion(corpus: Corpus, target: str) -> str:
    import difflib

    files = [file for file, found in enumerate(corpus.files) if found.role == "source"][:2000]
    symbols = [symbol for file in files for symbol in corpus.sketch(file).outline.symbols if symbol.kind != CHUNK]
    names = {*corpus.by_label, *(symbol.qualified_name if "." in target else symbol.name for symbol in symbols)}
    close = difflib.get_close_matches(target, sorted(names), n=1, cutoff=0.75)
    return f". Did you mean {close[0]}?" if close else ""


def pointed_at(query: Query) -> dict[Address, str]:
    """A diff's changes, a few `path:line` mentions, and the innermost frame of a task that is mainly a traceback."""
    sure = [(files[0], place) for files, place in query.places if len(files) == 1 and place.line]
    places: list[tuple[int, Place, str]] = [(file, p, reasons.CHANGED) for file, p in sure if p.kind == "change"]
    if query.task.prose_words <= _FEW_WORDS:
        frames = [(files[0], place) for files, place in query.frames if len(files) == 1]
        ours = [frame for frame in frames if frame[0] in query.sources] or frames
        places += [(file, place, reasons.INNERMOST_FRAME) for file, place in ours[:1]]
    lines = [(file, place, reasons.LINE_NAMED) for file, place in sure if place.kind == "line"]
    places += lines if len(lines) <= _MAX_LINES and query.task.prose_words <= 4 * _FEW_WORDS else []
    query.corpus.load(file for file, _, _ in places)
    found: dict[Address, str] = {}
    for file, place, reason in places:
        if (number := symbol_at(query.corpus.sketch(file).outline.symbols, place)) is not None:
            found.setdefault((file, number), reason)
    return found
