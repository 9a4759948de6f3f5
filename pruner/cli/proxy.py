"""`ctxprune proxy`"""

import logging

import click

from pruner.cli.options import BUDGET, tokenizer_options
from pruner.errors import PrunerError
from pruner.tokens import load


@click.command()
@click.option("--upstream", required=True, metavar="URL", help="The model's server, such as https://api.anthropic.com.")
@click.option("--window", type=BUDGET, help="The context window. Default: a local server's own, else 128k.")
@click.option("--port", type=click.IntRange(0, 65535), default=8414, show_default=True, help="0 takes a free one.")
@click.option("--reserve", type=BUDGET, help="Room kept for the reply. Default: the request's own limit.")
@click.option("--threshold", type=BUDGET, help="Compact at this size. Default: 65% of the window.")
@click.option("--exempt", multiple=True, metavar="TOOL", help="Never trim this tool's results. May be repeated.")
@click.option(
    "--max-body", type=click.IntRange(1), default=64, show_default=True, metavar="MB", help="Largest request."
)
@tokenizer_options
def command(
    upstream: str,
    window: int | None,
    port: int,
    reserve: int | None,
    threshold: int | None,
    exempt: tuple[str, ...],
    max_body: int,
    tokenizer: str | None,
    model: str | None,
) -> None:
    """Compact conversations between an agent and its model.

    It listens on 127.0.0.1 and prints the settings for each client. It speaks Anthropic Messages,
    OpenAI Chat Completions and Responses, and Ollama chat.
    """
    try:
        from pruner.proxy.plan import LEAST_WINDOW, Settings
        from pruner.proxy.server import serve
        from pruner.proxy.upstream import Address
    except ModuleNotFoundError as error:
        raise PrunerError(f'the proxy needs {error.name}: in the clone, run pip install ".[proxy]"') from error
    if window and window < LEAST_WINDOW:
        raise PrunerError(f"--window must be at least {LEAST_WINDOW} tokens; 32k means 32,000")
    if window and reserve and reserve > window // 2:
        raise PrunerError("--reserve can be at most half of --window")
    address = Address.parse(upstream)
    chosen = load(tokenizer, model) if tokenizer or model else None
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pruner").setLevel(logging.INFO)
    serve(address, port, Settings(window, reserve, threshold, exempt), chosen, max_body * 1_000_000, click.echo)
