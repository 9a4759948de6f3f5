"""What each line is worth: the chance that the next calls use it or a name in it, plus what a reader needs."""

import json
import re
from collections import Counter
from functools import cache
from math import exp
from operator import mul
from pathlib import Path
from typing import TypeVar

from pruner.history.material import Material
from pruner.history.outcomes import is_error
from pruner.history.passages import FILE_KINDS, Passage
from pruner.history.pasted import is_prose
from pruner.history.signals import GROUPS, Signals

T = TypeVar("T")

# Gains are shares of all that will be used again: the fitted chances of the lines add up to 1, as do the names'.
_ERROR, _SIGNATURE, _ASKED, _PASTED, _ANSWER, _TOPIC = 0.006, 0.0006, 0.02, 0.002, 0.05, 0.00015
_DISCUSSED, _FILLER = 0.003, 1e-7
_USUAL_LINES = 1500  # among fewer lines each has a larger chance, so the needs above grow to match
_LEAST_REACH, _REACH_PER_TOKEN = 1_200_000, 16  # characters
_REPEAT = 0.03  # of a line's worth, in any place but its last
_ANSWERS = re.compile(r"The user doesn't want to proceed|User has answered|.{0,200}The user sent the following", re.S)
_DIGITS = re.compile(r"\d+")


@cache
def weights() -> dict[str, dict[str, float]]:
    """Written by benchmarks/history_fit.py."""
    found: dict[str, dict[str, float]] = json.loads(Path(__file__).with_name("weights.json").read_bytes())
    return found


def softmax(scores: dict[T, float]) -> dict[T, float]:
    top = max(scores.values(), default=0)
    odds = {key: exp(score - top) for key, score in scores.items()}
    total = sum(odds.values())
    return {key: each / total for key, each in odds.items()}


class Worth:
    def __init__(self, material: Material, budget: int) -> None:
        self._material = material
        self._changed = {*material.carried.files, *(change.path for _, change in material.changes)}
        self._signals = Signals(material, _within_reach(material.passages, budget))
        self._chances = line_chances(self._signals)
        name_weights = list(weights()["name"].values())
        rows = list(self._signals.of_names(self._chances))
        self._holders = {name: holders for name, holders, _ in rows}
        self._names = softmax({name: sum(map(mul, name_weights, row)) for name, _, row in rows})

    def gains(self, passages: list[Passage], visible: set[str]) -> dict[Passage, list[float]]:
        """The gain from each line of `passages`, when the lines in `visible` are shown in any case."""
        by_key = {key: 0.0 if key in visible else chance for key, chance in self._chances.items()}
        missing = {name: keys for name, keys in self._holders.items() if keys and visible.isdisjoint(keys)}
        promise = Counter[str]()
        for name, keys in missing.items():
            for key in keys:
                promise[key] += self._names[name]  # type: ignore[assignment]
        density = {key: (by_key.get(key, 0) * 2 + gain) / (len(key) + 20) for key, gain in promise.items()}
        for name, keys in missing.items():
            by_key[max(keys, key=density.__getitem__)] += self._names[name]
        weighed = set(self._signals.passages)
        return {each: self._of_passage(each, by_key) if each in weighed else [] for each in passages}

    def _of_passage(self, passage: Passage, by_key: dict[str, float]) -> list[float]:
        latest, age = self._signals.latest, self._signals.age(passage)
        needed, scale = self._needs(passage, age), max(1, _USUAL_LINES / (len(self._chances) + 1))
        gains = []
        for at, key in enumerate(passage.keys):
            home, place = (passage, at) if passage.kind == "user" else latest.get(key, (None, 0))
            chance = by_key.get(key, 0) + _FILLER * len(key) / (1 + age)
            need = needed.get(at, 0) * scale
            gains.append(
                (chance + need) * _REPEAT if home is not passage else need + chance * (1 if place == at else _REPEAT)
            )
        return gains

    def _needs(self, passage: Passage, age: int) -> dict[int, float]:
        """What a reader needs in order to carry on, whether or not a call will quote it."""
        lines, fresh = passage.keys, 1 / (1 + age / 2) ** 2
        if passage.kind in FILE_KINDS:
            weight = _SIGNATURE * (1 if passage.path in self._changed else 0.3) + _ERROR * fresh / 4
            return self._discussed(passage, 1 + 10 * fresh) | dict.fromkeys(passage.signatures, weight)
        if passage.kind in ("call", "remark", "notice", "edit"):
            return {}
        if _ANSWERS.match(passage.text):
            return dict.fromkeys(range(len(lines)), _ANSWER / len(lines))
        shapes = [_DIGITS.sub("0", line) for line in lines]
        alike = Counter(shapes)
        if passage.kind == "user":
            base = _PASTED * max(fresh, 0.5 if passage.step in range(self._material.head) else 0.1)
            needs = [_ASKED if is_prose(line) else base for line in passage.lines]
        else:
            needs = [_TOPIC * self._signals.heat(line)[2] * (1 + 50 * fresh) for line in lines]
            needs[-1 if lines[-1] or len(lines) < 2 else -2] += _ERROR * fresh
        for at in [at for at, line in enumerate(lines) if is_error(line)] if passage.kind != "search" else ():
            for near in range(max(0, at - 2), min(len(lines), at + 4)):
                needs[near] += _ERROR * max(fresh * 4, 0.02) / (1 if near == at else 6)
        return {at: need / alike[shapes[at]] ** 1.5 for at, need in enumerate(needs)}

    def _discussed(self, passage: Passage, weight: float) -> dict[int, float]:
        """The lines of definitions that are still being talked about. A long one gets less for each line."""
        sizes = Counter(passage.owners.values())
        talk = {
            at: self._signals.talked_of(name) * min(1, 20 / (sizes[at] + 1)) for at, name in passage.signatures.items()
        }
        lines = passage.keys
        return {
            at: _DISCUSSED * weight * talk[owner] * (len(lines[at]) + 5) / 45
            for at, owner in passage.owners.items()
            if talk[owner]
        }


def _within_reach(passages: list[Passage], budget: int) -> list[Passage]:
    """The user's messages and the latest of the rest. A line from further back would not win a place."""
    left, first = max(_LEAST_REACH, budget * _REACH_PER_TOKEN), len(passages)
    while first and left > 0:
        first -= 1
        left -= len(passages[first].text)
    return [each for at, each in enumerate(passages) if at >= first or each.kind == "user"]


def line_chances(signals: Signals) -> dict[str, float]:
    scores = {}
    for passage in signals.passages:
        if not passage.is_outdated:
            own, lines = signals.of_passage(passage)
            known = list(weights()[GROUPS.get(passage.kind, "output")].values())
            base, line_weights = sum(map(mul, known, own)), known[len(own) :]
            scores.update({passage.keys[at]: base + sum(map(mul, line_weights, row)) for at, row in lines})
    return softmax(scores)
