"""What `ctxprune PATH...` does, once its options are read."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from pruner import tokens
from pruner.cli.streams import emit, progress_bar, task_text
from pruner.packing.api import pack
from pruner.packing.render import count_by_reason
from pruner.packing.results import Pack
from pruner.source.settings import Format, settings_for

_ROUTINE = ("binary", "translation", "lock file", "minified", "generated", "vendored", "link")
_NAMED = 5


def print_pack(
    paths: Sequence[str],
    task: str | None = None,
    task_file: str | None = None,
    history: Path | None = None,
    format: Format | None = None,
    report: str | None = None,
    tokenizer: str | None = None,
    model: str | None = None,
    output: Path | None = None,
    copy: bool = False,
    **options: Any,
) -> None:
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
    if sys.stderr:
        print(_report(result), file=sys.stderr)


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
