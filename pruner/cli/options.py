"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from pruner.errors import PrunerError
from pruner.tokens import parse_budget

if TYPE_CHECKING:
    from pathlib import Path

F = TypeVar("F", bound=Callable[..., object])


def _tokens(value: str | int) -> int:
    try:
        return parse_budget(value)
    except PrunerError as error:
        raise click.BadParameter(str(error)) from error


BUDGET = click.types.FuncParamType(_tokens)
BUDGET.name = "tokens"


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def tokenizer_options(function: F) -> F:
    """Adds the parameters `tokenizer` and `model`."""
    return together(
        click.option(
            "--tokenizer",
            metavar="NAME|FILE|URL",
            help="o200k_base (default), cl100k_base, a tokenizer.json, a Hugging Face name or a llama.cpp server.",
        ),
        click.option("--model", metavar="NAME", help="Count in this model's tokens."),
    )(function)


def _path(_context: click.Context, _option: click.Parameter, name: str | None) -> "Path | None":
    if name is None:
        return None
    from pathlib import Path  # a twentieth of a skeleton's run

    return Path(name)


def output_options(function: F) -> F:
    """Adds the parameters `output` and `copy`, for `emit`."""
    return together(
        click.option("-o", "--output", type=click.Path(dir_okay=False), callback=_path, help="Write to this file."),
        click.option("--copy", is_flag=True, help="Copy to the clipboard instead of printing."),
    )(function)
