"""`ctxprune state`."""

from pathlib import Path
from typing import Literal

import click

from pruner import tokens
from pruner.cli.options import BUDGET, output_options, tokenizer_options
from pruner.cli.streams import emit, read_input
from pruner.errors import PrunerError

_file = click.option(
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default=".agent/state.json",
    show_default=True,
    help="The state file.",
)


@click.group()
def command() -> None:
    """Keep a session's rules, decisions and progress in .agent/state.json.

    Run it from the project's root.

    \b
    Examples:
      ctxprune state update session.jsonl
      ctxprune state add rule "Never edit the migrations."
      ctxprune state resume
    """


@command.command()
@click.argument("history", metavar="[HISTORY|-]", required=False)
@_file
def update(history: str | None, path: Path) -> None:
    """Merge a conversation into the state. With none, accept the files as they are now."""
    from pruner.history import logs, state

    given = logs.loads(read_input(history, logs.MAX_HISTORY_BYTES), history, whole=True) if history else None
    saved = state.update(path, given, root=Path())
    click.echo(
        f"{path}: {len(saved.rules)} rules, {len(saved.decisions)} decisions, {len(saved.files)} files", err=True
    )


@command.command()
@click.argument("kind", type=click.Choice(["rule", "decision"]))
@click.argument("text")
@_file
def add(kind: Literal["rule", "decision"], text: str, path: Path) -> None:
    """Add a rule or a decision, and print its id."""
    from pruner.history import state

    click.echo(state.add(path, kind, text).id)


@command.command()
@click.argument("entry", metavar="ID|TEXT")
@_file
def retire(entry: str, path: Path) -> None:
    """Retire a rule or a decision. No later update brings it back."""
    from pruner.history import state

    click.echo(f"retired {state.retire(path, entry).id}", err=True)


@command.command("list")
@_file
def list_entries(path: Path) -> None:
    """List the rules and decisions with their ids."""
    from pruner.history import state
    from pruner.history.markers import clip

    saved = state.load(path)
    for entry in saved.rules + saved.decisions:
        click.echo(f"{entry.id}  {'(retired) ' * entry.retired}{clip(entry.text, 100)}")


@command.command()
@click.option("-b", "--budget", type=BUDGET, default="3k", help="Default 3k. Rules are never cut to fit it.")
@_file
@tokenizer_options
@output_options
def resume(budget: int, path: Path, tokenizer: str | None, model: str | None, output: Path | None, copy: bool) -> None:
    """Print a prompt that takes up the work."""
    from pruner.history import state

    counter = tokens.load(tokenizer, model)
    prompt = state.resume_prompt(state.load(path), budget, root=Path(), tokenizer=counter, grow=False)
    emit(prompt + "\n", output, copy)


@command.command()
@_file
def check(path: Path) -> None:
    """Fail if a recorded file has changed since the last update. For pre-commit."""
    from pruner.history import state

    if stale := state.stale_files(state.load(path), Path()) if path.exists() else []:
        raise PrunerError(f"{path} is stale, as {', '.join(stale)} changed: run `ctxprune state update`")
