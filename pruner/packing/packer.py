"""A ranking and a budget in, a pack out."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pruner import tokens
from pruner.errors import PrunerError
from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK, rankable
from pruner.outline import language_for
from pruner.packing import render
from pruner.packing.fit import Fitter, Offer
from pruner.packing.offers import Canvas, edge_offers, introduction, piece_offers, symbol_offers
from pruner.packing.results import Pack, PackedFile
from pruner.packing.view import View
from pruner.score.ranking import Ranking
from pruner.source.settings import Format

FILE_NAME = 0.004  # a file's name in the map, against its chance of being edited
FOLDER_NAME = 0.05
_TOP_FOLDER = 0.002
_FOLDER_DEPTH = 3
_NAMED_FILES = 300
_MOST_CHARS_A_TOKEN = 8
_EDGE_ROUNDS = 6
_ROOM_FOR_A_FILE = 60


class Layout(NamedTuple):
    budget: int
    format: Format
    tokenizer: tokens.Tokenizer
    base: str = ""  # named in the output when it is not the working folder


def whole_pack(corpus: Corpus, layout: Layout) -> Pack | None:
    """Everything uncut, if it fits."""
    if sum(document.size for document in corpus.documents) > layout.budget * _MOST_CHARS_A_TOKEN:
        return None
    files, sections = [], []
    for file in sorted(range(len(corpus.files)), key=lambda file: corpus.files[file].role == "test"):
        label, lines = corpus.files[file].label, corpus.lines(file)
        language = language_for(label, lines[0] if lines else "")
        sections.append(
            render.section(layout.format, label, language.name if language else None, "\n".join([*lines, ""]))
        )
        files.append(PackedFile(label, "whole", len(lines), ()))
    rest = render.Rest(len).text(len(corpus.skipped), ())
    text = render.document(layout.format, render.opening(False, layout.base), sections, rest)
    count = layout.tokenizer.count(text)
    return _result(corpus, layout, text, count, files) if count <= layout.budget else None


def _result(corpus: Corpus, layout: Layout, text: str, count: int, files: list[PackedFile]) -> Pack:
    unparsed = tuple(found.label for found, doc in zip(corpus.files, corpus.documents, strict=True) if doc.crashed)
    omitted = len(corpus.files) - len(files)
    return Pack(count, layout.budget, text, tuple(files), omitted, tuple(corpus.skipped), unparsed)


class _Name(NamedTuple):
    rest: render.Rest
    label: str

    def price(self, most: float = math.inf) -> int:
        return self.rest.price(self.label)

    def take(self) -> Callable[[], None]:
        return self.rest.add(self.label)


class Packer:
    def __init__(self, ranking: Ranking, layout: Layout) -> None:
        self.ranking, self._corpus, self._layout = ranking, ranking.corpus, layout
        self._count = tokens.estimator(layout.tokenizer)
        self.canvas, self._rest = Canvas(self._open_view), render.Rest(self._count)
        self._places = {file: place for place, file in enumerate(ranking.files)}

    def run(self) -> Pack:
        budget = self._layout.budget
        fitter = Fitter(budget, lambda: self._layout.tokenizer.count(self._text()))
        for ranked in self._ranked_rounds():
            fitter.offer(ranked)
        more = self._further_rounds()
        while not fitter.is_full and budget - fitter.tokens >= _ROOM_FOR_A_FILE:
            if (offers := next(more, None)) is None:
                break
            fitter.offer(offers)
        for _ in range(_EDGE_ROUNDS):
            if not fitter.is_full:
                fitter.offer(self._scraps())
        fitter.top_up(self._scraps)
        if fitter.tokens > budget or not fitter.has_any:
            raise PrunerError(f"a budget of {budget} tokens is too small to hold anything: give at least 100")
        return _result(self._corpus, self._layout, self._text(), fitter.tokens, list(map(self._packed, self._shown())))

    def _ranked_rounds(self) -> Iterator[list[Offer]]:
        ranking = self.ranking
        scores = dict.fromkeys(ranking.needs, 0.0) | ranking.scores
        if ranking.focus:
            yield list(symbol_offers(self.canvas, ranking, ((a, scores[a]) for a in ranking.focus)))
        bearings = [] if ranking.query else [*introduction(self.canvas, self._corpus), *self._folders()]
        yield [*symbol_offers(self.canvas, ranking, scores.items()), *self._names(), *bearings]

    def _further_rounds(self) -> Iterator[list[Offer]]:
        """While room is left, the other files follow in ever larger batches."""
        ranking = self.ranking
        ranked = {file for file, _ in ranking.scores}
        waiting, size = [file for file in ranking.files if file not in ranked], 20
        while waiting:
            batch, waiting, size = waiting[:size], waiting[size:], size * 2
            self._corpus.load(batch)
            yield list(symbol_offers(self.canvas, ranking, self._evenly(batch)))
        yield list(piece_offers(self.canvas, ranking.files[:_NAMED_FILES]))

    def _evenly(self, files: list[int]) -> Iterator[tuple[tuple[int, int], float]]:
        for place, file in enumerate(files):
            for number in rankable(self._corpus.sketch(file)):
                yield (file, number), 1e-4 / (1 + place)

    def _scraps(self) -> list[Offer]:
        return [*edge_offers(self.canvas, self._shown()), *self._names(), *self._folders()]

    def _folders(self) -> Iterator[Offer]:
        """Each folder is worth a share of its files, and the top ones are always worth a name."""
        worth: defaultdict[str, float] = defaultdict(float)
        for file in self.ranking.files:
            label, cut = self._corpus.files[file].label, 0
            for depth in range(_FOLDER_DEPTH):
                if cut := label.find("/", cut) + 1:
                    worth[label[:cut]] += self.ranking.file_scores[file] + (0 if depth else _TOP_FOLDER)
                else:
                    break
        for folder, score in worth.items():
            yield FOLDER_NAME * min(score, 0.05), 3, _Name(self._rest, folder)

    def _names(self) -> Iterator[Offer]:
        for file in self.ranking.files[:_NAMED_FILES]:
            if file not in self.canvas.views or self.canvas.views[file].is_empty:
                gain = FILE_NAME * self.ranking.file_scores[file] + 1e-12
                yield gain, 4, _Name(self._rest, self._corpus.files[file].label)

    def _open_view(self, file: int) -> View:
        outline = self._corpus.sketch(file).outline
        heading = render.section(self._layout.format, self._corpus.files[file].label, outline.language, "")
        return View(self._corpus.lines(file), outline, self._count, self._count(heading))

    def _shown(self) -> list[int]:
        files = [file for file, view in self.canvas.views.items() if not view.is_empty]
        return sorted(files, key=self._places.__getitem__)

    def _text(self) -> str:
        format, files = self._layout.format, self._corpus.files
        views = {files[file].label: self.canvas.views[file] for file in self._shown()}
        sections = (render.section(format, label, view.outline.language, view.text()) for label, view in views.items())
        rest = self._rest.text(len(files) - len(views) + len(self._corpus.skipped), views)
        return render.document(format, render.opening(True, self._layout.base), sections, rest)

    def _packed(self, file: int) -> PackedFile:
        view, label = self.canvas.views[file], self._corpus.files[file].label
        bodies = [(fold.start, fold.end) for fold in view.outline.folds if fold.kind == "body"]
        has_code = any(s.kind != CHUNK for s in view.outline.symbols)
        in_parts = not has_code or any(view.shows_some(*body) for body in bodies)
        gaps = tuple(view.gaps())
        return PackedFile(label, "whole" if not gaps else "parts" if in_parts else "signatures", len(view.lines), gaps)
