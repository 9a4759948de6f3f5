"""The third stage: signals for the shortlist, from its text and from how its symbols relate."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pruner.index.record import CALLABLE
from pruner.score.model import Signals
from pruner.score.query import Query
from pruner.score.references import Address, Resolver
from pruner.source.words import find_words

_LEADERS = 12
_READ = 120  # symbols whose text is searched for phrases


def leads(query: Query, resolver: Resolver, shortlist: Sequence[Address], chances: Sequence[float]) -> "Leads":
    """What the likeliest symbols, and those that the task names, lead to."""
    found: Leads = defaultdict(lambda: defaultdict(float))
    for address, chance in zip(shortlist[:_LEADERS], chances, strict=False):
        symbol, used = resolver.symbol(address), resolver.used_by(address)
        for target, share in used.items():
            found["called_by_likely"][target] += chance * share / len(used) ** 0.25
        relatives = resolver.overridden(address)
        if symbol.owner:
            relatives = relatives + resolver.overrides(address[0], symbol.owner, symbol.name)
        for target in relatives:
            found["override_of_likely"][target] += chance / len(relatives) ** 0.5

    task = query.task
    names = [name for name in task.title_names + task.prose_names + task.code_names if name in query.definers]
    for name in sorted(names, key=lambda name: len(query.definers[name]))[:25]:
        files = query.definers[name]
        weight = (1.0 if name in task.title_names else 0.5 if name in task.prose_names else 0.3) / len(files)
        for address in resolver.definitions(files, name)[:4] if len(files) <= 3 else ():
            if resolver.symbol(address).kind in CALLABLE:
                for target, share in (used := resolver.used_by(address)).items():
                    found["called_by_named"][target] += weight * share / len(used) ** 0.25
            else:
                for ancestor in resolver.lineage(address[0], name)[1:]:
                    for target in resolver.members(*ancestor):
                        found["inherited_by_named"][target] = max(found["inherited_by_named"][target], weight)
    return found


Leads = dict[str, defaultdict[Address, float]]


def context_signals(
    query: Query, resolver: Resolver, shortlist: Sequence[Address], chances: Sequence[float], found: Leads
) -> Signals:
    signals = {
        name: {item: math.sqrt(min(1.0, values[a])) for item, a in enumerate(shortlist) if a in values}
        for name, values in found.items()
    }
    signals["calls_likely"] = _callers(resolver, shortlist, chances)
    return signals | _company(resolver, shortlist, chances) | _quotations(query, resolver, shortlist[:_READ])


def _callers(resolver: Resolver, shortlist: Sequence[Address], chances: Sequence[float]) -> dict[int, float]:
    leaders = dict(zip(shortlist[:_LEADERS], chances, strict=False))
    names = {resolver.symbol(address).name for address in leaders}
    sums: defaultdict[int, float] = defaultdict(float)
    for item, address in enumerate(shortlist):
        for reference in resolver.symbol(address).references:
            if reference.rpartition(".")[2] in names:
                for target in (targets := resolver.resolve(address, reference)):
                    sums[item] += leaders.get(target, 0.0) / len(targets) * (target != address)
    return {item: math.sqrt(value) for item, value in sums.items()}


def _company(resolver: Resolver, shortlist: Sequence[Address], chances: Sequence[float]) -> Signals:
    """Fixes cluster: in one file, in one class, in neighbouring functions and in functions of one name."""
    symbols = [resolver.symbol(address) for address in shortlist]
    groupings: dict[str, list[object]] = {
        "likely_file": [file for file, _ in shortlist],
        "likely_class": [(file, s.owner or s.parent) for (file, _), s in zip(shortlist, symbols, strict=True)],
        "likely_namesake": [symbol.name for symbol in symbols],
    }
    signals = {}
    for name, groups in groupings.items():
        sums: defaultdict[object, float] = defaultdict(float)
        for group, chance in zip(groups, chances, strict=True):
            sums[group] += chance
        signals[name] = {item: math.sqrt(max(0.0, sums[group] - chances[item])) for item, group in enumerate(groups)}
    chance_of = dict(zip(shortlist, chances, strict=True))
    signals["likely_neighbour"] = {
        item: math.sqrt(sum(chance_of.get((file, number + step), 0.0) / abs(step) for step in (-2, -1, 1, 2)))
        for item, (file, number) in enumerate(shortlist)
    }
    leaders = Counter[int]()
    for (file, _), chance in zip(shortlist[:_LEADERS], chances, strict=False):
        leaders[file] += chance  # type: ignore[assignment]
    imported = {
        home: sum(chance for file, chance in leaders.items() if file != home and resolver.imports(file, home))
        for home in {file for file, _ in shortlist}
    }
    signals["imported_by_likely"] = {item: math.sqrt(imported[file]) for item, (file, _) in enumerate(shortlist)}
    return signals


def _quotations(query: Query, resolver: Resolver, shortlist: Sequence[Address]) -> Signals:
    """Phrases, error messages and lines of code that the task and the symbol share."""
    task = query.task
    pairs, triples = set(_runs(task.words, 2)), set(_runs(task.words, 3))
    shared: dict[str, list[set[object]]] = {"shared_pairs": [], "shared_phrases": [], "quoted_lines": []}
    for address in shortlist:
        symbol = resolver.symbol(address)
        lines = query.corpus.lines(address[0])[symbol.start - 1 : symbol.end] if symbol.kind in CALLABLE else []
        words = find_words("\n".join(lines[:400]).lower())
        shared["shared_pairs"].append({*pairs.intersection(_runs(words, 2))})
        shared["shared_phrases"].append({*triples.intersection(_runs(words, 3))})
        shared["quoted_lines"].append({*set(map(str.strip, lines)).intersection(task.code_lines)})
    signals = {}
    for name, matches in shared.items():
        holders = Counter(match for found in matches for match in found)
        rare = {item: math.fsum(1 / holders[match] for match in found) for item, found in enumerate(matches) if found}
        signals[name] = {item: math.log(1 + value) / 2 for item, value in rare.items()}
    return signals


def _runs(words: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(length)), strict=False)
