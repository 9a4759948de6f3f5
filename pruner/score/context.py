"""The third stage: signals for the shortlist, from its text and from how its symbols relate."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pruner.index.record import CALLABLE
from pruner.score.model import Signals
from pruner.score.query import Query
from pruner.score.references import Address, Resolver
from pruner.source.words import find_words

LEADERS = 12
_READ = 100  # symbols whose text is searched for phrases
_READ_LINES = 400

Leaders = Mapping[Address, float]  # the likeliest symbols so far, and their chances


def led_to(resolver: Resolver, leaders: Leaders) -> dict[Address, float]:
    """What the leaders call, override, and are overridden by."""
    found: defaultdict[Address, float] = defaultdict(float)
    for address, chance in leaders.items():
        used = resolver.used_by(address) | dict.fromkeys(resolver.relatives(address), 1.0)
        for target, share in used.items():
            found[target] += chance * share / len(used) ** 0.25
    return found


def context_signals(
    query: Query, resolver: Resolver, shortlist: Sequence[Address], leaders: Leaders, leads: Mapping[Address, float]
) -> Signals:
    return {
        "called_by_likely": {item: math.sqrt(leads[a]) for item, a in enumerate(shortlist) if a in leads},
        "calls_likely": _callers(resolver, shortlist, leaders),
        "imported_by_likely": _imported(resolver, shortlist, leaders),
        "shared_phrases": _phrases(query, resolver, shortlist[:_READ]),
    } | _standing(shortlist)


def _callers(resolver: Resolver, shortlist: Sequence[Address], leaders: Leaders) -> dict[int, float]:
    names = tuple(resolver.symbol(address).name for address in leaders)
    sums: defaultdict[int, float] = defaultdict(float)
    for item, address in enumerate(shortlist):
        for reference in resolver.symbol(address).references:
            if reference.endswith(names):
                for target in (targets := resolver.resolve(address, reference)):
                    sums[item] += leaders.get(target, 0.0) / len(targets) * (target != address)
    return {item: math.sqrt(value) for item, value in sums.items()}


def _imported(resolver: Resolver, shortlist: Sequence[Address], leaders: Leaders) -> dict[int, float]:
    importers: defaultdict[int, float] = defaultdict(float)
    for (file, _), chance in leaders.items():
        importers[file] += chance
    imported = {
        home: sum(chance for file, chance in importers.items() if file != home and resolver.imports(file, home))
        for home in {file for file, _ in shortlist}
    }
    return {item: math.sqrt(imported[file]) for item, (file, _) in enumerate(shortlist)}


def _standing(shortlist: Sequence[Address]) -> Signals:
    """A symbol's place within its file, and its file's place: ranks hold up better than scores across repositories."""
    seen: Counter[int] = Counter()
    places: dict[int, int] = {}
    signals: Signals = {"place_in_file": {}, "file_place": {}}
    for item, (file, _) in enumerate(shortlist):
        seen[file] += 1
        signals["place_in_file"][item] = math.log(seen[file]) / 2
        signals["file_place"][item] = math.log(places.setdefault(file, len(places) + 1)) / 2
    return signals


def _phrases(query: Query, resolver: Resolver, shortlist: Sequence[Address]) -> dict[int, float]:
    """Pairs of words that the task and the symbol share, as an error message or a quoted line gives."""
    pairs, shared = set(pairwise(query.task.words)), []
    for address in shortlist:
        symbol = resolver.symbol(address)
        lines = query.corpus.lines(address[0])[symbol.start - 1 : symbol.end] if symbol.kind in CALLABLE else []
        shared.append(pairs.intersection(pairwise(find_words("\n".join(lines[:_READ_LINES]).lower()))))
    holders = Counter(pair for found in shared for pair in found)
    return {item: math.log(1 + math.fsum(1 / holders[pair] for pair in found)) / 2 for item, found in enumerate(shared)}
