"""`ctxprune PATH...`"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
import msgspec

from pruner import tokens
from pruner.cli.options import BUDGET, emit, output_options, tokenizer_options
from pruner.cli.selection import file_options, progress_bar, task_options, task_text
from pruner.packing.api import pack
from pruner.packing.render import count_by_reason
from pruner.packing.results import Pack
from pruner.source.settings import Format, settings_for

_ROUTINE = ("binary", "translation", "lock file", "minified", "generated", "vendored", "link")
_NAMED = 5


@click.command()
@click.option("--budget", type=BUDGET, help="The most tokens to print, such as 8000 or 16k (the default).")
@task_options
@file_options
@click.option("--format", type=click.Choice(get_args(Format)), help="markdown (the default), xml or json.")
@click.option("--report", metavar="FILE.html", type=click.Path(), help="Also write a page of what was kept, and why.")
@tokenizer_options
@output_options
def command(
    paths: tuple[str, ...],
    task: str | None,
    task_file: str | None,
    history: Path | None,
    format: Format | None,
    report: str | None,
    tokenizer: str | None,
    model: str | None,
    output: Path | None,
    copy: bool,
    **options: Any,
) -> None:
    """Fit files and folders into a token budget. The word `pack` may be left out.

    \b
    Examples:
      ctxprune src/ --budget 16k
      ctxprune . --task "add rate limiting to login" --copy
      pytest 2>&1 | ctxprune . --task-file - --budget 8k
      ctxprune . --diff main --format xml -o review.xml
    """
    format = format or settings_for(paths[0] if paths else ".").format
    counter = tokens.load(tokenizer, model) if tokenizer or model else None
    run: Callable[..., Pack] = pack
    if report:
        from pruner.report import check_target, write_pack_report

        check_target(report, output, task_file, history, *paths)
        run = partial(write_pack_report, report)
    with progress_bar() as progress:
        text = task_text(task, task_file, history)
        result = run(paths, task=text, format=format, tokenizer=counter, progress=progress, **options)
    emit(msgspec.json.encode(result).decode() + "\n" if format == "json" else result.text, output, copy)
    click.echo(_report(result), err=True)


def _report(result: Pack) -> str:
    shown = len(result.files)
    parts = [f"{result.tokens:,} of {result.budget:,} tokens, from {shown:,} of {shown + result.omitted:,} files"]
    if result.skipped:
        unusual = [each.path for each in result.skipped if each.reason not in _ROUTINE]
        parts.append(f"skipped {count_by_reason(result.skipped)}" + f" ({_some(unusual)})" * bool(unusual))
    if result.unparsed:
        parts.append(f"the parser failed on {_some(list(result.unparsed))}")
    return f"ctxprune: {'; '.join(parts)}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + ", ..." * (len(names) > _NAMED)
