"""With no task: the public API that the rest of the tree, its tests and its docs use most."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable

from pruner.index.corpus import Corpus
from pruner.index.record import CALLABLE, CHUNK, rankable
from pruner.outline.model import Symbol
from pruner.score.references import Address
from pruner.source.words import find_words, name_terms

_MAX_FILES = 2500
_FRONT_DOOR = re.compile(r"(?:^|/)(?:__init__\.py|index\.\w+|lib\.rs|mod\.rs|api\.\w+)$")
_INTERNAL = re.compile(r"(?:^|/)(?:_(?!_init__)|\.|internal/|details?/|impl/|scripts?/|tools/|\w+-private/)")
_ROLE_WORTH = {"source": 1.0, "doc": 0.1, "example": 0.05, "data": 0.02, "test": 0.001}
_VALUES = ("field", "variable", "constant", "macro")


def rank_by_popularity(
    corpus: Corpus, width: int
) -> tuple[dict[Address, float], list[float], Callable[[Address], dict[str, float]]]:
    sources = [file for file, found in enumerate(corpus.files) if found.role == "source"]
    files = sorted(sources or range(len(corpus.files)), key=lambda file: corpus.files[file].label.count("/"))
    files = files[: max(_MAX_FILES, width)]
    corpus.load(files)
    usage = _Usage(corpus, files)
    scores: dict[Address, float] = {}
    for file in files:
        symbols = corpus.record(file).outline.symbols
        for number in rankable(corpus.record(file)):
            scores[file, number] = math.prod(usage.factors(file, symbols, number).values())
    best = heapq.nlargest(max(3000, 60 * width), scores, key=scores.__getitem__)
    outside = {address: usage.outside(address) for address in best}
    scores = _spread(corpus, {address: scores[address] * outside[address] for address in best})

    file_scores = [1e-9 * _ROLE_WORTH[found.role] / (1 + found.label.count("/")) ** 2 for found in corpus.files]
    for (file, _), score in scores.items():
        file_scores[file] += score

    def explain(address: Address) -> dict[str, float]:
        factors = usage.factors(address[0], corpus.record(address[0]).outline.symbols, address[1])
        factors["tests, examples or docs mention it"] = outside[address]
        ordered = sorted(factors.items(), key=lambda pair: -pair[1])
        return {reason: round(math.log(factor), 2) for reason, factor in ordered if factor != 1}

    return scores, file_scores, explain


class _Usage:
    """Counts files, not mentions. A name that several symbols have is shared among them."""

    def __init__(self, corpus: Corpus, files: list[int]) -> None:
        self._corpus = corpus
        self._users: Counter[str] = Counter()
        self._definitions: Counter[str] = Counter()
        self._reexported: dict[str, int] = {}
        self._outsiders = frozenset(file for file, found in enumerate(corpus.files) if found.role != "source")
        for file in files:
            outline, label = corpus.record(file).outline, corpus.files[file].label
            imported = {word for each in outline.imports for word in find_words(each.text)}
            used = {
                r.rpartition(".")[2] for s in outline.symbols for r in (*s.references, *s.bases) if r[:5] != "self."
            }
            self._users.update(used | imported)
            self._definitions.update({symbol.qualified_name: symbol.name for symbol in outline.symbols}.values())
            if _FRONT_DOOR.search(label):
                for word in imported:
                    self._reexported.setdefault(word, label.count("/"))

    def factors(self, file: int, symbols: tuple[Symbol, ...], number: int) -> dict[str, float]:
        symbol, label = symbols[number], self._corpus.files[file].label
        if symbol.kind == CHUNK:
            return {"it is text outside any definition": 0.02}
        parent = symbols[symbol.parent] if symbol.parent >= 0 else None
        factors = {"other files use it": (1 + self._users[symbol.name] / self._definitions[symbol.name]) ** 0.6}
        if symbol.owner:
            factors["other files use its class"] = 0.5 * (1 + self._users[symbol.owner]) ** 0.25
        if (symbol.owner or symbol.name) in self._reexported:
            factors["a package's entry file exports it"] = 3.0
        elif symbol.exported:
            factors["it is exported"] = 1.5
        if symbol.doc:
            factors["it is documented"] = 1.4
        if symbol.private or (parent and (parent.private or parent.kind in CALLABLE)):
            factors["it is private"] = 0.05
        if symbol.kind in _VALUES or symbol.name.startswith("__"):
            factors["it is a value or a special method"] = 0.4
        if _INTERNAL.search(label):
            factors["its file is internal"] = 0.4
        return factors

    def outside(self, address: Address) -> float:
        name = self._corpus.record(address[0]).outline.symbols[address[1]].name
        parts = name_terms(name)
        mentions = len(self._outsiders.intersection(self._corpus.postings(parts[-1]))) if parts else 0
        # A plain word is also found in prose, where it is no mention of this symbol.
        return float((1 + mentions / max(1, self._definitions[name]) / (1 if len(parts) > 1 else 4)) ** 0.5)


def _spread(corpus: Corpus, scores: dict[Address, float]) -> dict[Address, float]:
    """Each further symbol of a folder is worth a little less, so that every part of the tree is seen."""
    seen: defaultdict[str, int] = defaultdict(int)
    spread = {}
    for address in sorted(scores, key=scores.__getitem__, reverse=True):
        folder = corpus.files[address[0]].label.rpartition("/")[0]
        seen[folder] += 1
        spread[address] = scores[address] / seen[folder] ** 0.15
    whole = sum(spread.values())
    return {address: score / whole for address, score in spread.items()}
