"""`ctxprune rank`"""

from pathlib import Path
from typing import Any

import click
import msgspec

from pruner.cli.selection import file_options, task_options
from pruner.cli.streams import emit, progress_bar, task_text
from pruner.packing.api import rank
from pruner.packing.results import RankedSymbol

_REASONS = 4


@click.command()
@task_options
@file_options
@click.option("--top", type=click.IntRange(min=1), default=20, show_default=True, help="How many symbols to list.")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(
    paths: tuple[str, ...], task: str | None, task_file: str | None, history: Path | None, format: str, **options: Any
) -> None:
    """List symbols in order, with the reasons for each.

    \b
    Example:
      ctxprune rank src/ --task "sessions expire too early" --top 10
    """
    with progress_bar() as progress:
        symbols = rank(paths, task=task_text(task, task_file, history), progress=progress, **options)
    lines = (_describe(place, symbol) for place, symbol in enumerate(symbols, 1))
    emit(msgspec.json.encode(symbols).decode() + "\n" if format == "json" else "".join(lines))


def _describe(place: int, symbol: RankedSymbol) -> str:
    where = f"{symbol.path}:{symbol.start_line}-{symbol.end_line}"
    reasons = "; ".join(list(symbol.signals)[:_REASONS]) or "nothing sets it apart"
    return f"{place:2}. {symbol.name} ({symbol.kind}, {symbol.score:.2g})  {where}\n    {reasons}\n"
