"""`ctxprune stats`"""

import time
from typing import TYPE_CHECKING, cast

import click

if TYPE_CHECKING:
    from pruner.history.model import Strategy
    from pruner.proxy.savings import Savings
    from pruner.proxy.store import Compacted

_AMOUNT = click.FloatRange(0, 1e6)


@click.command()
@click.option("--days", type=_AMOUNT, help="Only the last so many days.")
@click.option("--cache-read", type=_AMOUNT, default=0.1, show_default=True, help="Price of a cached token; plain is 1.")
@click.option("--cache-write", type=_AMOUNT, default=1.25, show_default=True, help="Price of writing one to the cache.")
@click.option("--cache-minutes", type=_AMOUNT, default=5, show_default=True, help="How long the cache lasts.")
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--report", metavar="FILE.html", type=click.Path(), help="Also write a page of the compactions.")
def command(
    days: float | None, cache_read: float, cache_write: float, cache_minutes: float, format_: str, report: str | None
) -> None:
    """Show the proxy's compactions, and what they saved."""
    import msgspec

    from pruner.proxy.savings import Prices, savings_of
    from pruner.proxy.store import default_path, read_ledger

    since = 0 if days is None else time.time() - days * 24 * 3600
    ledger = (entry for entry in read_ledger(default_path()) if entry.time >= since)
    savings = savings_of(ledger, Prices(cache_read, cache_write, cache_minutes * 60))
    if report:
        _write_report(report, savings.compactions)
    if format_ == "json":
        click.echo(msgspec.json.format(msgspec.json.encode(savings)))
    elif savings.requests or savings.compactions:
        click.echo("\n".join([*_compactions(savings.compactions), *_totals(savings)]))
        click.echo(f"Cost is in plain input tokens, with cache reads at {cache_read:g} and writes at {cache_write:g}.")
    else:
        click.echo("No requests have passed through `ctxprune proxy`.")


def _write_report(file: str, compactions: "list[Compacted]") -> None:
    from pruner.history.model import Event
    from pruner.report import write_history_report

    events = [
        Event(cast("Strategy", done.strategy), done.trigger, 0, done.before, done.after, done.removed)
        for done in compactions
    ]
    titles = [f"{_when(done)} · {done.conversation} · {done.model}" for done in compactions]
    write_history_report(file, events, name="The proxy's compactions", titles=titles)


def _when(done: "Compacted") -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(done.time))


def _compactions(compactions: "list[Compacted]") -> list[str]:
    rows = [["time", "conversation", "model", "trigger", "strategy", "before", "after", "removed"]]
    for done in compactions:
        largest = sorted(done.removed.items(), key=lambda item: -item[1])[:3]
        removed = ", ".join(f"{kind} {tokens:,}" for kind, tokens in largest)
        sizes = [f"{done.before:,}", f"{done.after:,}"]
        rows.append([_when(done), done.conversation, done.model, done.trigger, done.strategy, *sizes, removed])
    return [*_table(rows, numeric=(5, 6)), ""] if compactions else []


def _totals(savings: "Savings") -> list[str]:
    original, sent, reported = savings.original, savings.sent, savings.reported
    rows = [[f"{savings.requests:,} requests, {len(savings.compactions):,} compactions", "without", "with", "saved"]]
    for label, before, after in (
        ("input tokens", original.tokens, sent.tokens),
        ("input cost", original.cost, sent.cost),
    ):
        rows.append([label, f"{before:,.0f}", f"{after:,.0f}", f"{1 - after / before if before else 0:.0%}"])
    lines = [*_table(rows, numeric=(1, 2, 3)), ""]
    if reported.requests:
        lines.append(
            f"The upstream reported {reported.tokens:,} input tokens in {reported.requests:,} requests: "
            f"{reported.cache_read:,} read from its cache, {reported.cache_write:,} written; cost {reported.cost:,.0f}."
        )
    return lines


def _table(rows: list[list[str]], numeric: tuple[int, ...]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if at in numeric else str.ljust for at in range(len(widths))]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip() for row in rows
    ]
