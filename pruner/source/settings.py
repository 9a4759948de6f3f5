"""A project's settings file. It comes with the repository, so it can only choose among safe values."""

import os
from typing import Literal

import msgspec

from pruner.errors import PrunerError
from pruner.source.paths import ancestors, is_inside
from pruner.source.text import read_text

Format = Literal["markdown", "xml", "json"]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    budget: int | str = 16_000
    format: Format = "markdown"
    tokenizer: Literal["o200k_base", "cl100k_base"] | None = None  # a file or a server is for the user to name
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def settings_for(path: str) -> Settings:
    """The nearest `.ctxprune.toml` or `[tool.ctxprune]` at or above the path, within its repository."""
    for folder in ancestors(os.path.realpath(path)):
        for name in (".ctxprune.toml", "pyproject.toml"):
            file = os.path.join(folder, name)
            if os.path.isfile(file) and is_inside(os.path.realpath(file), folder) and (found := _read(file)):
                return found
        if os.path.exists(os.path.join(folder, ".git")):
            break
    return Settings()


def _read(file: str) -> Settings | None:
    text, shared = read_text(file), file.endswith("pyproject.toml")
    if shared and "tool.ctxprune" not in text:
        return None
    import tomllib

    try:
        table = tomllib.loads(text)
        return msgspec.convert(table.get("tool", {}).get("ctxprune", {}) if shared else table, Settings)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise PrunerError(f"{file}: {error}") from error
