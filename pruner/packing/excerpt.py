"""A skeleton that answers to a task or a budget."""

from pruner import tokens
from pruner.errors import PrunerError
from pruner.index.record import CHUNK, index_outline
from pruner.index.single import SingleFile
from pruner.outline.model import Outline
from pruner.packing.cutting import Cut, plain_cut
from pruner.packing.fit import Fitter
from pruner.packing.offers import Canvas, body_offers, piece_offers, symbol_offers
from pruner.packing.view import View, without
from pruner.score.ranking import Ranking, rank_corpus
from pruner.score.references import Address

_LIKELY = 0.02  # the chance, within the file, at which a body is kept
_MOST_KEPT = 0.15  # of the file's text, beyond the best body


def excerpt(
    path: str,
    lines: list[str],
    found: Outline,
    task: str,
    budget: int | str | None,
    tokenizer: str | tokens.Tokenizer | None,
) -> Cut:
    ranking = rank_corpus(SingleFile(path.replace("\\", "/"), lines, index_outline(lines, found)), task)
    relevant = _relevant(ranking)
    kept = [(ranking.symbol(address).start, ranking.symbol(address).end) for address in relevant]
    folds = tuple(f for f in found.folds if not any(start <= f.start and f.end <= end for start, end in kept))
    full = plain_cut(lines, found._replace(folds=folds))
    if budget is None:
        return full
    limit, counter = tokens.parse_budget(budget), tokens.resolve(tokenizer)
    if counter.count(full.text) <= limit:
        return full

    view = View(lines, ranking.corpus.record(0).outline, tokens.estimator(counter))
    canvas = Canvas(lambda _: view)
    undo = view.show(without([(1, len(lines))], ((fold.start, fold.end) for fold in found.folds)))
    if counter.count(view.text()) > limit * (0.6 if relevant else 1):
        undo()
    fitter = Fitter(limit, lambda: counter.count(view.text()))
    if not view.is_empty:
        fitter.offer(offer for a in relevant for offer in body_offers(canvas, ranking, a, ranking.scores[a]))
    else:
        fitter.offer(symbol_offers(canvas, ranking, ranking.scores.items()))
        if view.is_empty:
            fitter.offer(piece_offers(canvas, [0]))
    if fitter.tokens > limit:
        raise PrunerError(f"a budget of {limit} tokens is too small to hold anything")
    return Cut(view.text(), tuple(view.gaps()), len(lines), found.language)


def _relevant(ranking: Ranking) -> list[Address]:
    """Within one file something is always likeliest, so a body also needs some of the task's rarer words."""
    if not ranking.query:
        return []
    record, task = ranking.corpus.record(0), ranking.query.task
    telling: dict[int, int] = {}
    for term in ranking.query.terms:
        holders = record.words.holders(term.text)
        for number in holders if len(holders) <= max(3, len(record.chars) // 5) else ():
            telling[number] = telling.get(number, 0) + 1
    room, chosen = _MOST_KEPT * sum(record.chars), list[Address]()
    parents = {symbol.parent for symbol in record.outline.symbols if symbol.kind in ("method", "function")}
    for address in sorted(ranking.scores, key=ranking.scores.__getitem__, reverse=True):
        symbol, score = ranking.symbol(address), ranking.scores[address]
        is_container = address[1] in parents and symbol.kind not in ("method", "function")
        named = symbol.name in task.prose_names and len(record.names.holders(symbol.name)) <= 3
        if (
            symbol.kind != CHUNK
            and not is_container
            and (score > 1 or named or (score >= _LIKELY and address[1] in telling))
        ):
            size = sum(map(len, ranking.corpus.lines(0)[symbol.start - 1 : symbol.end]))
            if size <= room or not chosen:
                chosen.append(address)
                room -= size
    return chosen
