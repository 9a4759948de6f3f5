"""What a pack shows of each ranked symbol, and which ones it had no room for."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

from msgspec import Struct

from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK, own_spans
from pruner.outline.model import Span
from pruner.packing.api import ranked
from pruner.packing.results import PackedFile, RankedSymbol
from pruner.score.ranking import Ranking
from pruner.score.references import Address

_BEST = 1000  # listed even if the pack has nothing of them
_MISSED = 50
_NEEDED = "a likely edit will need its signature"


class SymbolRow(Struct, frozen=True):
    rank: int
    symbol: RankedSymbol
    detail: str
    missing: int  # the tokens that it lacks, if it just missed the budget


class _Coverage:
    """Which lines of one file the pack has."""

    def __init__(self, corpus: Corpus, file: int, packed: PackedFile | None) -> None:
        self._corpus, self._file, self._outline = corpus, file, corpus.record(file).outline
        self._shown = _numbers([(1, packed.total_lines)]) - _numbers(packed.gaps) if packed else set()

    def detail(self, number: int) -> str:
        symbol = self._outline.symbols[number]
        shown = self._shown.intersection(range(symbol.start, symbol.end + 1))
        if not shown:
            return "omitted"
        if len(shown) > symbol.end - symbol.start:
            return "whole"
        return "parts" if symbol.kind == CHUNK or shown & self._bodies else "signatures"

    def lacking(self, number: int, has_task: bool) -> str:
        """The hidden lines that were wanted: with a task a symbol's own code, and without one the line of its name."""
        symbol, lines = self._outline.symbols[number], self._corpus.lines(self._file)
        wanted = _numbers(self._own[number]) - _numbers(filter(None, [symbol.doc])) if has_task else {symbol.name_line}
        return "".join(f"{lines[at - 1]}\n" for at in sorted(wanted - self._shown) if lines[at - 1].strip())

    @cached_property
    def _bodies(self) -> set[int]:
        return _numbers((fold.start, fold.end) for fold in self._outline.folds if fold.kind == "body")

    @cached_property
    def _own(self) -> list[list[Span]]:
        return own_spans(self._outline.symbols)


def symbol_rows(ranking: Ranking, packed: dict[int, PackedFile], count: Callable[[str], int]) -> list[SymbolRow]:
    ranking = _with_needs(ranking)
    coverage = cache(lambda file: _Coverage(ranking.corpus, file, packed.get(file)))
    rows, missed = [], 0
    for rank, (file, number) in enumerate(sorted(ranking.scores, key=lambda each: -ranking.scores[each]), 1):
        detail = coverage(file).detail(number)
        if detail == "omitted" and rank > _BEST:
            continue
        missing = count(coverage(file).lacking(number, bool(ranking.query))) if missed < _MISSED else 0
        missed += bool(missing)
        rows.append(SymbolRow(rank, ranked(ranking, (file, number)), detail, missing))
    return rows


def _with_needs(ranking: Ranking) -> Ranking:
    """A symbol may be in the pack only because the edit will use it."""

    def explain(address: Address) -> dict[str, float]:
        reasons = ranking.explain(address) if address in ranking.scores else {}
        need = ranking.needs.get(address, 0.0)
        return reasons | ({_NEEDED: 0.0} if need > ranking.scores.get(address, 0.0) else {})

    return ranking._replace(scores=dict.fromkeys(ranking.needs, 0.0) | ranking.scores, explain=explain)


def _numbers(spans: Iterable[Span]) -> set[int]:
    return {number for start, end in spans for number in range(start, end + 1)}
