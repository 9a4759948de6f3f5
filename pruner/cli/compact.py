"""`ctxprune compact`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pruner import tokens
from pruner.cli.options import BUDGET, output_options, tokenizer_options
from pruner.cli.streams import emit, read_input
from pruner.errors import PrunerError

if TYPE_CHECKING:
    from pruner.history import Format, Stats
    from pruner.history.draft import SummaryPlace

_LARGEST_SHOWN = 5


@click.command()
@click.argument("history", metavar="HISTORY|-")
@click.option("-b", "--budget", type=BUDGET, help="The most tokens that the result may have, such as 16k.")
@click.option("--stats", "show_stats", is_flag=True, help="Show what is using the window. Needs no budget.")
@click.option("--exempt", multiple=True, metavar="TOOL", help="Never cut this tool's results. Takes * patterns.")
@click.option(
    "--summary-at",
    type=click.Choice(["end", "start"]),
    default="end",
    help="Put the summary and the user's rules just before the last turn (default), or where the old turns stood.",
)
@click.option(
    "--api", type=click.Choice(["anthropic", "openai", "responses", "ollama"]), help="The format, if not as detected."
)
@click.option(
    "--event", type=click.Path(dir_okay=False, path_type=Path), help="Write what went, as JSON, to this file."
)
@click.option(
    "--report", metavar="FILE.html", type=click.Path(), help="Also write a page of what was kept and removed."
)
@click.option("--summary-model", metavar="NAME", help="Let this model write the notes. They are checked before use.")
@click.option(
    "--summary-url", metavar="URL", help="Its OpenAI-compatible server. A key is read from CTXPRUNE_SUMMARY_KEY."
)
@click.option("--summary-window", type=BUDGET, default="32k", help="Its window (default 32k).")
@click.option("--summary-prompt", metavar="FILE", help="Instructions for it, in place of the built-in ones.")
@tokenizer_options
@output_options
def command(
    history: str,
    budget: int | None,
    show_stats: bool,
    exempt: tuple[str, ...],
    summary_at: "SummaryPlace",
    api: "Format | None",
    event: Path | None,
    report: str | None,
    tokenizer: str | None,
    model: str | None,
    output: Path | None,
    copy: bool,
    **summary: Any,
) -> None:
    """Fit a conversation into a budget, in the format that it came in.

    HISTORY is a JSON array of messages, a request body, or a saved log of Claude Code, Codex or Pi.

    \b
    Examples:
      ctxprune compact history.json --budget 16k -o smaller.json
      ctxprune compact session.jsonl --stats
    """
    import msgspec

    from pruner.history import Event, compact, formats, logs, stats

    if budget is None and not show_stats:
        raise click.UsageError("give --budget, or --stats to see what is using the window")
    for target in filter(None, (output, event)):
        if target.exists() and os.path.exists(history) and target.samefile(history):
            raise PrunerError(f"{history} is never changed in place: write to another file")
    if report:
        from pruner.report import check_target, write_history_report

        check_target(report, history, output, event)
    name = "stdin" if history == "-" else history
    given = logs.loads(read_input(history, logs.MAX_HISTORY_BYTES), name)
    counter = tokens.load(tokenizer, model)
    if budget is None:
        sizes = stats(given, format=api, tokenizer=counter)
        if report:
            uncut = Event("none", "demand", 0, sizes.tokens, sizes.tokens, messages=sizes.messages)
            write_history_report(report, [uncut], before=given, name=os.path.basename(name))
        emit(_table(sizes), output, copy)
        return
    done = compact(
        given,
        budget,
        format=api,
        tokenizer=counter,
        exempt=exempt,
        summary_at=summary_at,
        summarizer=_summarizer(**summary),
    )
    if report:
        write_history_report(report, [done.event], before=given, after=done.history, name=os.path.basename(name))
    emit(formats.to_json(done.history) + "\n", output, copy)
    if event:
        emit(formats.to_json(msgspec.to_builtins(done.event)) + "\n", event)
    if show_stats:
        click.echo(_table(stats(done.history, format=done.format, tokenizer=counter)), err=True)
    outcome = f"{done.tokens_before:,} → {done.tokens_after:,} tokens ({done.event.strategy})"
    unchanged = f"{done.tokens_before:,} tokens already fit in {budget:,}"
    click.echo("; ".join([outcome if done.changed else unchanged, *done.event.notes]), err=True)


def _summarizer(
    summary_model: str | None, summary_url: str | None, summary_window: int, summary_prompt: str | None
) -> Any:
    if not summary_model:
        if summary_url or summary_prompt:
            raise click.UsageError("--summary-url and --summary-prompt need --summary-model")
        return None
    from pruner.history import Summarizer

    prompt = read_input(summary_prompt) if summary_prompt else Summarizer.prompt
    key = os.environ.get("CTXPRUNE_SUMMARY_KEY")
    return Summarizer(summary_model, summary_url or Summarizer.url, key, prompt, summary_window)


def _table(stats: "Stats") -> str:
    rows = [f"{stats.tokens:,} tokens in {len(stats.messages):,} messages"]
    rows += [f"{size:>10,}  {size / stats.tokens:4.0%}  {kind}" for kind, size in stats.by_kind.items()]
    rows.append("Largest messages:")
    for each in sorted(stats.messages, key=lambda each: -each.tokens)[:_LARGEST_SHOWN]:
        label = "".join(filter(str.isprintable, each.label))
        rows.append(f"{each.tokens:>10,}  #{each.index + 1:<4} {each.kind}: {label}")
    return "\n".join(rows) + "\n"
