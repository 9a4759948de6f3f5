"""The settings that point each client at the proxy."""

import json

from pruner.proxy.plan import DEFAULT_WINDOW
from pruner.proxy.upstream import Address

_CLAUDE_CODE_WINDOW = 200_000  # what it assumes behind a base URL


def client_settings(url: str, upstream: Address, window: int | None, local: str | None) -> str:
    """`local` names the kind of local server, if the upstream is one."""
    # A base such as .../backend-api/codex is whole; a bare host still lacks its /v1.
    v1 = f"{url}/v1" if upstream.root.count("/") == 2 or upstream.root != upstream.base else url
    size = f"{window or DEFAULT_WINDOW:,} tokens" + ("" if window else " (set it with --window)")
    if local:
        size = f"as {local} reports it" + (f", at most {size}" if window else "")
    sections = {
        f"ctxprune proxy: {url} -> {upstream.base}": [f"window: {size}"],
        "Claude Code (environment)": _claude_code(url, window, local),
        "Codex (top of ~/.codex/config.toml)": _codex(v1, upstream),
        "Pi (~/.pi/agent/models.json)": _pi(url, v1, upstream),
        "SDKs (environment)": [f"ANTHROPIC_BASE_URL={url}", f"OPENAI_BASE_URL={v1}", f"OLLAMA_HOST={url}"],
    }
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())


def _claude_code(url: str, window: int | None, local: str | None) -> list[str]:
    lines = [
        f"ANTHROPIC_BASE_URL={url}",
        "CLAUDE_CODE_GATEWAY_HINT_HEADERS=1  # marks its own compaction requests",
    ]
    if local:
        return [*lines, "CLAUDE_CODE_ATTRIBUTION_HEADER=0  # keeps the prompt's start the same, for the server's cache"]
    lines.append("ENABLE_TOOL_SEARCH=true  # or a base URL makes it send every MCP tool's schema")
    if (window or 0) > _CLAUDE_CODE_WINDOW:
        lines.append("ANTHROPIC_MODEL='opus[1m]'  # without [1m] it compacts by itself before 200k")
    return lines


def _codex(v1: str, upstream: Address) -> list[str]:
    if upstream.host in ("api.openai.com", "chatgpt.com"):
        return [f'openai_base_url = "{v1}"']
    provider = f'name = "ctxprune", base_url = "{v1}", wire_api = "responses"'
    return [
        'model_provider = "ctxprune"',
        f"model_providers.ctxprune = {{ {provider} }}",
        '# if the server needs a key, add env_key = "ITS_VARIABLE" inside the braces',
    ]


def _pi(url: str, v1: str, upstream: Address) -> list[str]:
    providers: dict[str, object] = {"anthropic": {"baseUrl": url}, "openai": {"baseUrl": v1}}
    if upstream.host not in ("api.anthropic.com", "api.openai.com"):
        providers["local"] = {"baseUrl": v1, "api": "openai-completions", "apiKey": "none", "models": [{"id": "MODEL"}]}
    entries = ",\n".join(f'  "{name}": {json.dumps(provider)}' for name, provider in providers.items())
    return ['{"providers": {', *entries.splitlines(), "}}"]
