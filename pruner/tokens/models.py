"""The tokenizer that `--tokenizer` names, or that `--model` implies."""

import functools
import math
import os
import re
from dataclasses import dataclass
from typing import TypeVar

from pruner.errors import PrunerError
from pruner.tokens import BUNDLED, DEFAULT, Tokenizer, load

Found = TypeVar("Found")

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")

# Each table is searched in order, with the model's name in lower case and without a provider's prefix.
_EXACT = {
    r"(ft:)?gpt-(4|3\.?5)(-|:|$)": "cl100k_base",
    r"(ft:)?((chat)?gpt-(4o|4\.\d|[5-9]|oss)|o[1-9](-|$)|codex-)": DEFAULT,
}
_HUB = {
    r"qwen-?2": "Qwen/Qwen2.5-7B-Instruct",
    r"qwen-?3(?!\.)": "Qwen/Qwen3-8B",
    r"smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    r"deepseek-v3": "deepseek-ai/DeepSeek-V3",
    r"phi-?4(:|$)": "microsoft/phi-4",
}
_MARGINS = {
    r".*claude-(3|[a-z]+-4([-.][0-6])?(-\d{8}|$))": 1.3,
    r".*(claude|opus|sonnet|haiku|fable|mythos)": 1.6,  # from Opus 4.7 on, the same text takes more tokens
    r"gemini|grok": 1.4,
}
_OTHER_MARGIN = 1.4


@dataclass(frozen=True)
class Estimate:
    """Stands in for a tokenizer that we do not have: another's count, times a margin."""

    base: Tokenizer
    margin: float

    @property
    def name(self) -> str:
        return f"{self.base.name}+{self.margin - 1:.0%}"

    def count(self, text: str) -> int:
        return math.ceil(self.base.count(text) * self.margin)


def resolve(name: str | None, model: str | None) -> Tokenizer:
    """A named tokenizer wins over the model's."""
    if name:
        return _named(name)
    model = model or ""
    if _is_location(model):
        return _named(model)
    offline = without_download(model)
    if _lookup(_EXACT, model) or _lookup(_MARGINS, model):
        return offline
    if _HUB_NAME.fullmatch(model):
        return _from_hub(model)
    repository = _lookup(_HUB, model)
    return _from_hub(repository) if repository else offline


def without_download(model: str) -> Tokenizer:
    """The closest that the bundled vocabularies come to a model's tokenizer. It touches no file and no network."""
    if exact := _lookup(_EXACT, model):
        return load(exact)
    return Estimate(load(), _lookup(_MARGINS, model) or _OTHER_MARGIN)


def _lookup(table: dict[str, Found], model: str) -> Found | None:
    bare = model.lower().rpartition("/")[2]
    return next((value for pattern, value in table.items() if re.match(pattern, bare)), None)


def _is_location(name: str) -> bool:
    return "://" in name or name.lower().endswith(".json") or os.path.isfile(os.path.join(name, "tokenizer.json"))


def _named(name: str) -> Tokenizer:
    if "://" in name:
        from pruner.tokens.server import ServerTokenizer

        return ServerTokenizer(name)
    if _is_location(name) or os.path.exists(name):
        from pruner.tokens.huggingface import from_file

        return from_file(os.path.join(name, "tokenizer.json") if os.path.isdir(name) else name)
    if _HUB_NAME.fullmatch(name):
        return _from_hub(name)
    if padded := re.fullmatch(r"(\w+)\+(\d{1,3})%", name):
        return Estimate(load(padded[1]), 1 + int(padded[2]) / 100)
    raise PrunerError(
        f"unknown tokenizer {name!r}: give {', '.join(BUNDLED)}, a tokenizer.json, a Hugging Face name "
        "(owner/model) or a llama.cpp server's URL; for a model's name, use --model"
    )


@functools.cache
def _from_hub(repository: str) -> Tokenizer:
    from pruner.tokens.huggingface import from_hub

    return from_hub(repository)
