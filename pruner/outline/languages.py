"""Which languages there are, read from the headers of their query files."""

import os
import re
import sys
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple
from zlib import crc32

from pruner.errors import PrunerError

_HERE = os.path.dirname(__file__)
_SETTING = re.compile(r"^; ([a-z-]+): (.*?)\s*$", re.MULTILINE)
_HEADER = re.compile(r"(?:;.*\n)*")
_SHEBANG = re.compile(r"#!\s*(?:\S*/)?(?:env\s+(?:-\S+\s+|\w+=\S*\s+)*)?([A-Za-z_-]+)")
_WORD_LISTS = {"extensions", "filenames", "shebangs", "inherits", "self", "super"}
_PATTERN_LISTS = {"ignore", "ignore-on-error"}
_NOT_INHERITED = {"extensions", "filenames", "shebangs", "claims", "grammar", "inherits"}


class Language(NamedTuple):
    """A query file's settings and patterns. docs/adding-a-language.md explains each setting."""

    name: str
    patterns: str = ""
    grammar: str = ""
    inherits: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    filenames: tuple[str, ...] = ()
    shebangs: tuple[str, ...] = ()
    claims: str = ""
    comment: str = "{}"
    body_marker: str = ""
    constructors: str = ""
    private_names: str = ""
    exported_names: str = ""
    constant_names: str = ""
    ignore: tuple[str, ...] = ()
    ignore_on_error: tuple[str, ...] = ()
    harmless_error: str = ""
    unindented: str = ""
    indented: str = ""
    leads_on: str = ""
    prologue: str = ""
    filler: str = ""
    self: tuple[str, ...] = ()
    super: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Language({self.name!r})"

    def marker(self, start: int, end: int, kind: str) -> str:
        """The line that stands for lines `start` to `end`, without indentation."""
        if kind == "body" and self.body_marker:
            return self.body_marker.replace("{}", f"{start}-{end}")
        return self.comment.replace("{}", f"... {start}-{end}")


def language_for(path: str, first_line: str = "") -> Language | None:
    """The language of a file, by its name, its extension or its shebang."""
    name = path[max(path.rfind("/"), path.rfind("\\")) + 1 :].lower()
    known = _by_file_name()
    found = known.get(name) or known.get("*" + name[name.rfind(".") :])
    if found is None and (shebang := _SHEBANG.match(first_line)):
        return known.get("#!" + shebang[1])
    return found


def language_named(name: str) -> Language:
    """The language with this name or extension, such as `python` or `py`."""
    found = find_language(name)
    if found is None:
        raise PrunerError(f"unknown language {name!r}; choose from {', '.join(all_languages())}")
    return found


def find_language(name: str) -> Language | None:
    name = name.lower()
    return all_languages().get(name) or _by_file_name().get("*." + name.lstrip("."))


def dialect_of(language: Language, text: str) -> Language:
    """The language that claims this text from `language`, as C++ does a header with classes."""
    for other in all_languages().values():
        claimed, _, pattern = other.claims.partition(" ")
        if claimed == language.name and re.search(pattern, text, re.MULTILINE):
            return other
    return language


@cache
def all_languages() -> dict[str, Language]:
    """Files whose names start with `_` only hold patterns for others to inherit."""
    return {name: _load(name) for name in _query_files() if not name.startswith("_")}


@cache
def fingerprint() -> str:
    """Changes whenever a query or a grammar does."""
    parts = list(_query_files().values())
    packages = {"tree_sitter", "tree_sitter_language_pack"}
    packages.update(each.grammar.partition(".")[0] for each in all_languages().values() if "." in each.grammar)
    origins = [spec.origin for spec in map(find_spec, packages) if spec and spec.origin]
    # The folders of installed distributions carry their versions, and importlib.metadata is slow to import.
    for site in sorted({os.path.dirname(os.path.dirname(origin)) for origin in origins}):
        parts += sorted(name for name in os.listdir(site) if name.startswith("tree_sitter"))
    return f"{crc32('/'.join(parts).encode()):08x}"


def user_query_folder() -> str:
    fallback = os.environ.get("APPDATA", "") if sys.platform == "win32" else os.path.expanduser("~/.config")
    chosen = os.environ.get("XDG_CONFIG_HOME", "")
    return os.path.join(chosen if os.path.isabs(chosen) else fallback, "ctxprune", "queries")


@cache
def _query_files() -> dict[str, str]:
    package = os.path.dirname(_HERE)
    shipped = _entries(os.path.join(package, "queries"), ".scm") or _entries(
        os.path.join(os.path.dirname(package), "queries"), ".scm"
    )
    own = _entries(user_query_folder(), ".scm")
    return {entry.name.removesuffix(".scm"): _read(entry.path) for entry in shipped + own}


def _entries(folder: str, suffix: str) -> list[os.DirEntry[str]]:
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return []
    return sorted((entry for entry in os.scandir(folder) if entry.name.endswith(suffix)), key=lambda entry: entry.name)


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except (OSError, UnicodeError) as error:
        raise PrunerError(f"cannot read {path}: {error}") from error


def _load(name: str) -> Language:
    settings = {key.replace("-", "_"): value for key, value in _settings(name, ()).items()}
    for key in sorted(settings.keys() - Language._fields[1:]):
        raise PrunerError(f"{name}.scm: bad setting: {key.replace('_', '-')} is unknown")
    return Language(name, grammar=name)._replace(**settings)


def _settings(name: str, heirs: tuple[str, ...]) -> dict[str, Any]:
    if name in heirs or name not in _query_files():
        raise PrunerError(f"{heirs[-1]}.scm: cannot inherit from {name!r}")
    patterns = _query_files()[name]
    header = _HEADER.match(patterns)
    settings: dict[str, Any] = {}
    for key, value in _SETTING.findall(header[0] if header else ""):
        if key in _WORD_LISTS:
            settings[key] = (*settings.get(key, ()), *value.split())
        elif key in _PATTERN_LISTS:
            settings[key] = (*settings.get(key, ()), value)
        else:
            settings[key] = f"{settings[key]}|{value}" if key in settings else value
    for parent in settings.get("inherits", ()):
        inherited = _settings(parent, (*heirs, name))
        patterns += f"\n\n{inherited['patterns']}"
        settings = {key: value for key, value in inherited.items() if key not in _NOT_INHERITED} | settings
    return settings | {"patterns": patterns}


@cache
def _by_file_name() -> dict[str, Language]:
    known = {}
    for language in all_languages().values():
        keys = [name.lower() for name in language.filenames]
        keys += ["*" + extension.lower() for extension in language.extensions]
        keys += ["#!" + program for program in language.shebangs]
        known.update(dict.fromkeys(keys, language))
    return known
