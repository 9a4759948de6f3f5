"""`ctxprune show`"""

from pathlib import Path

import click

from pruner.cli.options import output_options
from pruner.cli.streams import emit
from pruner.recall import show


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="FILE:Symbol | FILE:120-180 | FOLDER | ID...")
@output_options
def command(targets: tuple[str, ...], output: Path | None, copy: bool) -> None:
    """Print in full what a marker left out.

    \b
    Examples:
      ctxprune show src/app.py:120-188
      ctxprune show src/app.py:Session.save
      ctxprune show h482913305716
    """
    emit("\n".join(map(show, targets)), output, copy)
