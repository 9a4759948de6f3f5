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
            f"cannot fit in {self.budget:,} tokens: the system prompt, tools and the user's own words, "
            f"which are never cut, need {self.needed:,}"
        )
