"""Where a conversation may be cut: a step is a reply with its results, or a message that stands alone."""

from msgspec import Struct

from pruner.history.actions import Action, action_of
from pruner.history.errors import MalformedHistory
from pruner.history.model import Conversation, Message, Part
from pruner.history.outcomes import reports_failure


class Exchange(Struct):
    """A call and, once it is answered, its result and the message that holds it."""

    call: Part
    action: Action
    result: Part | None = None
    holder: Message | None = None
    failed: bool = False


class Step(Struct):
    messages: list[Message]
    exchanges: list[Exchange]

    @property
    def role(self) -> str:
        return self.messages[0].role

    @property
    def is_open(self) -> bool:
        return any(exchange.result is None for exchange in self.exchanges)

    @property
    def is_pinned(self) -> bool:
        return any(part.pinned for message in self.messages for part in message.parts)

    @property
    def reply(self) -> str:
        return "\n".join(filter(None, (message.text for message in self.messages if message.role == "assistant")))


def steps_of(conversation: Conversation) -> list[Step]:
    """Pair calls with results. Only the last step may still wait for one."""
    steps: list[Step] = []
    waiting: list[Exchange] = []
    for message in conversation.messages:
        results = message.having("result")
        replying = message.role == "assistant" and bool(steps) and steps[-1].messages[-1].role == "assistant"
        if not steps or not (results or waiting or replying or message.role == "tool"):
            steps.append(Step([], []))
        steps[-1].messages.append(message)
        for result in results:
            exchange = next((each for each in waiting if not result.id or each.call.id in (result.id, "")), None)
            if exchange is not None:
                waiting.remove(exchange)
            elif conversation.format == "ollama":  # which takes a result with no call
                call = Part("call", "{}", name=str(message.raw.get("tool_name") or "tool"))
                steps[-1].exchanges.append(exchange := Exchange(call, action_of(call)))
            else:
                raise MalformedHistory(
                    f"message {message.index + 1} answers {result.id!r}, but no such call is waiting"
                )
            exchange.result, exchange.holder = result, message
            exchange.failed = result.failed or reports_failure(exchange.action.kind, result.text)
        interrupts = message.role == "user" or (message.role == "assistant" and conversation.format != "responses")
        if waiting and interrupts and not results and not (replying and conversation.format == "anthropic"):
            call = waiting[0].call
            raise MalformedHistory(f"message {message.index + 1} comes before the result of {call.id or call.name!r}")
        asked = [Exchange(call, action_of(call)) for call in message.having("call")]
        steps[-1].exchanges += asked
        waiting += asked
    return steps
