"""`ctxprune doctor`."""

from collections.abc import Iterator
from pathlib import Path

import click

from pruner.agents.doctor import Finding, examine, installed_program
from pruner.agents.hook import AGENTS
from pruner.agents.install import place_of
from pruner.errors import PrunerError


@click.command()
@click.argument("agent", type=click.Choice(AGENTS), required=False)
def command(agent: str | None) -> int:
    """Say whether each installed piece works, by trying it on a sample.

    The exit status is 1 if a piece fails, or if the agent that you name has nothing installed.
    """
    failed = False
    for name in [agent] if agent else AGENTS:
        click.echo(name)
        for piece, status, detail in _findings(name, required=bool(agent)):
            click.echo(f"  {status:7}{piece:15}{detail}")
            failed |= status == "FAILED"
    return int(failed)


def _findings(agent: str, required: bool) -> Iterator[Finding]:
    found = False
    for place in {place.hooks: place for place in (place_of(agent, Path.cwd()), place_of(agent))}.values():
        try:
            if program := installed_program(place):
                found = True
                yield from examine(place, program)
        except PrunerError as error:
            found = True
            yield Finding("settings", "FAILED", str(error))
    if not found:
        yield Finding("settings", "FAILED" if required else "off", f"not installed; run `ctxprune install {agent}`")
