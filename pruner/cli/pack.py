"""`ctxprune PATH...`"""

from typing import Any, get_args

import click

from pruner.cli.options import BUDGET, output_options, tokenizer_options
from pruner.cli.packing import print_pack
from pruner.cli.selection import file_options, task_options
from pruner.source.settings import Format


@click.command()
@click.option("--budget", type=BUDGET, help="The most tokens to print, such as 8000 or 16k (the default).")
@task_options
@file_options
@click.option("--format", type=click.Choice(get_args(Format)), help="markdown (the default), xml or json.")
@click.option("--report", metavar="FILE.html", type=click.Path(), help="Also write a page of what was kept, and why.")
@tokenizer_options
@output_options
def command(**options: Any) -> None:
    """Fit files and folders into a token budget. The word `pack` may be left out.

    \b
    Examples:
      ctxprune src/ --budget 16k
      ctxprune . --task "add rate limiting to login" --copy
      pytest 2>&1 | ctxprune . --task-file - --budget 8k
      ctxprune . --diff main --format xml -o review.xml
    """
    print_pack(**options)
