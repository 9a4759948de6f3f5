"""The one packer: take upgrades by gain per token, skip what does not fit, and go on."""

import heapq
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_TOLERANCE = 0.8  # an offer this close to the best is taken without being queued again


def fill(
    offers: Iterable[tuple[float, float, T]],
    budget: int,
    cost: Callable[[T, float], int],
    take: Callable[[T, int], object],
    patience: int = 200,
) -> int:
    """Take `(gain, estimated cost, item)` offers while they fit, and return the tokens spent.

    `cost(item, most)` gives an item's true price given all that was taken before it. It is asked only when the item
    reaches the front, and may stop at an estimate once that is over `most`, so what cannot win is never counted.
    Ties go to the earlier offer. Packing ends after `patience` offers in a row do not fit.
    """
    queue = [(-gain / max(guess, 1), order, gain, item) for order, (gain, guess, item) in enumerate(offers)]
    heapq.heapify(queue)
    spent = misses = 0
    while queue and misses < patience:
        _, order, gain, item = heapq.heappop(queue)
        room, bar = budget - spent, -queue[0][0] * _TOLERANCE if queue else 0.0
        price = cost(item, min(room, gain / bar) if bar else room)
        ratio = gain / max(price, 1)
        if price > room:
            misses += 1
        elif ratio < bar:
            heapq.heappush(queue, (-ratio, order, gain, item))
        else:
            take(item, price)
            spent += price
            misses = 0 if price > 0 else misses
    return spent
