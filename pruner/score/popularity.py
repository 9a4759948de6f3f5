"""With no task: the public API that the rest of the tree, its tests and its docs use most."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Set

from pruner.index.corpus import Corpus
from pruner.index.record import CALLABLE, CHUNK, rankable
from pruner.outline.model import Symbol
from pruner.score.references import Address
from pruner.source.kinds import is_readme
from pruner.source.words import find_words, name_terms

_MAX_FILES = 2500
_FRONT_DOOR = re.compile(r"(?:^|/)(?:__init__\.py|index\.\w+|lib\.rs|mod\.rs|api\.\w+)$")
_INTERNAL = re.compile(r"(?:^|/)(?:_(?!_init__)|\.|internal/|details?/|impl/|scripts?/|tools/|\w+-private/)")
_ROLE_WORTH = {"source": 1.0, "doc": 0.1, "example": 0.05, "data": 0.02, "test": 0.001}
_VALUES = ("field", "property", "variable", "constant", "macro")
_NO_API = (CHUNK, "namespace", "impl", "extension")


def rank_by_popularity(
    corpus: Corpus, width: int
) -> tuple[dict[Address, float], list[float], Callable[[Address], dict[str, float]]]:
    sources = [file for file, found in enumerate(corpus.files) if found.role == "source"]
    files = sorted(sources or range(len(corpus.files)), key=lambda file: corpus.files[file].label.count("/"))
    files = files[: max(_MAX_FILES, width)]
    corpus.load(file for file in files if corpus.files[file].role != "source")
    usage = _Usage(corpus, files)
    scores: dict[Address, float] = {}
    for file in files:
        symbols = corpus.sketch(file).outline.symbols
        for number in rankable(corpus.sketch(file)):
            scores[file, number] = math.prod(usage.factors(file, symbols, number).values())
    best = heapq.nlargest(max(3000, 60 * width), scores, key=scores.__getitem__)
    outside = {address: usage.outside(address) for address in best}
    scores = _spread(corpus, {address: scores[address] * outside[address] for address in best})

    file_scores = [
        1.0 if is_readme(found.label) else 1e-9 * _ROLE_WORTH[found.role] / (1 + found.label.count("/")) ** 2
        for found in corpus.files
    ]
    for (file, _), score in scores.items():
        file_scores[file] += score

    def explain(address: Address) -> dict[str, float]:
        factors = usage.factors(address[0], corpus.sketch(address[0]).outline.symbols, address[1])
        factors["tests, examples or docs mention it"] = outside[address]
        ordered = sorted(factors.items(), key=lambda pair: -pair[1])
        return {reason: round(math.log(factor), 2) for reason, factor in ordered if factor != 1}

    return scores, file_scores, explain


class _Usage:
    """Counts files, not mentions. A member's name counts in full only in files that also name its type."""

    def __init__(self, corpus: Corpus, files: list[int]) -> None:
        self._corpus = corpus
        self._users: defaultdict[str, set[int]] = defaultdict(set)
        self._definitions: Counter[str] = Counter()
        self._overloads: Counter[tuple[int, str]] = Counter()
        self._reexported: set[str] = set()
        self._outsiders = frozenset(file for file, found in enumerate(corpus.files) if found.role != "source")
        self._mentions: dict[str, frozenset[int]] = {}
        packages = {folder for file in files for folder in corpus.files[file].label.split("/")[:-1]}
        for file in files:
            outline = corpus.sketch(file).outline
            imported = {word for each in outline.imports for word in find_words(each.text)} - packages
            references = (r for s in outline.symbols for r in (*s.references, *s.bases) if not r.startswith("self."))
            for name in imported.union(part for reference in references for part in reference.split(".")):
                self._users[name].add(file)
            self._definitions.update({s.qualified_name: s.name for s in outline.symbols if s.name != s.owner}.values())
            self._overloads.update((file, symbol.qualified_name) for symbol in outline.symbols)
            if _FRONT_DOOR.search(corpus.files[file].label):
                self._reexported |= imported

    def factors(self, file: int, symbols: tuple[Symbol, ...], number: int) -> dict[str, float]:
        symbol, label = symbols[number], self._corpus.files[file].label
        if symbol.kind in _NO_API:
            return {"it only holds or lies between definitions": 0.02}
        parent = symbols[symbol.parent] if symbol.parent >= 0 else None
        factors = {"other files use it": (1 + self._share(symbol, self._users.__getitem__)) ** 0.6}
        if symbol.owner:
            factors["other files use its class"] = 0.5 * (1 + len(self._users[symbol.owner])) ** 0.25
        if (symbol.owner or symbol.name) in self._reexported or label.startswith("include/"):
            factors["a package's entry file exports it"] = 3.0
        elif symbol.exported:
            factors["it is exported"] = 1.5
        if symbol.doc:
            factors["it is documented"] = 1.4
        if symbol.private or (parent and (parent.private or parent.kind in CALLABLE)):
            factors["it is private"] = 0.05
        if symbol.kind in _VALUES or symbol.name.startswith(("__", "~", "operator")):
            factors["it is a value or a special method"] = 0.4
        if _INTERNAL.search(label):
            factors["its file is internal"] = 0.4
        factors["it is one of several overloads"] = self._overloads[file, symbol.qualified_name] ** -0.7
        return factors

    def outside(self, address: Address) -> float:
        symbol = self._corpus.sketch(address[0]).outline.symbols[address[1]]
        # A plain word is also found in prose, where it is no mention of this symbol.
        trust = 1 if len(name_terms(symbol.name)) > 1 or symbol.owner else 0.25
        return 1.0 if symbol.kind in _NO_API else math.sqrt(1 + trust * self._share(symbol, self._mentioning))

    def _share(self, symbol: Symbol, files_with: Callable[[str], Set[int]]) -> float:
        """How many of the files that have the symbol's name mean this symbol."""
        files = files_with(symbol.name)
        if symbol.name == symbol.owner:
            return math.sqrt(len(files))  # a constructor
        shared = len(files) / max(1, self._definitions[symbol.name])
        return 0.4 * shared + 0.6 * len(files & files_with(symbol.owner)) if symbol.owner else shared

    def _mentioning(self, name: str) -> frozenset[int]:
        if name not in self._mentions:
            parts = name_terms(name)
            self._mentions[name] = self._outsiders.intersection(self._corpus.postings(parts[-1]) if parts else ())
        return self._mentions[name]


def _spread(corpus: Corpus, scores: dict[Address, float]) -> dict[Address, float]:
    """Each further symbol of a file or folder is worth a little less, so that every part of the tree is seen."""
    seen: defaultdict[str | int, int] = defaultdict(int)
    spread = {}
    for address in sorted(scores, key=scores.__getitem__, reverse=True):
        folder = corpus.files[address[0]].label.rpartition("/")[0]
        seen[folder] += 1
        seen[address[0]] += 1
        spread[address] = scores[address] / (seen[folder] * seen[address[0]]) ** 0.15
    whole = sum(spread.values())
    return {address: score / whole for address, score in spread.items()}
