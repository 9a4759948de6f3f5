"""`ctxprune find`"""

import click

from pruner.cli.selection import file_options
from pruner.cli.streams import emit
from pruner.packing.find import find


@click.command()
@click.argument("name")
@file_options
def command(name: str, paths: tuple[str, ...], include: tuple[str, ...], exclude: tuple[str, ...]) -> None:
    """List a symbol's definitions and references.

    \b
    Example:
      ctxprune find Session.save src/
    """
    emit("".join(f"{usage}\n" for usage in find(name, paths, include=include, exclude=exclude)))
