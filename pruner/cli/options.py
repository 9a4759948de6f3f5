"""Options and input and output that several commands share."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from pruner.errors import PrunerError
from pruner.source.text import MAX_FILE_BYTES, decode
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


def read_input(name: str, limit: int = MAX_FILE_BYTES) -> str:
    """A file that the user named, which may be a pipe; `-` is stdin."""
    try:
        with click.open_file(name, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise PrunerError(f"{name}: {(error.strerror or 'unreadable').lower()}") from error
    if len(data) > limit:
        raise PrunerError(f"{name}: larger than {limit // 1_000_000} MB")
    return decode(data, name)


def emit(text: str, output: "Path | None" = None, copy: bool = False) -> None:
    """Deliver a command's result."""
    if output:
        output.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
    if copy:
        import pyperclip

        try:
            pyperclip.copy(text)
        except pyperclip.PyperclipException as error:
            raise PrunerError("no clipboard was found: on Linux, install wl-clipboard or xclip") from error
    if not (output or copy):
        sys.stdout.write(text)  # click.echo would strip escape codes out of the user's code
        sys.stdout.flush()
