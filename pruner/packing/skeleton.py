"""Skeletons, as the library offers them."""

import os

from pruner.packing.cutting import cut
from pruner.packing.results import Skeleton
from pruner.tokens import Tokenizer


def skeleton(
    path: str | os.PathLike[str] | None = None,
    *,
    text: str | None = None,
    language: str | None = None,
    budget: int | str | None = None,
    task: str | None = None,
    tokenizer: str | Tokenizer | None = None,
) -> Skeleton:
    """Cut a file, or `text`, to its skeleton. A task keeps the bodies that matter to it; a budget is never passed."""
    return Skeleton(*cut(path, text=text, language=language, budget=budget, task=task, tokenizer=tokenizer))
