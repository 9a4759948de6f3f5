"""The first stage: signals for whole files, from postings alone."""

import heapq
import math
import os
from collections import defaultdict

from pruner.index.record import name_term, path_term
from pruner.score.model import Signals, relative
from pruner.score.query import Query
from pruner.source.words import name_terms, terms

_WITNESSES = 5
_NAMED_AFTER_FOLDER = frozenset(("__init__", "index", "mod", "lib", "main", "base", "core"))


def file_signals(query: Query) -> Signals:
    words, title, coverage = _matches(query)
    signals = {
        "file_words": {file: value**0.7 for file, value in _among_sources(query, words).items()},
        "file_title": {file: math.sqrt(value) for file, value in _among_sources(query, title).items()},
        "file_covers_title": {file: value / query.title_mass for file, value in enumerate(coverage) if value},
    }
    return signals | _path_signals(query) | _name_signals(query) | _pointers(query) | _witnesses(query, words, title)


def _matches(query: Query) -> tuple[list[float], list[float], list[float]]:
    """BM25 for the whole task and for its title, and how much of the title each file holds."""
    documents = query.corpus.documents
    mean = sum(documents[file].length for file in query.sources) / max(1, len(query.sources)) or 1
    damping = [2.0 * (0.3 + 0.7 * document.length / mean) for document in documents]
    words, title, coverage = ([0.0] * len(documents) for _ in range(3))
    for term, rarity, weight, in_title in query.terms:
        postings, worth = query.corpus.postings(term).items(), rarity * weight
        for file, count in postings:
            words[file] += worth * count / (count + damping[file])
        if in_title:
            for file, count in postings:
                title[file] += rarity * count / (count + damping[file])
                coverage[file] += rarity
    return words, title, coverage


def _among_sources(query: Query, scores: list[float]) -> dict[int, float]:
    """A test may match better than any source file, but that makes it no likelier to be the edit site."""
    best = max((scores[file] for file in query.sources), default=0.0) or 1e-9
    return {file: score / best if score < best else 1.0 for file, score in enumerate(scores) if score}


def _path_signals(query: Query) -> Signals:
    in_title: defaultdict[int, float] = defaultdict(float)
    touched: set[int] = set()
    for term in query.terms:
        holders = query.corpus.postings(path_term(term.text))
        touched.update(holders)
        worth = math.log(1 + len(query.sources) / (len(query.sources.intersection(holders)) + 1)) / 10
        for file in holders if term.in_title else ():
            in_title[file] += worth
    whole_names = {}
    for file in touched & query.sources:
        *folders, name = query.corpus.files[file].label.split("/")
        name = name.partition(".")[0]
        name = folders[-1] if folders and name in _NAMED_AFTER_FOLDER else name
        if parts := [term for term in name_terms(name) if "_" not in term]:
            whole_names[file] = (sum([part in query.task.weights for part in parts]) / len(parts)) ** 2
    return {"path_title": in_title, "file_name_in_task": whole_names}


def _name_signals(query: Query) -> Signals:
    in_names: defaultdict[int, float] = defaultdict(float)
    for term, rarity, weight, _ in query.terms:
        for file, count in query.corpus.postings(name_term(term)).items():
            in_names[file] += rarity * weight * count / (count + 1)
    task, signals = query.task, {"file_names_words": relative(in_names)}
    for signal, names in (("file_defines_title_name", task.title_names), ("file_defines_prose_name", task.prose_names)):
        sums: defaultdict[int, float] = defaultdict(float)
        for name, files in query.definers.items():
            plain = name.islower() and name.isalpha() and name not in task.prose_names
            for file in files if name in names else ():
                sums[file] += math.log2(1 + names[name]) / len(files) * (0.4 if plain else 1)
        signals[signal] = {file: math.log(1 + value) for file, value in sums.items()}
    return signals


def _pointers(query: Query) -> Signals:
    depths: dict[int, float] = {}
    for depth, (files, _) in enumerate(frame for frame in query.frames if frame[0][0] in query.sources):
        for file in files:
            depths.setdefault(file, 1 / len(files) / math.sqrt(1 + depth))
    return {
        "file_in_trace": depths,
        "file_named": {file: 1 / len(files) for files, _ in query.places for file in files},
    }


def _witnesses(query: Query, words: list[float], title: list[float]) -> Signals:
    """The tests and docs that match best vouch for the source files that they are named after."""
    files, best_words, best_title = query.corpus.files, max(words, default=0) or 1, max(title, default=0) or 1
    signals = {}
    for role in ("test", "doc"):
        matches = (
            (words[file] / best_words + title[file] / best_title, file)
            for file, found in enumerate(files)
            if found.role == role and words[file]
        )
        vouched: defaultdict[int, float] = defaultdict(float)
        for place, (_, witness) in enumerate(heapq.nlargest(_WITNESSES, matches)):
            for term in terms(os.path.splitext(files[witness].label)[0]):
                namesakes = query.sources.intersection(query.corpus.postings(path_term(term)))
                for file in namesakes if not term.startswith(("test", "spec", "doc")) else ():
                    vouched[file] += math.log(len(query.sources) / len(namesakes)) / (2 + place)
        signals[f"matching_{role}s"] = relative(vouched)
    return signals
