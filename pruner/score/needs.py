"""The signatures that an edit will need: what the likely sites use, import and sit beside."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from pruner.index.record import CHUNK
from pruner.score.model import Signals, softmax, weigh
from pruner.score.query import Query
from pruner.score.references import Address, Resolver
from pruner.source.words import name_terms

_SITES = 10
_FILES = 3


def needed_signatures(
    query: Query, resolver: Resolver, scores: Mapping[Address, float], weights: Mapping[str, float]
) -> dict[Address, float]:
    candidates, signals = need_signals(query, resolver, scores)
    return dict(zip(candidates, softmax(weigh(signals, weights, [0.0] * len(candidates))), strict=True))


def need_signals(query: Query, resolver: Resolver, scores: Mapping[Address, float]) -> tuple[list[Address], Signals]:
    links = _links(query, resolver, scores)
    best = heapq.nlargest(60, scores, key=scores.__getitem__)
    candidates = list(dict.fromkeys([*best, *(address for values in links.values() for address in values)]))
    candidates = [address for address in candidates if resolver.symbol(address).kind != CHUNK]
    signals: Signals = defaultdict(dict)
    rarity = {term.text: term.rarity * term.weight for term in query.terms}
    for item, address in enumerate(candidates):
        symbol = resolver.symbol(address)
        for name, values in links.items():
            if value := values.get(address):
                signals[name][item] = math.sqrt(min(1.0, value))
        parts = name_terms(symbol.name)
        match = sum(rarity.get(part, 0.0) for part in parts) / max(1, len(parts))
        signals["name_words"][item] = math.log(1 + match) / 2
        signals["own_chance"][item] = math.log(min(1.0, scores.get(address, 0.0)) + 1e-4) / 5
        signals["value"][item] = float(symbol.kind in ("field", "variable", "constant"))
    return candidates, dict(signals)


def _links(query: Query, resolver: Resolver, scores: Mapping[Address, float]) -> dict[str, dict[Address, float]]:
    corpus = query.corpus
    links: dict[str, defaultdict[Address, float]] = defaultdict(lambda: defaultdict(float))
    files: defaultdict[int, float] = defaultdict(float)
    whole = sum(scores.values())
    for (file, _), score in scores.items():
        files[file] += score / whole
    for site in heapq.nlargest(_SITES, scores, key=scores.__getitem__):
        chance, symbol = scores[site] / whole, resolver.symbol(site)
        for target, share in resolver.used_by(site).items():
            links["used_by_site"][target] += chance * share
        siblings = [n for n, other in enumerate(corpus.sketch(site[0]).outline.symbols) if other.owner == symbol.owner]
        for number in siblings:
            links["beside_site"][site[0], number] += chance * min(1, 15 / len(siblings)) ** 0.5
    for file in heapq.nlargest(_FILES, files, key=files.__getitem__):
        symbols = corpus.sketch(file).outline.symbols
        uses = Counter((s.owner if r.startswith(("self.", "super.")) else "", r) for s in symbols for r in s.references)
        homes = {symbol.owner: number for number, symbol in enumerate(symbols)}
        for (owner, reference), times in uses.most_common(80):
            for target in (targets := resolver.resolve((file, homes.get(owner, 0)), reference)):
                links["used_in_file"][target] += files[file] * math.log2(1 + times) / 2 / len(targets)
        for word in sorted(resolver.imported_words(file))[:150]:
            for target in (targets := resolver.resolve((file, len(symbols) - 1), word)):
                links["imported"][target] += files[file] / len(targets)
    return dict(links)
