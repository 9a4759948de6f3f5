"""Budgets and token counts."""

import functools
import re
from collections.abc import Callable
from typing import Protocol

from pruner.errors import PrunerError

DEFAULT = "o200k_base"
BUNDLED = (DEFAULT, "cl100k_base")


class Tokenizer(Protocol):
    @property
    def name(self) -> str: ...

    def count(self, text: str) -> int: ...


def parse_budget(budget: str | int) -> int:
    """Read `16000`, `16,000`, `16k`, `1.5k` or `1m`."""
    match = re.fullmatch(r"(\d{1,3}(?:[,_]\d{3}){1,3}|\d{1,12})(?:(\.\d{1,6})?([km]))?", str(budget).strip().lower())
    if match:
        whole, fraction, unit = match.groups("")
        tokens = round(float(re.sub("[,_]", "", whole) + fraction) * {"": 1, "k": 1000, "m": 1_000_000}[unit])
        if tokens > 0:
            return tokens
    raise PrunerError(f"{budget!r} is not a number of tokens: give one above zero, such as 16000 or 16k")


def load(name: str | None = None, model: str | None = None) -> Tokenizer:
    """The named tokenizer, or the model's, or the default."""
    if name in BUNDLED or not (name or model):
        return _bundled(name or DEFAULT)
    from pruner.tokens import models

    return models.resolve(name, model)


def resolve(tokenizer: str | Tokenizer | None) -> Tokenizer:
    return load(tokenizer) if tokenizer is None or isinstance(tokenizer, str) else tokenizer


def estimator(tokenizer: Tokenizer) -> Callable[[str], int]:
    """A quick count for pricing single lines, since a model's own tokenizer may be a server."""
    return (tokenizer if tokenizer.name in BUNDLED else load()).count


@functools.cache
def _bundled(name: str) -> Tokenizer:
    from pruner.tokens.bundled import BundledTokenizer

    return BundledTokenizer(name)
