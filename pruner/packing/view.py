"""Which of a file's lines are shown, and what it would cost to show more."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from pruner.outline import language_named
from pruner.outline.markers import marker_line, render
from pruner.outline.model import Fold, Outline, Span

_TINY_GAP_CHARS = 30  # a marker would cost more than such a gap's text
_LONG_TOKEN_CHARS = 4.5  # on average over a few lines, without white space
_MARKER_TOKENS = 8
_ONES = str.maketrans("0123456789", "1" * 10)


class View:
    def __init__(self, lines: Sequence[str], outline: Outline, count: Callable[[str], int], heading: int = 0) -> None:
        """`heading` is the price of showing the file at all."""
        self.lines, self.outline = lines, outline
        self.language = language_named(outline.language) if outline.language else None
        self._count, self._heading = count, heading
        self._hidden = bytearray([0, *[1] * len(lines), 0])  # by line number, with a shown line at each end
        self._gap_prices: dict[Span, int] = {}

    @property
    def is_empty(self) -> bool:
        return not self.shows_some(1, len(self.lines))

    def price(self, spans: Iterable[Span], most: float) -> int:
        """The new lines' tokens and the change in markers, or a low estimate if even that is over `most`."""
        runs = self._still_hidden(spans)
        if not runs:
            return 0
        is_first = self.is_empty
        text = "".join(["".join(self.lines[start - 1 : end]) for start, end in runs])
        least = int((len(text) - text.count(" ") - text.count("\t")) / _LONG_TOKEN_CHARS)
        least += self._heading if is_first else -_MARKER_TOKENS
        if least > most + 1:
            return least
        price = self._heading + self._gap_price(1, len(self.lines)) if is_first else 0
        gap_end = resume = 0
        for start, end in runs:
            if start > gap_end:
                price += self._gap_price(resume, gap_end) if gap_end else 0
                resume, gap_end = self._hidden.rfind(0, 0, start) + 1, self._hidden.find(0, end) - 1
                price -= self._gap_price(resume, gap_end)
            price += self._gap_price(resume, start - 1) + self._text_price(start, end)
            resume = end + 1
        return price + self._gap_price(resume, gap_end)

    def show(self, spans: Iterable[Span]) -> Callable[[], None]:
        """Show the lines, and give a way to hide them again."""
        runs = self._still_hidden(spans)
        self._mark(runs, 0)
        return lambda: self._mark(runs, 1)

    def shows_some(self, start: int, end: int) -> bool:
        return self._hidden.find(0, start, end + 1) >= 0

    def gaps(self) -> list[Span]:
        gaps: list[Span] = []
        for start, end in self._runs(1, len(self.lines)):
            if gaps and start - gaps[-1][1] < 4 and not any(self.lines[gaps[-1][1] : start - 1]):
                gaps[-1] = (gaps[-1][0], end)  # only blank lines would stand between the two markers
            elif not self._is_tiny(start, end):
                gaps.append((start, end))
        return gaps

    def text(self) -> str:
        return render(self.lines, [self._fold(*gap) for gap in self.gaps()], self.language) + "\n"

    def _mark(self, runs: list[Span], hidden: int) -> None:
        for start, end in runs:
            self._hidden[start : end + 1] = bytes([hidden]) * (end + 1 - start)

    def _still_hidden(self, spans: Iterable[Span]) -> list[Span]:
        return [run for start, end in merged(spans) for run in self._runs(start, min(end, len(self.lines)))]

    def _runs(self, start: int, end: int) -> Iterator[Span]:
        while (start := self._hidden.find(1, start, end + 1)) > 0:
            after = min(self._hidden.find(0, start), end + 1)
            yield start, after - 1
            start = after

    def _is_tiny(self, start: int, end: int) -> bool:
        return end - start < 4 and sum([len(line.strip()) for line in self.lines[start - 1 : end]]) <= _TINY_GAP_CHARS

    def _text_price(self, start: int, end: int) -> int:
        text = "\n".join(self.lines[start - 1 : end]).lstrip("\n")  # blank lines join the token before them
        return self._count(f"{text}\n") if text else 0

    def _gap_price(self, start: int, end: int) -> int:
        if start > end:
            return 0
        if (start, end) not in self._gap_prices:
            self._gap_prices[start, end] = (
                self._text_price(start, end) if self._is_tiny(start, end) else self._marker_price(start, end)
            )
        return self._gap_prices[start, end]

    def _marker_price(self, start: int, end: int) -> int:
        """A number's price goes by its length alone, so most markers are alike and are counted once."""
        return self._count(marker_line(self.lines, self._fold(start, end), self.language).translate(_ONES) + "\n")

    @cached_property
    def _fold_starts(self) -> list[int]:
        return [fold.start for fold in self.outline.folds]

    def _fold(self, start: int, end: int) -> Fold:
        """A gap is marked as a body unless it lies within a literal or a comment, where no statement may stand."""
        at = bisect_right(self._fold_starts, start) - 1
        within = at >= 0 and end <= self.outline.folds[at].end
        return Fold(start, end, self.outline.folds[at].kind if within else "body")


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start <= end:
            joined.append((start, end))
    return joined


def without(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    left, holes = [], merged(holes)
    at = 0
    for start, end in merged(spans):
        while at < len(holes) and holes[at][0] <= end:
            if holes[at][0] > start:
                left.append((start, holes[at][0] - 1))
            start = max(start, holes[at][1] + 1)
            if holes[at][1] > end:
                break
            at += 1
        if start <= end:
            left.append((start, end))
    return left
