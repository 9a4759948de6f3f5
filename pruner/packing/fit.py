"""Holds the packer to the budget by the count of the final text, in the user's own tokenizer."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol

from pruner.packing.greedy import fill

_FULL = 0.985
_FULL_ENOUGH = 0.97
_TRADES = 8
_PATIENCE = 60
_REFILLS = 4


class Upgrade(Protocol):
    def price(self, most: float = math.inf) -> int:
        """Exact, unless it is over `most`."""

    def take(self) -> Callable[[], None]:
        """Apply it, and give a way to undo it."""


Offer = tuple[float, float, Upgrade]  # gain, a guess at the price, and the upgrade


def _may_fit(guess: float, room: float) -> bool:
    """Guesses are rough, so only an offer far over the room goes unpriced."""
    return guess <= 2 * room + 20


class Fitter:
    """Prices are close estimates. After each round the text is counted, and the last upgrades undone if it is over."""

    def __init__(self, budget: int, measure: Callable[[], int]) -> None:
        self.budget, self.tokens, self._measure = budget, measure(), measure
        self._taken: list[tuple[int, Upgrade, Callable[[], None]]] = []
        self._tried: set[Upgrade] = set()
        self._scale = 1.0  # true tokens for each estimated one

    @property
    def is_full(self) -> bool:
        return self.tokens >= self.budget * _FULL

    @property
    def has_any(self) -> bool:
        return bool(self._taken)

    def offer(self, offers: Iterable[Offer]) -> None:
        waiting = list(offers)
        for _ in range(_REFILLS):
            if self.is_full:
                return
            room, before = int((self.budget - self.tokens) / self._scale), len(self._taken)
            waiting = [each for each in waiting if _may_fit(each[1], room) and each[2] not in self._tried]
            fill(waiting, room, lambda upgrade, most: upgrade.price(most), self._take, _PATIENCE)
            if len(self._taken) == before:
                return
            self._settle()

    def top_up(self, offers: Callable[[], Iterable[Offer]]) -> None:
        """In a tiny budget one line is a large share, so trade the last few upgrades for ones that fit better."""
        for traded in range(min(_TRADES, len(self._taken))):
            if self.tokens >= self.budget * _FULL_ENOUGH:
                return
            kept, before = len(self._taken) - traded, self.tokens
            given_up = [upgrade for _, upgrade, _ in self._taken[kept:]]
            self._undo_to(kept)
            for first in self._largest_first(offers()):
                self._take(first)
                self._settle()
                for second in self._largest_first(offers()) if len(self._taken) > kept else ():
                    self._take(second)
                    self._settle()
                if self.tokens >= self.budget * _FULL_ENOUGH:
                    return
                self._undo_to(kept)
            for upgrade in given_up:
                self._take(upgrade)
            self.tokens = before

    def _largest_first(self, offers: Iterable[Offer]) -> list[Upgrade]:
        """One upgrade at each price that may still fit."""
        room = (self.budget - self.tokens) / self._scale + 2
        by_price = {upgrade.price(): upgrade for _, guess, upgrade in reversed(list(offers)) if _may_fit(guess, room)}
        return [by_price[price] for price in sorted(by_price, reverse=True) if 0 < price <= room][:_TRADES]

    def _undo_to(self, count: int) -> None:
        while len(self._taken) > count:
            self._taken.pop()[2]()
        self.tokens = self._measure()

    def _take(self, upgrade: Upgrade, price: int | None = None) -> None:
        self._taken.append((upgrade.price() if price is None else price, upgrade, upgrade.take()))
        self._tried.add(upgrade)

    def _settle(self) -> None:
        self.tokens = self._measure()
        estimate = sum(price for price, _, _ in self._taken)
        if estimate > 1000:
            self._scale = self.tokens / (estimate + 50)
        while self.tokens > self.budget and self._taken:
            excess = float(self.tokens - self.budget)
            while excess > 0 and self._taken:
                price, _, undo = self._taken.pop()
                undo()
                excess -= price * self._scale
            self.tokens = self._measure()
