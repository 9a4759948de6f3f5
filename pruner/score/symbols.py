"""The second stage: signals for each symbol of the likeliest files, from their records."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pruner.index.record import CALLABLE, CHUNK, Record, is_set_in_body
from pruner.outline.model import Symbol
from pruner.score.model import Signals
from pruner.score.places import Place
from pruner.score.query import Query
from pruner.source.words import name_terms

_TYPICAL_LENGTH = 60
_CONSTRUCTORS = frozenset(("__init__", "__new__", "constructor", "initialize", "new", "init", "__construct"))
_SCALED_TO_BEST = ("words", "title", "words_rare_in_file", "name_words", "compound_words")


def symbol_signals(query: Query, files: Sequence[int]) -> tuple[list[tuple[int, int]], Signals]:
    """Every (file, symbol) of the files, and their signals by place in that list."""
    items: list[tuple[int, int]] = []
    signals: Signals = defaultdict(dict)
    for file in files:
        record, first = query.corpus.record(file), len(items)
        items += [(file, number) for number in range(len(record.chars))]
        for name, values in _signals_in(query, file, record):
            signals[name].update({first + number: value for number, value in values.items()})
    records = {file: query.corpus.record(file).outline.symbols for file in files}
    callables = {item for item, (file, number) in enumerate(items) if records[file][number].kind in CALLABLE}
    for name in _SCALED_TO_BEST:
        values = signals[name]
        best = max([value for item, value in values.items() if item in callables] or values.values(), default=0) or 1
        signals[name] = {item: min(1.2, value / best) for item, value in values.items()}
    return items, dict(signals)


def _signals_in(query: Query, file: int, record: Record) -> Iterator[tuple[str, dict[int, float]]]:
    yield from _word_signals(query, record).items()
    yield from _name_signals(query, record).items()
    yield from _pointers(query, file, record.outline.symbols).items()
    symbols = record.outline.symbols
    functions = math.log(1 + sum(symbol.kind in CALLABLE for symbol in symbols)) / 3
    yield "functions_in_file", dict.fromkeys(range(len(symbols)), functions)
    yield "size", {number: math.log(20 + chars) / 3 for number, chars in enumerate(record.chars)}
    yield "branches", {number: math.log(1 + count) / 2 for number, count in enumerate(record.branches) if count}


def _word_signals(query: Query, record: Record) -> Signals:
    count = len(record.lengths)
    damping = [1.2 * (0.4 + 0.6 * length / _TYPICAL_LENGTH) for length in record.lengths]
    words, title, local, local_title, covered, compound = ([0.0] * count for _ in range(6))
    for term, rarity, weight, in_title in query.terms:
        if not (places := record.postings.get(term)):
            continue
        worth, rarity_here = rarity * weight, math.log(1 + 2 * count / len(places))
        worth_here, is_compound = worth * rarity_here, "_" in term
        for number, times in zip(places[::2], places[1::2], strict=True):
            saturation = times / (times + damping[number])
            words[number] += worth * saturation
            local[number] += worth_here * saturation
            if is_compound:
                compound[number] += worth * saturation
            if in_title:
                title[number] += rarity * saturation
                local_title[number] += rarity * rarity_here * saturation
                covered[number] += rarity / query.title_mass
    best, best_title = max(local, default=0) or 1, max(local_title, default=0) or 1
    columns = {
        "words": words,
        "title": title,
        "words_rare_in_file": local,
        "compound_words": compound,
        "covers_title": covered,
        "best_in_file": [value / best for value in local],
        "title_best_in_file": [value / best_title for value in local_title],
    }
    return {name: {number: v for number, v in enumerate(column) if v} for name, column in columns.items()}


def _name_signals(query: Query, record: Record) -> Signals:
    task, symbols = query.task, record.outline.symbols
    signals: dict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    matched: Counter[int] = Counter()
    for term, rarity, weight, in_title in query.terms:
        for number in (holders := record.name_postings.get(term, [])):
            signals["name_words"][number] += rarity * weight
            matched[number] += 1
            if in_title:
                signals["name_title"][number] += rarity / query.title_mass
                signals["name_title_rare_in_file"][number] += 1 / len(holders) ** 0.5
    for number, count in matched.items():
        signals["name_covered"][number] = count / len(set(name_terms(symbols[number].name)))

    mentions = (("title", task.title_names), ("prose", task.prose_names), ("code", task.code_names))
    owners: dict[str, dict[str, float]] = {}
    for number, symbol in enumerate(symbols):
        if symbol.name in query.definers and symbol.kind != CHUNK:
            for where, names in mentions:
                signals[f"named_in_{where}"][number] = _mentioned(query, names, symbol.name)
            signals["named"][number] = float(symbol.name in task.prose_names or symbol.name in task.title_names)
            if symbol.owner and symbol.qualified_name in query.definers:
                signals["named_with_owner"][number] = 1.0
        if owner := symbol.owner or (symbols[symbol.parent].name if symbol.parent >= 0 else ""):
            if owner not in owners:
                owners[owner] = _owner_signals(query, owner)
            for name, value in owners[owner].items():
                signals[name][number] = value
            if symbol.name in _CONSTRUCTORS or symbol.name == owner:
                signals["constructor"][number] = 1.0
                signals["constructor_of_named"][number] = min(1.0, owners[owner].get("owner_in_prose", 0.0))
        if symbol.private:
            signals["private"][number] = 1.0
    return dict(signals)


def _mentioned(query: Query, names: Counter[str], name: str) -> float:
    return math.pow(math.log2(1 + names[name]), 0.7) * query.distinctness(name)


def _owner_signals(query: Query, owner: str) -> dict[str, float]:
    task, parts = query.task, [term for term in name_terms(owner) if "_" not in term]
    signals = {
        "owner_title_words": sum(part in task.title for part in parts) / max(1, len(parts)),
        "owner_words": sum(part in task.weights for part in parts) / max(1, len(parts)),
    }
    if owner in query.definers:
        signals["owner_in_title"] = _mentioned(query, task.title_names, owner)
        signals["owner_in_prose"] = _mentioned(query, task.prose_names, owner)
        signals["owner_in_code"] = _mentioned(query, task.code_names, owner)
    return {name: value for name, value in signals.items() if value}


def _pointers(query: Query, file: int, symbols: Sequence[Symbol]) -> Signals:
    signals: Signals = defaultdict(dict)
    ours = (frame for frame in query.frames if frame[0][0] in query.sources or file not in query.sources)
    for depth, (files, place) in enumerate(ours):
        if file in files and (number := symbol_at(symbols, place)) is not None:
            signals["in_trace"].setdefault(number, 1 / len(files))
            signals["deep_in_trace"].setdefault(number, 1 / len(files) / (1 + depth))
    for files, place in query.places:
        if file in files and place.line and (number := symbol_at(symbols, place)) is not None:
            signals["line_named"][number] = 1 / len(files)
    return signals


def symbol_at(symbols: Sequence[Symbol], place: Place) -> int | None:
    """The place's function by name if it has one, since its line may be from another version; else by line."""
    namesakes = [number for number, symbol in enumerate(symbols) if symbol.name == place.function]
    if namesakes:
        return min(namesakes, key=lambda n: max(symbols[n].start - place.line, place.line - symbols[n].end, 0))
    around = (n for n, s in enumerate(symbols) if s.start <= place.line <= s.end and not is_set_in_body(s, symbols))
    return max(around, default=None)
