"""What each level of detail is worth, given a ranking."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK
from pruner.outline.model import Span
from pruner.packing.fit import Offer
from pruner.packing.levels import WINDOW_LINES, Levels
from pruner.packing.view import View
from pruner.score.ranking import Ranking
from pruner.score.references import Address
from pruner.score.windows import window_shares
from pruner.source.kinds import is_readme

# Gains, as shares of what the symbol's whole code is worth.
SIGNATURE = 0.12
SUMMARY = 0.004
LONG_DOC = 0.15
NEEDED = 0.04  # a signature that the edit will need, against the edit site itself
BODY_WITHOUT_TASK = 0.002
INTRODUCTION = 0.03  # against all the symbols of a map together
LONG_CHARS = 1400
WORTH_WINDOWS = 0.001
_CHARS_A_TOKEN = 4.2
_SIGNATURE_TOKENS = 18


class Canvas:
    """The views of all files, each opened when it is first priced."""

    def __init__(self, open_view: Callable[[int], View]) -> None:
        self._open_view = open_view
        self.views: dict[int, View] = {}
        self._levels: dict[int, Levels] = {}

    def view(self, file: int) -> View:
        if file not in self.views:
            self.views[file] = self._open_view(file)
        return self.views[file]

    def levels(self, file: int) -> Levels:
        if file not in self._levels:
            self._levels[file] = Levels(self.view(file).lines, self.view(file).outline)
        return self._levels[file]


class Detail:
    """An upgrade that shows more of one symbol."""

    __slots__ = ("_canvas", "_level", "_spans", "address")

    def __init__(self, canvas: Canvas, address: Address, level: Callable[[Levels, int], list[Span]]) -> None:
        self._canvas, self.address, self._level = canvas, address, level
        self._spans: list[Span] | None = None

    def price(self, most: float = math.inf) -> int:
        return self._canvas.view(self.address[0]).price(self._lines(), most)

    def take(self) -> Callable[[], None]:
        return self._canvas.view(self.address[0]).show(self._lines())

    def _lines(self) -> list[Span]:
        if self._spans is None:
            self._spans = self._level(self._canvas.levels(self.address[0]), self.address[1])
        return self._spans


def symbol_offers(canvas: Canvas, ranking: Ranking, scores: Iterable[tuple[Address, float]]) -> Iterator[Offer]:
    for address, score in scores:
        yield from outline_offers(canvas, ranking, address, score)
        yield from body_offers(canvas, ranking, address, score if ranking.query else score * BODY_WITHOUT_TASK)


def outline_offers(canvas: Canvas, ranking: Ranking, address: Address, score: float) -> Iterator[Offer]:
    symbol = ranking.symbol(address)
    if symbol.kind != CHUNK:
        gain = score * SIGNATURE + ranking.needs.get(address, 0.0) * NEEDED if ranking.query else score
        yield gain, _SIGNATURE_TOKENS, Detail(canvas, address, Levels.signature)
        if symbol.doc:
            yield gain * SUMMARY / SIGNATURE, _SIGNATURE_TOKENS, Detail(canvas, address, Levels.summary)


def body_offers(canvas: Canvas, ranking: Ranking, address: Address, gain: float) -> Iterator[Offer]:
    symbol, chars = ranking.symbol(address), ranking.corpus.sketch(address[0]).chars[address[1]]
    doc_share = (symbol.doc[1] - symbol.doc[0]) / (symbol.end - symbol.start + 1) if symbol.doc else 0
    code_chars = chars * (1 - doc_share)
    if doc_share:
        yield gain * LONG_DOC, chars * doc_share / _CHARS_A_TOKEN, Detail(canvas, address, Levels.whole)
    if ranking.query and code_chars > LONG_CHARS and gain > WORTH_WINDOWS and symbol.kind != CHUNK:
        windows = canvas.levels(address[0]).windows(address[1])
        shares = window_shares(ranking.query, address[0], windows)
        for window, share in zip(windows, shares, strict=True):
            guess = 5 * (window[1] - window[0] + 1)
            yield gain * share, guess, Detail(canvas, address, partial(Levels.part, window=window))
        gain *= min(shares, default=1.0) * math.sqrt(len(shares))
        code_chars = LONG_CHARS
    yield gain, code_chars / _CHARS_A_TOKEN, Detail(canvas, address, Levels.code)


def introduction(canvas: Canvas, corpus: Corpus) -> Iterator[Offer]:
    """The README's first paragraph of prose, which says what all the rest is for."""
    readmes = (file for file, found in enumerate(corpus.files) if is_readme(found.label))
    for file in islice(readmes, 1):
        lines = corpus.lines(file)[:60]
        prose = [bool(re.match(r"[*_]{0,2}\w", line)) and "](http" not in line[:30] for line in lines] + [False]
        for first in islice((n for n, line in enumerate(lines) if prose[n] and len(line.encode()) > 50), 1):
            last = min(prose.index(False, first), first + 5)
            yield INTRODUCTION, 50, Detail(canvas, (file, first + 1), partial(_lines_to, last))


def piece_offers(canvas: Canvas, files: Iterable[int]) -> Iterator[Offer]:
    """Runs of lines, for when every symbol that is left is too large to go in whole."""
    for place, file in enumerate(files):
        for start, end in canvas.view(file).gaps():
            for first in range(start, end + 1, WINDOW_LINES):
                last = min(end, first + WINDOW_LINES - 1)
                yield 1 / (1 + place) / (100 + first), 1, Detail(canvas, (file, first), partial(_lines_to, last))


def edge_offers(canvas: Canvas, files: Iterable[int]) -> Iterator[Offer]:
    """The last few tokens go to single lines beside what is shown, where they need no new marker."""
    for place, file in enumerate(files):
        view = canvas.view(file)
        for start, end in view.gaps():
            before_code = [(end, end), (max(start, end - 1), end)] if end < len(view.lines) else []
            for first, last in [*((start, min(end, start + more)) for more in range(4)), *before_code]:
                chars = sum(len(line.strip()) for line in view.lines[first - 1 : last])
                if chars:
                    gain = (chars if first == start else chars / 4) / (1 + place)
                    yield gain, chars / _CHARS_A_TOKEN, Detail(canvas, (file, first), partial(_lines_to, last))


def _lines_to(last: int, _: Levels, first: int) -> list[Span]:
    return [(first, last)]
