"""Changing other programs' settings files while keeping what is in them."""

import copy
import difflib
import json
import re
import stat
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from pruner.errors import PrunerError
from pruner.source.secrets import mask
from pruner.storage import write_atomic

Settings = MutableMapping[str, Any]

_BOM = "\ufeff"


@dataclass(frozen=True)
class Change:
    """`after` is None for a file to delete."""

    path: Path
    before: str
    after: str | None

    def diff(self) -> str:
        """Only the changed lines: these files also hold keys."""
        old, new = (mask(text or "").splitlines() for text in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm=""))

    def apply(self) -> None:
        if self.after is None:
            self.path.unlink()
            return
        target = self.path.resolve()  # a link into a dotfiles folder stays a link
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        write_atomic(target, self.after.encode(errors="backslashreplace"), mode)
        target.chmod(mode)


def read(path: Path) -> str:
    """The text as it is, with its byte order mark and line ends; empty if there is no file."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise PrunerError(f"{path}: not UTF-8, which the agent needs; nothing was changed") from error


def load(path: Path) -> Settings:
    return _parse(path, read(path))


def edit(path: Path, update: Callable[[Settings], None]) -> list[Change]:
    """What `update` would change in a JSON or TOML file: one change or none."""
    before = read(path)
    settings = _parse(path, before)
    original = _plain(settings)
    try:
        update(settings)
    except (AttributeError, TypeError, ValueError) as error:
        raise PrunerError(f"{path}: its hooks or MCP servers have an unknown layout; nothing was changed") from error
    if _plain(settings) == original:
        return []
    after = _dump(path, settings, before)
    if _plain(_parse(path, after)) != _plain(settings):
        raise PrunerError(f"{path}: its layout cannot be edited safely; nothing was changed")
    if "\r\n" in before:
        after = re.sub(r"\r?\n", "\r\n", after)
    return [Change(path, before, _BOM * before.startswith(_BOM) + after)]


def add(settings: Settings, table: str, name: str, entry: dict[str, Any]) -> None:
    if table not in settings:
        settings[table] = {name: entry}
    elif isinstance(settings, tomlkit.TOMLDocument) and any(
        key and key.key == table and key.is_dotted() for key, _ in settings.body
    ):
        # Among dotted keys, tomlkit would write a header that takes in the keys after it.
        inline = tomlkit.inline_table()
        inline.update(entry)
        settings[table][name] = inline
    else:
        settings[table][name] = entry


def _plain(settings: Settings) -> Settings:
    return settings.unwrap() if isinstance(settings, tomlkit.TOMLDocument) else copy.deepcopy(settings)


def _parse(path: Path, text: str) -> Settings:
    text = text.removeprefix(_BOM)
    try:
        settings = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.rstrip() or "{}")
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise PrunerError(f"{path}: not valid {path.suffix[1:].upper()} ({error}); nothing was changed") from error
    if not isinstance(settings, dict):
        raise PrunerError(f"{path}: not a JSON object; nothing was changed")
    return settings


def _dump(path: Path, settings: Settings, before: str) -> str:
    if path.suffix == ".toml":
        after = tomlkit.dumps(settings)
        return after.rstrip() + "\n" if after.strip() else ""
    indent = re.search(r"^[ \t]+(?=\")", before, re.MULTILINE)
    ending = "\n" if before.endswith("\n") or not before else ""
    return json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + ending
