"""The second stage: signals for each symbol of the likeliest files, from their records."""

import math
from collections import defaultdict
from collections.abc import Sequence

from pruner.index.record import CALLABLE, CHUNK, Record, is_set_in_body
from pruner.outline.model import Symbol
from pruner.score.model import Signals
from pruner.score.places import Place
from pruner.score.query import Query

_TYPICAL_LENGTH = 60
_SCALED_TO_BEST = ("words", "name_words")


def symbol_signals(query: Query, files: Sequence[int]) -> tuple[list[tuple[int, int]], Signals]:
    """Every (file, symbol) of the files, and their signals by place in that list."""
    items: list[tuple[int, int]] = []
    signals: Signals = defaultdict(dict)
    callables: list[int] = []
    for file in files:
        record, first = query.corpus.record(file), len(items)
        symbols = record.outline.symbols
        items += [(file, number) for number in range(len(symbols))]
        callables += [item for item, symbol in enumerate(symbols, first) if symbol.kind in CALLABLE]
        for name, column in (_word_signals(query, record) | _shape(record)).items():
            signals[name].update(enumerate(column, first))
        for name, values in (_name_signals(query, record) | _pointers(query, file, symbols)).items():
            signals[name].update({first + number: value for number, value in values.items()})
    for name in _SCALED_TO_BEST:
        values = signals[name]
        best = max([values.get(item, 0.0) for item in callables], default=0) or max(values.values(), default=0) or 1
        signals[name] = {item: value / best if value < best else 1.0 for item, value in values.items() if value}
    return items, dict(signals)


def _shape(record: Record) -> dict[str, list[float]]:
    """Fixes fall where there are many short lines of code and many calls, and seldom in docs or tables."""
    symbols, log = record.outline.symbols, math.log
    return {
        "characters": [log(20 + chars) / 3 for chars in record.chars],
        "code_lines": [log(1 + max(0, s.end - s.start - (s.doc[1] - s.doc[0] if s.doc else 0))) / 2 for s in symbols],
        "calls": [log(1 + len(symbol.references)) / 2 for symbol in symbols],
    }


def _word_signals(query: Query, record: Record) -> dict[str, list[float]]:
    """BM25 in which a word also counts for more when few of the file's symbols have it."""
    count = len(record.lengths)
    damping = [1.2 * (0.4 + 0.6 * length / _TYPICAL_LENGTH) for length in record.lengths]
    classes = [n if symbol.parent < 0 else symbol.parent for n, symbol in enumerate(record.outline.symbols)]
    class_lengths = [0] * count
    for group, length in zip(classes, record.lengths, strict=True):
        class_lengths[group] += length
    words, covered, class_title = ([0.0] * count for _ in range(3))
    for term, rarity, weight, in_title in query.terms:
        if not (holders := record.words.holders(term)):
            continue
        worth = rarity * weight * math.log(1 + count / len(holders))
        for number, times in holders.items():
            words[number] += worth * times / (times + damping[number])
        if in_title:
            share, members = rarity / query.title_mass, defaultdict[int, int](int)
            for number in holders:
                covered[number] += share
                members[classes[number]] += 1
            for group, times in members.items():
                class_title[group] += share * times / (times + 0.5 + class_lengths[group] / 1000)
    return {"words": words, "covers_title": covered, "class_title": [class_title[group] for group in classes]}


def _name_signals(query: Query, record: Record) -> Signals:
    signals: dict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for term, rarity, weight, in_title in query.terms:
        for number in (holders := record.names.holders(term)):
            signals["name_words"][number] += rarity * weight
            if in_title:
                signals["name_title"][number] += 1 / math.sqrt(len(holders))
    for number, symbol in enumerate(record.outline.symbols):
        if symbol.name in query.definers and symbol.kind != CHUNK:
            signals["named"][number] = 1.0
            if symbol.owner and symbol.qualified_name in query.definers:
                signals["named_with_owner"][number] = 1.0
        if symbol.owner in query.task.title_names and symbol.owner in query.definers:
            signals["owner_in_title"][number] = 1 / math.sqrt(len(query.definers[symbol.owner]))
    return dict(signals)


def _pointers(query: Query, file: int, symbols: Sequence[Symbol]) -> Signals:
    signals: Signals = defaultdict(dict)
    ours = (frame for frame in query.frames if frame[0][0] in query.sources or file not in query.sources)
    for depth, (files, place) in enumerate(ours):
        if file in files and (number := symbol_at(symbols, place)) is not None:
            signals["in_trace"].setdefault(number, 1 / len(files) / (1 + depth))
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
