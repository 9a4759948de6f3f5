"""`ctxprune cache`"""

import click

from pruner.index.store import MAX_CACHE_BYTES, databases, remove
from pruner.storage import cache_dir


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
def command(action: str) -> None:
    """Show or clear the index cache. Archived conversations are kept elsewhere, and stay.

    \b
    Example:
      ctxprune cache clear
    """
    folder = cache_dir()
    if action == "clear":
        for path, _ in databases(folder):
            remove(path)
    found = databases(folder)
    size = sum(status.st_size for _, status in found)
    click.echo(f"{folder}\nindexes: {len(found)}, using {size / 1e6:.1f} of {MAX_CACHE_BYTES / 1e6:.0f} MB")
