"""`ctxprune completion`"""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options.

    \b
    Examples:
      eval "$(ctxprune completion bash)"
      ctxprune completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "ctxprune", "_CTXPRUNE_COMPLETE").source())
