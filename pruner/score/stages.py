"""From files to symbols to a shortlist: each stage looks harder at fewer things."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pruner.index.record import CALLABLE, is_set_in_body
from pruner.score.context import LEADERS, context_signals, led_to
from pruner.score.files import file_signals
from pruner.score.model import Signals, Weights, best_first, softmax, weigh
from pruner.score.query import Query
from pruner.score.references import Address, Resolver
from pruner.score.symbols import symbol_signals

FILES = 30
SHORTLIST = 200
HANDED_DOWN = ("file_words", "path_title", "file_name_in_task", "file_named", "matching_tests")
_OTHER_FILES = 8

# The fitted tasks all edit functions in source files, so the log-odds of anything else are set by hand.
_ROLE_ODDS = {"source": 0.0, "data": -2.0, "example": -3.5, "doc": -4.0, "test": -5.0}
_ASKED_ROLE_ODDS = -0.5
_NOT_A_FUNCTION_ODDS = -2.5
_PINNED_ODDS = 2.0  # so that its callers and callees rise with it
_NEVER = -1e9


class Stage(NamedTuple):
    signals: Signals
    chances: list[float]


class Stages(NamedTuple):
    files: Stage
    items: list[Address]
    symbols: Stage
    shortlist: list[int]  # places in `items`
    context: Stage


def run_stages(query: Query, resolver: Resolver, weights: Weights, width: int, pinned: Collection[Address]) -> Stages:
    corpus = query.corpus
    role_odds = _role_odds(query)
    by_file = file_signals(query)
    files = Stage(by_file, softmax(weigh(by_file, weights["files"], role_odds)))
    chosen = _choose_files(query, files.chances, width, (file for file, _ in pinned))
    corpus.load(chosen)

    items, by_symbol = symbol_signals(query, chosen)
    odds = [role_odds[file] + kind for file in chosen for kind in _kind_odds(query, file)]
    if pinned:
        odds = [_PINNED_ODDS if address in pinned else each for address, each in zip(items, odds, strict=True)]
    of_file = {
        file: sum(weights["symbols"].get(name, 0.0) * by_file[name].get(file, 0.0) for name in HANDED_DOWN)
        for file in chosen
    }
    totals = weigh(by_symbol, weights["symbols"], [each + of_file[a[0]] for a, each in zip(items, odds, strict=True)])
    symbols = Stage(by_symbol, softmax(totals))

    order = [item for item in best_first(totals) if totals[item] > _NEVER / 2]
    leaders = {items[item]: symbols.chances[item] for item in order[:LEADERS]}
    leads = led_to(resolver, leaders)
    shortlist = order[:SHORTLIST] + [item for item in order[SHORTLIST:] if items[item] in leads]
    addresses = [items[item] for item in shortlist]
    by_context = context_signals(query, resolver, addresses, leaders, leads) | handed_down(files, addresses)
    for name, values in by_symbol.items():
        by_context[name] = {place: values[item] for place, item in enumerate(shortlist) if item in values}
    final = softmax(weigh(by_context, weights["context"], [odds[item] for item in shortlist]))
    return Stages(files, items, symbols, shortlist, Stage(by_context, final))


def handed_down(files: Stage, addresses: Sequence[Address]) -> Signals:
    """The signals that symbols take from their files."""
    columns = ((name, files.signals[name]) for name in HANDED_DOWN)
    return {name: {item: of[file] for item, (file, _) in enumerate(addresses) if file in of} for name, of in columns}


def _role_odds(query: Query) -> list[float]:
    about = query.task.about
    by_role = {role: odds + about.get(role, 0.0) * (_ASKED_ROLE_ODDS - odds) for role, odds in _ROLE_ODDS.items()}
    odds = [by_role[found.role] for found in query.corpus.files]
    for files, _ in query.places:
        if len(files) == 1:
            odds[files[0]] = max(odds[files[0]], 2 * _ASKED_ROLE_ODDS)
    return odds


def _kind_odds(query: Query, file: int) -> list[float]:
    symbols = query.corpus.record(file).outline.symbols
    has_functions = any(symbol.kind in CALLABLE for symbol in symbols)
    other = _NOT_A_FUNCTION_ODDS if has_functions else _NOT_A_FUNCTION_ODDS / 2
    return [0.0 if s.kind in CALLABLE else _NEVER if is_set_in_body(s, symbols) else other for s in symbols]


def _choose_files(query: Query, chances: Sequence[float], width: int, pinned: Iterable[int]) -> list[int]:
    """Other files than source are parsed only when they have a real chance."""
    order = best_first(chances)
    sources = [file for file in order if file in query.sources][:width]
    others = [file for file in order[:width] if file not in query.sources and chances[file] > 0.02]
    return list(dict.fromkeys([*sources, *others[:_OTHER_FILES], *pinned]))
