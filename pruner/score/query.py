"""A task set against one corpus: how rare its words are, and which files it names."""

import heapq
import math
from collections import defaultdict
from typing import NamedTuple

from pruner.index.corpus import Corpus
from pruner.score.places import Paths, Place
from pruner.score.task import Task

_MAX_TERMS = 120
_MAX_NAMES = 400
_MAX_NAMESAKES = 8  # a path that fits more files than this names none


class Term(NamedTuple):
    text: str
    rarity: float
    weight: float
    in_title: bool


class Query:
    def __init__(self, task: Task, corpus: Corpus) -> None:
        self.task, self.corpus = task, corpus
        self.sources = frozenset(file for file, found in enumerate(corpus.files) if found.role == "source")
        self.sources = self.sources or frozenset(range(len(corpus.files)))
        likely = heapq.nlargest(5 * _MAX_TERMS, task.weights, key=lambda term: (term in task.title, task.weights[term]))
        known = [
            Term(term, self.rarity(term), task.weights[term], term in task.title)
            for term in likely
            if corpus.postings(term)
        ]
        self.terms = heapq.nlargest(_MAX_TERMS, known, key=lambda term: (term.in_title, term.weight * term.rarity))
        self.title_mass = sum(term.rarity for term in self.terms if term.in_title) or 1.0
        names = task.title_names + task.prose_names + task.code_names
        self.definers = {name: files for name, _ in names.most_common(_MAX_NAMES) if (files := corpus.definers(name))}

        paths = Paths(found.label for found in corpus.files)
        self.frames = [(files, place) for place in task.frames if (files := self._few(paths.matching(place.path)))]
        located = {path: self._few(paths.matching(path)) for path in {place.path for place in task.places}}
        self.places: list[tuple[list[int], Place]] = [(located[p.path], p) for p in task.places if located[p.path]]
        self.modules: defaultdict[int, float] = defaultdict(float)
        for name in task.dotted[:_MAX_NAMES]:
            for file in (files := self._few(paths.of_module(name))):
                self.modules[file] = max(self.modules[file], 1 / len(files))

    def rarity(self, term: str) -> float:
        holders = len(self.sources.intersection(self.corpus.postings(term)))
        return math.log(1 + (len(self.sources) - holders + 0.5) / (holders + 0.5))

    def distinctness(self, name: str) -> float:
        """Near 1 for a name that one file defines, and falling for `get`."""
        return 1 / math.sqrt(len(self.definers[name]))

    def _few(self, files: list[int]) -> list[int]:
        files = [file for file in files if file in self.sources] or files
        return files if len(files) <= _MAX_NAMESAKES else []
