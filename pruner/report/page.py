"""One HTML file. All that comes from the user travels as JSON, which the page's script sets as text."""

import base64
import hashlib
import json
import os
from pathlib import Path
from string import Template

import msgspec

from pruner.errors import PrunerError

PathLike = str | os.PathLike[str]

_ASSETS = Path(__file__).with_name("assets")


def check_target(file: PathLike, *others: PathLike | None) -> None:
    """Refuse a report that could not be written, or that would replace one of the run's `others` files."""
    path = Path(file)
    if path.suffix.lower() not in (".html", ".htm"):
        raise PrunerError(f"{path}: a report's name must end in .html")
    if not path.parent.is_dir():
        raise PrunerError(f"{path.parent}: no such folder")
    if os.path.realpath(path) in map(os.path.realpath, filter(None, others)):
        raise PrunerError(f"{path} is already used by this command: give the report another name")


def write_page(file: PathLike, data: msgspec.Struct, *scripts: str) -> None:
    style, script = _asset("page.css"), "".join(map(_asset, ("page.js", *scripts)))
    page = Template(_asset("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no `<` in it, no text can end the element that holds it.
        data=json.dumps(msgspec.to_builtins(data), separators=(",", ":")).replace("<", "\\u003c"),
    )
    Path(file).write_text(page, encoding="utf-8", newline="\n")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
