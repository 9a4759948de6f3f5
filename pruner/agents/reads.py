"""Which reads may be trimmed. It is decided before the core is imported."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pruner.agents.session import Session

MIN_BYTES = 8_000
MAX_BYTES = 2_000_000
# Prose, data and notebooks. Whether any other file has a grammar is for the core to say, which takes longer.
_NOT_CODE = (
    ".md .mdx .mdc .markdown .rst .txt .adoc .org .tex .json .jsonl .ipynb .yaml .yml .toml .ini .cfg .xml"
    " .csv .tsv .log .lock .diff .patch .html .svg .png .jpg .jpeg .gif .webp .pdf .jsonc .geojson .webmanifest"
)
_INSTRUCTIONS = (
    r"[\\/]\.\w+rules$|[\\/]\.\w+[\\/](?:agent[\\/])?(?:rules|skills|prompts|instructions|commands|agents)[\\/]"
)


def is_large_source(path: str, size: int) -> bool:
    return (
        MIN_BYTES <= size <= MAX_BYTES
        and os.path.splitext(path)[1].lower() not in _NOT_CODE.split()
        and not re.search(_INSTRUCTIONS, path)
    )


def may_trim(session: Session, path: str) -> bool:
    """Whether this is the first whole read of a large source file."""
    if os.environ.get("CTXPRUNE_TRIM") == "off" or not os.path.isfile(path):
        return False
    record = session.record(path)
    return not (record and record["fresh"]) and is_large_source(path, os.path.getsize(path))
