"""Spending a budget on lines."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from pruner.history.passages import Passage
from pruner.history.sizing import Sizer
from pruner.packing.greedy import fill

Kept = Mapping[Passage, set[int]]
Line = tuple[Passage, int]

_GAP_TOKENS = 3
_BRIDGE_TOKENS = 22  # a hole this small costs a reader more than it saves
_OVERDRAW = 1.5  # costs are estimates, so more is picked than can be used
_CLOSE_ENOUGH = 0.005
_ROUNDS = 6


class Selection:
    """Lines in order of gain per token. Each is charged for its gap, its signature and its passage's heading."""

    def __init__(self, gains: Mapping[Passage, list[float]], quoted: set[Passage], sizer: Sizer) -> None:
        self._gains, self._quoted = gains, quoted
        self._costs = {
            passage: self._line_costs(passage, sizer) for passage in gains if gains[passage] or passage.kind == "call"
        }
        self._kept: dict[Passage, set[int]] = defaultdict(set)
        self._kept.update({passage: set(passage.always) for passage in gains if passage not in quoted})
        self._files: set[str] = set()
        self._picks: list[tuple[int, list[Line]]] = []
        self._floor = {passage: set(kept) for passage, kept in self._kept.items()}

    def fit(self, spare: int, excess: Callable[[Kept], int]) -> Kept:
        """The most lines for which `excess`, the exact number of tokens over budget, is not positive."""
        fill(self._offers(), int(spare * _OVERDRAW) + 50, lambda line, _: self._price(line), self._take, patience=50)
        best, low, high, allowance = self._first(0), 0, len(self._picks) + 1, float(spare)
        for _ in range(_ROUNDS):
            count = min(max(self._count_within(allowance), low + 1), high - 1)
            if count <= low:
                break
            kept = self._first(count)
            over, spent = excess(kept), sum(price for price, _ in self._picks[:count])
            if over > 0:
                high = count
            else:
                best, low = kept, count
                if -over <= spare * _CLOSE_ENOUGH:
                    break
            allowance = spent * spare / max(spare + over, 1) - (over > 0) * (2 + spare * _CLOSE_ENOUGH / 2)
        return best

    def _line_costs(self, passage: Passage, sizer: Sizer) -> list[int]:
        shown = passage.bare if passage in self._quoted else passage.lines
        gutter = 3 if shown is not passage.bare else 0
        rate = sizer.count(passage.text) / (len(passage.text) + 1) if passage.bare is passage.lines else 0.27
        return [round(len(key) * rate * 1.1) + 1 + gutter for key in passage.keys]

    def _offers(self) -> Iterator[tuple[float, float, Line]]:
        for passage, gains in self._gains.items():
            for at, gain in enumerate(gains):
                if passage.keys[at] and at not in passage.unusable and at not in passage.always:
                    yield gain, self._costs[passage][at], (passage, at)

    def _with_context(self, passage: Passage, at: int) -> list[Line]:
        """A line, what it cannot be read without, and the small holes that it would leave."""
        kept, costs = self._kept[passage], self._costs[passage]
        if at in kept:
            return []
        wanted = {at, *passage.needs.get(at, ()), *([0] if passage.kind == "call" else ())}
        for direction in (-1, 1):
            hole, cost, near = [], 0, at + direction
            while 0 <= near < len(costs) and near not in kept and near not in wanted and cost <= _BRIDGE_TOKENS:
                hole.append(near)
                cost += _BRIDGE_TOKENS + 1 if near in passage.unusable else costs[near]
                near += direction
            if cost <= (_BRIDGE_TOKENS if 0 <= near < len(costs) else _GAP_TOKENS):
                wanted.update(hole)
        lines = [(passage, index) for index in ((wanted - passage.unusable) | passage.always) - kept]
        if passage.call in self._quoted and passage.call and not self._kept[passage.call]:
            lines.append((passage.call, 0))
        return lines

    def _price(self, line: Line) -> int:
        passage = line[0]
        lines, kept = self._with_context(*line), self._kept[passage]
        if not lines:
            return 0
        added = {index for owner, index in lines if owner is passage}
        edges = sum(index - 1 not in added and (-1 if index - 1 in kept else 1) for index in added)
        edges += sum(index + 1 not in added and (-1 if index + 1 in kept else 1) for index in added)
        price = sum(self._costs[owner][index] for owner, index in lines) + edges * _GAP_TOKENS // 2
        if not kept and passage in self._quoted:
            heading = 0 if passage.path in self._files else len(passage.path[-48:]) // 4 if passage.path else 6
            price += heading + _GAP_TOKENS + 2
        return max(price, 1)

    def _take(self, line: Line, price: int) -> None:
        if lines := self._with_context(*line):
            self._picks.append((price, lines))
            self._files.update([line[0].path] if line[0].path and line[0] in self._quoted else [])
            for passage, at in lines:
                self._kept[passage].add(at)

    def _count_within(self, allowance: float) -> int:
        for count, (price, _) in enumerate(self._picks):
            allowance -= price
            if allowance < 0:
                return count
        return len(self._picks)

    def _first(self, count: int) -> Kept:
        kept = defaultdict(set, {passage: set(lines) for passage, lines in self._floor.items()})
        for _, lines in self._picks[:count]:
            for passage, at in lines:
                kept[passage].add(at)
        return kept
