"""The options that `pack` and `rank` share: which files, and for what task."""

from pathlib import Path

import click

from pruner.cli.options import F, together


def file_options(function: F) -> F:
    return together(
        click.argument("paths", nargs=-1, type=click.Path(readable=False)),
        click.option("--include", multiple=True, metavar="GLOB", help="Only files that match. May be repeated."),
        click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out what matches. May be repeated."),
    )(function)


def task_options(function: F) -> F:
    return together(
        click.option("--task", help="What you are about to do: a line, an issue, a traceback or a diff."),
        click.option("--task-file", type=click.Path(readable=False), help="Read the task from a file; - is stdin."),
        click.option("--history", type=click.Path(path_type=Path), help="Take the task from a conversation."),
        click.option("--focus", multiple=True, metavar="PATH|SYMBOL", help="Put this first. May be repeated."),
        click.option("--diff", metavar="REF", help="Put first what has changed since this git revision."),
    )(function)
