"""`ctxprune uninstall`."""

from pathlib import Path

import click

from pruner.agents import install
from pruner.cli.install import agent_options, carry_out


@click.command()
@agent_options
def command(agent: str, project: bool, dry_run: bool) -> None:
    """Remove what `install` added to an agent, and nothing else."""
    carry_out(install.plan_uninstall(install.place_of(agent, Path.cwd() if project else None)), dry_run)
