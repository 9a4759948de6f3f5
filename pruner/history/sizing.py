"""How large a conversation is, and what takes the room."""

from collections import Counter
from functools import cache

from msgspec import Struct

from pruner import tokens
from pruner.history import formats
from pruner.history.markers import SUMMARY_START, clip
from pruner.history.model import Conversation, Fate, Format, Message, Part
from pruner.history.steps import Step, steps_of

_MESSAGE_TOKENS = 4
_PART_KINDS = {"call": "arguments", "reasoning": "reasoning", "media": "media"}


class Stats(Struct, frozen=True):
    tokens: int
    by_kind: dict[str, int]
    messages: tuple[Fate, ...]


class Sizer:
    """Counts each distinct text once."""

    def __init__(self, tokenizer: tokens.Tokenizer | str | None) -> None:
        self.tokenizer = tokens.resolve(tokenizer)
        self.count = cache(self.tokenizer.count)

    def part(self, part: Part) -> int:
        return self.count(part.text) + part.estimate + (self.count(part.name) if part.kind == "call" else 0)

    def message(self, message: Message) -> int:
        joints = max(0, len(message.having("text")) - 1)
        return _MESSAGE_TOKENS + joints + sum(map(self.part, message.parts))

    def frame(self, conversation: Conversation) -> Counter[str]:
        """The parts of a request that are outside its messages."""
        body, sizes = conversation.body or {}, Counter[str]()
        if system := body.get("system") or body.get("instructions"):
            sizes["system"] = self.message(formats.message(-1, {"role": "system", "content": formats.plain(system)}))
        tools = formats.plain(body.get("tools") or body.get("functions") or [])
        if loaded := [tool for tool in tools if not (isinstance(tool, dict) and tool.get("defer_loading"))]:
            sizes["tools"] = self.count(formats.to_json(loaded))
        return sizes

    def conversation(self, conversation: Conversation) -> int:
        return self.frame(conversation).total() + sum(map(self.message, conversation.messages))

    def kinds(self, message: Message, step: Step) -> Counter[str]:
        """A message's tokens by kind."""
        results = {id(exchange.result): exchange.action.kind for exchange in step.exchanges}
        own = "summary" if message.text.startswith(SUMMARY_START) else message.role.replace("tool", "result")
        own = "tools" if message.raw.get("type") == "additional_tools" else own
        sizes = Counter[str]()
        for part in message.parts:
            sizes[results.get(id(part)) or _PART_KINDS.get(part.kind, own)] += self.part(part)
            if part.kind == "result" and part.estimate:
                sizes.update({results.get(id(part), own): -part.estimate, "media": part.estimate})
        sizes[max(sizes, key=sizes.__getitem__, default=own)] += self.message(message) - sizes.total()
        return sizes

    def stats(self, conversation: Conversation, steps: list[Step]) -> Stats:
        by_kind, fates = self.frame(conversation), []
        for step in steps:
            for message in step.messages:
                sizes = self.kinds(message, step)
                by_kind += sizes
                calls = [
                    each.action.label for each in step.exchanges if each.holder is message or each.call in message.parts
                ]
                label = clip(message.text or "; ".join(calls), 80)
                total = sizes.total()
                fates.append(Fate(message.index, message.role, sizes.most_common(1)[0][0], label, total, total, "kept"))
        return Stats(by_kind.total(), dict(by_kind.most_common()), tuple(fates))


def size(
    history: formats.History, *, format: Format | None = None, tokenizer: tokens.Tokenizer | str | None = None
) -> int:
    """Tokens in a request or in any run of messages: 4 a message, plus text, tool names, arguments and media."""
    return Sizer(tokenizer).conversation(formats.read(history, format))


def stats(
    history: formats.History, *, format: Format | None = None, tokenizer: tokens.Tokenizer | str | None = None
) -> Stats:
    """What is using the window, by kind and by message."""
    conversation = formats.read(history, format)
    return Sizer(tokenizer).stats(conversation, steps_of(conversation))
