"""Compaction inside an agent loop."""

from typing import Any, Unpack

from pruner.history import formats
from pruner.history.compaction import Options, compact_within
from pruner.history.model import Event
from pruner.history.policy import Policy, input_tokens
from pruner.history.sizing import Sizer
from pruner.tokens import parse_budget


class HistoryManager:
    """Keeps one conversation inside a window. Between compactions it changes nothing, so prompt caches hold.

    Before each model call, `messages = manager.prepare(messages)`; after it, `manager.observe(response.usage)`.
    """

    def __init__(self, policy: Policy | int | str, **options: Unpack[Options]) -> None:
        self.policy = policy if isinstance(policy, Policy) else Policy(parse_budget(policy))
        self.events: list[Event] = []
        self._options = options
        self._sizer = Sizer(options.get("tokenizer"))
        self._turns: int | None = None
        self._sent = 0
        self._uncounted = 0  # what the provider counted and we did not: tools, its template, its own tokenizer

    def tokens(self, history: formats.History) -> int:
        """The input's size, corrected by the provider's last report."""
        return self._size(history) + self._uncounted

    def prepare(self, history: Any, incoming: int = 0) -> Any:
        """The history to keep and send. `incoming` is the size of input that is about to be added."""
        reason = self.policy.due(self.tokens(history), self._turns, incoming)
        if reason:
            history = self._compact(history, reason, incoming)
        self._turns = None if self._turns is None else self._turns + 1
        self._sent = self._size(history)
        return history

    def observe(self, usage: Any) -> None:
        """Take in the provider's usage, or its whole response, for the input that `prepare` last returned."""
        reported = input_tokens(usage)
        # A server that counts less has left out cached or truncated tokens. Far more is a sum over a tool loop.
        if reported is not None and self._sent <= reported <= self.policy.window:
            self._uncounted = reported - self._sent

    def compact(self, history: Any) -> Any:
        """Compact now."""
        return self._compact(history, "demand", 0)

    def _size(self, history: formats.History) -> int:
        return self._sizer.conversation(formats.read(history, self._options.get("format")))

    def _compact(self, history: Any, reason: str, incoming: int) -> Any:
        options: Options = {**self._options, "trigger": reason}
        done = compact_within(history, self.policy.without(self._uncounted + incoming), **options)
        self._turns = 0
        if done.changed:
            self.events.append(done.event)
            self._sizer = Sizer(self._sizer.tokenizer)  # forget the counts of what has gone
        return done.history
