"""A task set against one corpus: how rare its words are, and which files it names."""

import heapq
import math
from typing import NamedTuple

from pruner.index.corpus import Corpus
from pruner.score.places import Paths, Place
from pruner.score.task import Task
from pruner.source.words import terms

_MAX_TERMS = 120
_MAX_NAMES = 400
_MAX_NAMESAKES = 8  # a path that fits more files than this names none

# Words that any report or commit uses, whatever it is about.
_COMMONPLACE = terms(
    "about add after all allow also any because before behavior behaviour both bug call case cause change code correct "
    "current different doesn don error even example exist expect fail feat fix follow function get handle here however "
    "implement import improve instead issue just like look make method more most need new no not now one only other "
    "output possible print problem py python refactor remove reproduce result return same see seem set since some "
    "still support test think try update use value version way without work"
)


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
            Term(term, self.rarity(term) * (0.5 if term in _COMMONPLACE else 1), task.weights[term], term in task.title)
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

    def rarity(self, term: str) -> float:
        holders = len(self.sources.intersection(self.corpus.postings(term)))
        return math.log(1 + (len(self.sources) - holders + 0.5) / (holders + 0.5))

    def _few(self, files: list[int]) -> list[int]:
        files = [file for file in files if file in self.sources] or files
        return files if len(files) <= _MAX_NAMESAKES else []
