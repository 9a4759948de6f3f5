"""What a pack shows of each ranked symbol, and which ones it had no room for."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from pruner.index.record import CHUNK, own_spans
from pruner.outline.model import Span
from pruner.packing.api import ranked
from pruner.packing.results import PackedFile, RankedSymbol
from pruner.packing.view import without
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


def symbol_rows(ranking: Ranking, packed: dict[int, PackedFile], count: Callable[[str], int]) -> list[SymbolRow]:
    ranking = _with_needs(ranking)
    rows, missed = [], 0
    for rank, address in enumerate(sorted(ranking.scores, key=lambda each: -ranking.scores[each]), 1):
        symbol = ranking.symbol(address)
        gaps = packed[address[0]].gaps if address[0] in packed else ((symbol.start, symbol.end),)
        detail = _detail(ranking, address, without([(symbol.start, symbol.end)], gaps))
        if detail == "omitted" and rank > _BEST:
            continue
        missing = 0
        if missed < _MISSED and detail != "whole":
            missing = count("".join(_lacking(ranking, address, gaps)))
            missed += bool(missing)
        rows.append(SymbolRow(rank, ranked(ranking, address), detail, missing))
    return rows


def _with_needs(ranking: Ranking) -> Ranking:
    """A symbol may be in the pack only because the edit will use it."""

    def explain(address: Address) -> dict[str, float]:
        reasons = ranking.explain(address) if address in ranking.scores else {}
        need = ranking.needs.get(address, 0.0)
        return reasons | ({_NEEDED: 0.0} if need > ranking.scores.get(address, 0.0) else {})

    return ranking._replace(scores=dict.fromkeys(ranking.needs, 0.0) | ranking.scores, explain=explain)


def _detail(ranking: Ranking, address: Address, shown: list[Span]) -> str:
    symbol = ranking.symbol(address)
    if not shown:
        return "omitted"
    if shown == [(symbol.start, symbol.end)]:
        return "whole"
    bodies = [(fold.start, fold.end) for fold in ranking.corpus.record(address[0]).outline.folds if fold.kind == "body"]
    return "parts" if symbol.kind == CHUNK or without(shown, bodies) != shown else "signatures"


def _lacking(ranking: Ranking, address: Address, gaps: tuple[Span, ...]) -> Iterator[str]:
    """The hidden lines that the pack wanted: with a task a symbol's own code, and without one its first line."""
    (file, number), symbol = address, ranking.symbol(address)
    wanted = [(symbol.name_line, symbol.name_line)]
    if ranking.query:
        own = own_spans(ranking.corpus.record(file).outline.symbols)[number]
        wanted = without(own, [symbol.doc] if symbol.doc else [])
    for start, end in without(wanted, without(wanted, gaps)):
        yield from (f"{line}\n" for line in ranking.corpus.lines(file)[start - 1 : end] if line.strip())
