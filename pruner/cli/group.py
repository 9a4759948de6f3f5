"""The commands. Each is a module, imported when it is used."""

import importlib
import os
from typing import TYPE_CHECKING

import click

from pruner.cli import COMMANDS
from pruner.errors import PrunerError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"pruner.cli.{cmd_name}").command
        command.name = cmd_name
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`ctxprune PATH…` is short for `ctxprune pack PATH…`."""
        if args and args[0] not in (*COMMANDS, "-h", "--help", "--version"):
            if args[0].isalpha() and not os.path.lexists(args[0]):
                import difflib

                for close in difflib.get_close_matches(args[0], COMMANDS, n=1, cutoff=0.7):
                    raise PrunerError(f"{args[0]}: no such file or command. Did you mean `ctxprune {close}`?")
            args = ["pack", *args]
        return super().parse_args(ctx, args)


@click.group(
    "ctxprune",
    cls=_Commands,
    subcommand_metavar="PATH... | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="ctxprune-code", prog_name="ctxprune")
def cli() -> None:
    """Fit code and conversations into a model's context window.

    With paths and no command, it packs them: `ctxprune pack --help` has the options.

    \b
    Examples:
      ctxprune src/ --budget 16k --task "add rate limiting to login"
      ctxprune skeleton src/app.py
      ctxprune show src/app.py:120-188
      ctxprune compact history.json --budget 8k
    """


def dispatch(args: list[str]) -> tuple[int, str]:
    """The exit status, and what was wrong with the arguments."""
    try:
        status = cli.main(args or ["--help"], prog_name="ctxprune", standalone_mode=False)
        return status if isinstance(status, int) else 0, ""
    except click.Abort:
        return 130, ""
    except click.ClickException as error:
        return error.exit_code, error.format_message()
