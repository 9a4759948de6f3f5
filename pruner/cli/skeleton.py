"""`ctxprune skeleton`"""

from typing import TYPE_CHECKING

import click

from pruner import tokens
from pruner.cli.options import BUDGET, output_options, tokenizer_options
from pruner.cli.streams import emit, read_input
from pruner.errors import PrunerError
from pruner.packing.cutting import cut

if TYPE_CHECKING:
    from pathlib import Path


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option("--budget", type=BUDGET, help="The most tokens to print.")
@click.option("--task", help="Keep whole the bodies that matter to this.")
@click.option("--language", metavar="NAME", help="For stdin, or a file whose name does not tell.")
@tokenizer_options
@output_options
def command(
    file: str,
    budget: int | None,
    task: str | None,
    language: str | None,
    tokenizer: str | None,
    model: str | None,
    output: "Path | None",
    copy: bool,
) -> None:
    """Cut one file to signatures, types and exports.

    \b
    Examples:
      ctxprune skeleton src/app.py --task "fix the retry delay"
      git show main:src/app.py | ctxprune skeleton - --language python
    """
    counter = tokens.load(tokenizer, model) if tokenizer or model else None
    path, text = (None, read_input(file)) if file == "-" else (file, None)
    result = cut(path, text=text, language=language, budget=budget, task=task, tokenizer=counter)
    if text and not result.language and budget is None:
        raise PrunerError("stdin has no file name to tell its language: give --language, such as --language python")
    emit(result.text, output, copy)
