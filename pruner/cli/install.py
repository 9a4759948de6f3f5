"""`ctxprune install`."""

from pathlib import Path

import click

from pruner.agents import install
from pruner.agents.hook import AGENTS
from pruner.agents.settings import Change
from pruner.cli.options import together

agent_options = together(
    click.argument("agent", type=click.Choice(AGENTS)),
    click.option("--project", is_flag=True, help="Use the settings of the current folder, not the user's."),
    click.option("--dry-run", is_flag=True, help="Print the changes and make none."),
)


def carry_out(changes: list[Change], dry_run: bool) -> None:
    for change in changes:
        if dry_run:
            click.echo(change.diff())
        else:
            change.apply()
            click.echo(f"{'Removed' if change.after is None else 'Wrote'} {change.path}")
    if not changes:
        click.echo("Nothing to change.")


@click.command()
@agent_options
@click.option("--no-mcp", is_flag=True, help="Add the hooks only.")
def command(agent: str, project: bool, dry_run: bool, no_mcp: bool) -> None:
    """Add trimmed reads, memory and the MCP tools to an agent.

    Existing settings are kept, and running it again changes nothing.
    """
    place = install.place_of(agent, Path.cwd() if project else None)
    carry_out(install.plan_install(place, install.own_program(), mcp=not no_mcp and install.has_mcp()), dry_run)
    if not (no_mcp or install.has_mcp()):
        click.echo('The MCP tools were left out. For them, run `pip install ".[mcp]"` in the clone, then this again.')
    if dry_run:
        return
    if agent == "codex":
        click.echo("Codex skips hooks until you trust them: start `codex`, enter /hooks and trust those of ctxprune.")
    click.echo(f"Restart the agent. `ctxprune doctor {agent}` checks each piece.")
