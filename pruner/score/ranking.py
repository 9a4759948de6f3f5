"""A corpus in order of worth, with or without a task."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pruner.index.corpus import Corpus
from pruner.outline.model import Symbol
from pruner.score import reasons
from pruner.score.focus import focused, pointed_at
from pruner.score.model import Weights, fitted_weights
from pruner.score.needs import needed_signatures
from pruner.score.query import Query
from pruner.score.references import Address, Resolver
from pruner.score.stages import FILES, Stages, run_stages
from pruner.score.task import read_task

_SURE_SITE = 5  # when the edit site is known, what it uses matters more than other guesses


class Ranking(NamedTuple):
    corpus: Corpus
    query: Query | None
    scores: dict[Address, float]  # with a task, the chance that it is the edit site
    needs: dict[Address, float]  # the chance that the edit will use it
    focus: list[Address]
    files: list[int]  # all of them, the best first
    file_scores: list[float]
    explain: Callable[[Address], dict[str, float]]

    def symbol(self, address: Address) -> Symbol:
        return self.corpus.sketch(address[0]).outline.symbols[address[1]]


def rank_corpus(
    corpus: Corpus, text: str, focus: Sequence[str] = (), width: int = FILES, weights: Weights | None = None
) -> Ranking:
    """`width` is how many files have their symbols scored."""
    resolver, weights = Resolver(corpus), weights or fitted_weights()
    chosen = dict.fromkeys(focused(corpus, focus), reasons.FOCUSED)
    if chosen and not text.strip():
        text = " ".join(f"`{resolver.symbol(address).qualified_name}`" for address in list(chosen)[:40])
    query = Query(read_task(text), corpus)
    if not (query.terms or query.frames or query.places or chosen):
        from pruner.score.popularity import rank_by_popularity

        scores, file_scores, explain = rank_by_popularity(corpus, width)
        return Ranking(corpus, None, scores, {}, [], _in_order(corpus, file_scores), file_scores, explain)

    pinned = pointed_at(query) | chosen
    stages = run_stages(query, resolver, weights, max(width, FILES), pinned)
    scores = chances_of(stages)
    if pinned:
        others = 2 * sum(score for address, score in scores.items() if address not in pinned) or 1.0
        scores = {address: score if address in pinned else score / others for address, score in scores.items()}
    for place, address in enumerate(pinned):
        scores[address] = 1 + scores.get(address, 0.0) * (address in chosen) + 1 / (1 + place) / 100
    file_scores = [chance / 10 for chance in stages.files.chances]
    for (file, _), score in scores.items():
        file_scores[file] += score
    needs = needed_signatures(query, resolver, scores, weights["needs"])
    if pinned:
        needs = {address: need * _SURE_SITE for address, need in needs.items()}
    explain = reasons.explainer(stages, weights, pinned)
    return Ranking(corpus, query, scores, needs, list(chosen), _in_order(corpus, file_scores), file_scores, explain)


def chances_of(stages: Stages) -> dict[Address, float]:
    """The shortlist shares out anew what it held; the rest keep their chances."""
    chances = list(stages.symbols.chances)
    held = sum(chances[item] for item in stages.shortlist)
    for item, chance in zip(stages.shortlist, stages.context.chances, strict=True):
        chances[item] = chance * held
    return {address: chance for address, chance in zip(stages.items, chances, strict=True) if chance}


def _in_order(corpus: Corpus, scores: list[float]) -> list[int]:
    return sorted(range(len(corpus.files)), key=lambda file: -scores[file])
