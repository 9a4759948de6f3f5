"""`ctxprune mcp`."""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from pruner import tokens
from pruner.cli.options import BUDGET, tokenizer_options
from pruner.errors import PrunerError


@click.command()
@click.argument("roots", nargs=-1, type=click.Path(exists=True, file_okay=False, resolve_path=True))
@click.option("--budget", type=BUDGET, help="For calls of pack and read that give none.")
@tokenizer_options
def command(roots: tuple[str, ...], budget: int | None, tokenizer: str | None, model: str | None) -> None:
    """Serve pack, read, show and find to an MCP client over stdio.

    The tools read nothing outside ROOTS, by default the current folder. Relative paths start from the first root.
    """
    if find_spec("mcp") is None:
        raise PrunerError('the MCP server is an extra: run `pip install ".[mcp]"` in the clone')
    here = Path.cwd().resolve()
    # Desktop clients start servers in such places.
    if not roots and (here == here.parent or Path.home().resolve().is_relative_to(here)):
        raise PrunerError(f"{here} is not a project; name the folders to serve: ctxprune mcp FOLDER...")
    from pruner.agents.mcp_server import build

    counter = tokens.load(tokenizer, model) if tokenizer or model else None
    roots = roots or (str(here),)
    os.chdir(roots[0])
    build(roots, counter, budget).run()
