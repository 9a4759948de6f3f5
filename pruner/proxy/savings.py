"""What the proxy saved, with cache prices counted."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pruner.proxy.store import Answered, Compacted


@dataclass(frozen=True)
class Prices:
    """As multiples of the price of a plain input token."""

    read: float = 0.1
    write: float = 1.25
    seconds: float = 300  # how long the cache keeps a prefix

    def cost(self, tokens: int, repeated: int, idle: float | None) -> float:
        cached = repeated if idle is not None and idle <= self.seconds else 0
        return cached * self.read + (tokens - cached) * self.write


@dataclass
class Totals:
    tokens: int = 0
    cost: float = 0.0


@dataclass
class Reported(Totals):
    requests: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass
class Savings:
    """Both sides are priced by one rule, so each compaction pays for the cache miss that it causes."""

    requests: int = 0
    original: Totals = field(default_factory=Totals)
    sent: Totals = field(default_factory=Totals)
    reported: Reported = field(default_factory=Reported)
    compactions: list[Compacted] = field(default_factory=list)

    def add(self, request: Answered, prices: Prices) -> None:
        self.requests += 1
        self.original.tokens += request.original
        self.original.cost += prices.cost(request.original, request.original_repeated, request.idle)
        self.sent.tokens += request.sent
        self.sent.cost += prices.cost(request.sent, request.sent_repeated, request.idle)
        if usage := request.usage:
            plain = usage.tokens - usage.cache_read - usage.cache_write
            self.reported.requests += 1
            self.reported.tokens += usage.tokens
            self.reported.cache_read += usage.cache_read
            self.reported.cache_write += usage.cache_write
            self.reported.cost += plain + usage.cache_read * prices.read + usage.cache_write * prices.write


def savings_of(ledger: Iterable[Answered | Compacted], prices: Prices) -> Savings:
    savings = Savings()
    for entry in ledger:
        if isinstance(entry, Compacted):
            savings.compactions.append(entry)
        else:
            savings.add(entry, prices)
    return savings
