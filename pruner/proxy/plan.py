"""What goes upstream for one request."""

from dataclasses import dataclass

from pruner.history.policy import Policy
from pruner.proxy.apis import Json
from pruner.proxy.chat import Chat
from pruner.proxy.gauge import Gauge
from pruner.proxy.prefix import Checkpoint
from pruner.proxy.store import Answered, Turn

DEFAULT_WINDOW = 128_000
LEAST_WINDOW = 256


@dataclass(frozen=True)
class Settings:
    window: int | None = None  # a local server's own window lowers it
    reserve: int | None = None  # room for the reply
    threshold: int | None = None
    exempt: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    chat: Chat
    keys: list[bytes]
    gauge: Gauge
    window: int
    last: Turn | None  # the request that this one continues
    turn: Turn
    checkpoint: Checkpoint | None
    tokens: int  # in the model's tokens, as well as we know
    is_measured: bool = False  # the server itself said so

    @property
    def messages(self) -> list[Json]:
        return self.checkpoint.apply(self.chat.messages) if self.checkpoint else self.chat.messages

    @property
    def body(self) -> Json:
        return self.chat.with_messages(self.messages) if self.checkpoint else self.chat.body

    @property
    def counted(self) -> int:
        return self.turn.fixed + self.turn.sent

    @property
    def scale(self) -> float:
        return max(1.0, self.tokens / max(1, self.counted))

    @property
    def cannot_fit(self) -> bool:
        """A margin, or another conversation's ratio, is a guess and no ground for refusing a request."""
        if self.is_measured:
            return self.tokens > self.window
        least = self.tokens if self.last and self.last.reported else self.counted
        return least > self.window and not self.chat.compacts_itself

    def policy(self, settings: Settings, scale: float = 1.0) -> Policy:
        """With a scale, in our own tokens."""
        window = max(LEAST_WINDOW // 2, min(self.window, self.turn.window or self.window))
        reserve = settings.reserve or self.chat.reply_limit
        if reserve and reserve > window // 2:
            # Agents ask for the longest reply that the model can give, often more than the whole window.
            reserve = window // 2 if settings.reserve else window // 8

        def ours(tokens: int | None) -> int | None:
            return None if tokens is None else max(1, int(tokens / scale))

        return Policy(max(8, int(window / scale)), output=ours(reserve), threshold=ours(settings.threshold))

    def answered(self) -> Answered:
        turn, last = self.turn, self.last
        original, original_repeated, sent_repeated = turn.fixed + turn.original, 0, 0
        if last and (last.model, last.tokenizer) == (turn.model, turn.tokenizer):
            original_repeated = min(original, last.fixed + last.original)
            kept = last.sent if last.checkpoint == turn.checkpoint else 0
            sent_repeated = min(self.counted, last.fixed + kept)
        return Answered(
            turn.time,
            turn.conversation,
            idle=turn.time - last.time if last else None,
            original=round(original * self.scale),
            original_repeated=round(original_repeated * self.scale),
            sent=round(self.counted * self.scale),
            sent_repeated=round(sent_repeated * self.scale),
        )
