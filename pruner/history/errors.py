"""The ways in which a conversation is refused."""

from pruner.errors import PrunerError


class MalformedHistory(PrunerError):
    """The input is not a valid conversation. The text names the message or line."""


class CannotFit(PrunerError):
    """What must stay word for word is larger than the budget."""

    def __init__(self, needed: int, budget: int) -> None:
        super().__init__(needed, budget)
        self.needed = needed
        self.budget = budget

    def __str__(self) -> str:
        return (
            f"cannot fit in {self.budget:,} tokens: what is never cut (the user's words, and any system prompt "
            f"and tools) needs {self.needed:,}"
        )
