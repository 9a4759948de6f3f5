"""The fitted weights, and turning signals into probabilities."""

import functools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

Signals = dict[str, dict[int, float]]  # signal, then item; an absent item has 0
Weights = Mapping[str, Mapping[str, float]]  # stage, then signal

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@functools.cache
def fitted_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, dict[str, float]])


def weigh(signals: Signals, weights: Mapping[str, float], start: Sequence[float]) -> list[float]:
    totals = list(start)
    for name, values in signals.items():
        if weight := weights.get(name):
            for item, value in values.items():
                totals[item] += weight * value
    return totals


def softmax(totals: Sequence[float]) -> list[float]:
    best = max(totals, default=0.0)
    odds = [math.exp(total - best) for total in totals]
    whole = sum(odds)
    return [each / whole for each in odds]


def relative(values: Mapping[int, float]) -> dict[int, float]:
    """As shares of the best, so that long and short tasks are alike."""
    best = max(values.values(), default=0.0) or 1.0
    return {item: value / best for item, value in values.items() if value}


def best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
