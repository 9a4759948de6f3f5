"""Which files take part, and a cheap way to tell that the answer has not changed."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from pruner.errors import PrunerError
from pruner.source import kinds
from pruner.source.kinds import Role
from pruner.source.paths import ancestors, is_inside, label_of
from pruner.source.walker import IGNORE_FILES, walk

UNSETTLED = 0  # the stamp of a file that may change again within its clock's tick
_ABSENT = 1


class Selection(Struct, frozen=True):
    """What the user asked for. Labels are relative to `base`."""

    roots: tuple[str, ...]
    base: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class Found(Struct, frozen=True, array_like=True, gc=False):
    label: str
    location: bytes
    role: Role
    asked_for: bool


class Skipped(Struct, frozen=True, array_like=True, gc=False):
    """A file or folder that takes no part, and why."""

    path: str
    reason: str


class Listing(Struct, frozen=True, array_like=True):
    files: list[Found]
    skipped: list[Skipped]
    watched: list[bytes]  # every folder and rule file that shaped this listing
    stamps: list[int]

    def is_current(self) -> bool:
        return UNSETTLED not in self.stamps and stamps_of(self.watched) == self.stamps


def select(paths: Sequence[str], include: Iterable[str] = (), exclude: Iterable[str] = ()) -> Selection:
    for path in paths:
        if not os.path.exists(path):
            raise PrunerError(f"{label_of(path)}: no such file or folder")
    roots, base = sorted({os.path.realpath(path) for path in paths}), os.path.realpath(os.getcwd())
    if not all(is_inside(root, base) for root in roots):
        try:
            base = os.path.commonpath([root if os.path.isdir(root) else os.path.dirname(root) for root in roots])
        except ValueError as error:
            raise PrunerError("the paths are on different drives: pack each drive by itself") from error
    return Selection(tuple(roots), base, tuple(include), tuple(exclude))


def stamps_of(locations: Iterable[bytes], since: int | None = None) -> list[int]:
    """A number for each path that changes when it does. Nobody can set a change time back."""
    now, stamps = since or time.time_ns(), []
    for location in locations:
        try:
            status = os.stat(location)
        except OSError:
            stamps.append(_ABSENT)
            continue
        changed, modified = status.st_ctime_ns, status.st_mtime_ns
        tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
        unsettled = now - tick < changed < now + 60e9 or now - tick < modified < now + 60e9
        stamps.append(UNSETTLED if unsettled else hash((status.st_size, modified, changed, status.st_ino)))
    return stamps


def list_files(selection: Selection) -> Listing:
    started, seen = time.time_ns(), _Walk(selection)
    for root in selection.roots:
        seen.add_root(root)
    watched = [os.fsencode(path) for path in dict.fromkeys([*seen.watched, *_global_rule_files()])]
    files = [seen.files[label] for label in sorted(seen.files)]
    skipped = [Skipped(*entry) for entry in sorted(seen.skipped.items()) if entry[0] not in seen.files]
    return Listing(files, skipped, watched, stamps_of(watched, started))


class _Walk:
    def __init__(self, selection: Selection) -> None:
        self.files: dict[str, Found] = {}
        self.skipped: dict[str, str] = {}
        self.watched: list[str] = []
        self._selection = selection
        self._prefix = len(os.path.join(selection.base, ""))
        self._root_prefix = 0
        self._roles: dict[str, Role] = {selection.base: "source"}
        self._included, self._excluded = _matcher(selection.include), _matcher(selection.exclude)
        self._asked_for = _matcher([pattern for pattern in selection.include if _is_specific(pattern)])

    def add_root(self, root: str) -> None:
        if not os.path.isdir(root):
            self.watched.append(root)
            self._add_file(root, os.stat(root).st_mode, asked_for=True)
            return
        if not _is_utf8(root):
            raise PrunerError(f"{label_of(root)}: the path is not in UTF-8. Rename the folder, or name its files")
        self._root_prefix = len(os.path.join(root, ""))
        self._open(root, is_root=True)
        above = ancestors(root)
        self.watched += [os.path.join(folder, name) for folder in above[1:] for name in IGNORE_FILES]
        repository = next((folder for folder in above if os.path.exists(os.path.join(folder, ".git"))), None)
        if repository:
            self._watch_git(repository)
        walk(root, bool(repository), self._visit)

    def _visit(self, entry: Path) -> bool:
        """Record the entry, and say whether the walker can leave it."""
        path = str(entry)
        name = entry.name
        try:
            mode = os.lstat(path).st_mode
        except OSError:
            return True
        is_folder = stat.S_ISDIR(mode)
        if kinds.is_tool_folder(name):
            self._watch_git(os.path.dirname(path))
        elif self._matches(self._excluded, path + "/" * is_folder):
            pass
        elif is_folder:
            return not self._enter(path)
        elif not self._selection.include or self._matches(self._included, path):
            self._add_file(path, mode, self._matches(self._asked_for, path))
        return True

    def _enter(self, path: str) -> bool:
        name = os.path.basename(path)
        reason = kinds.reason_to_skip_folder(name)
        if reason and not any(name in pattern.split("/") for pattern in self._selection.include):
            self.skipped[f"{self._label(path)}/"] = reason
            return False
        return self._open(path, is_root=False)

    def _open(self, folder: str, is_root: bool) -> bool:
        self.watched.append(folder)
        try:
            names = os.listdir(folder)
        except OSError as error:
            self.skipped[f"{self._label(folder)}/"] = (error.strerror or "unreadable").lower()
            return False
        if "pyvenv.cfg" in names and not is_root:
            self.skipped[f"{self._label(folder)}/"] = "vendored"
            return False
        self.watched += [os.path.join(folder, name) for name in IGNORE_FILES if name in names]
        for name in names:
            # The walker cannot hand these over, so whether they are ignored is unknown.
            if not _is_utf8(name):
                self.skipped[self._label(os.path.join(folder, name))] = "name not in UTF-8, read only if named"
        return True

    def _add_file(self, path: str, mode: int, asked_for: bool) -> None:
        label, (folder, name) = self._label(path), os.path.split(path)
        if stat.S_ISLNK(mode):
            inside = any(is_inside(os.path.realpath(path), root) for root in self._selection.roots)
            self.skipped[label] = "link" if inside else "link that leaves the roots"
        elif not stat.S_ISREG(mode):
            self.skipped[label] = "not a regular file"
        elif kinds.is_secret_file(path):
            self.skipped[label] = kinds.SECRET
        elif not asked_for and (reason := kinds.reason_to_skip_name(name)):
            self.skipped[label] = reason
        elif asked_for or label not in self.files:
            self.files[label] = Found(label, os.fsencode(path), kinds.role_of_file(name, self._role(folder)), asked_for)

    def _role(self, folder: str) -> Role:
        if folder not in self._roles:
            self._roles[folder] = kinds.role_of_folder(folder, self._role(os.path.dirname(folder)))
        return self._roles[folder]

    def _label(self, path: str) -> str:
        return label_of(path[self._prefix :])

    def _matches(self, matcher: Callable[[str], bool] | None, path: str) -> bool:
        """A pattern may be written from the working folder or from the root."""
        return bool(matcher and (matcher(path[self._prefix :]) or matcher(path[self._root_prefix :])))

    def _watch_git(self, folder: str) -> None:
        store = os.path.join(folder, ".git")
        if link := re.match(r"gitdir: (.+)", _small_text(store)):  # a worktree or a submodule
            store = os.path.join(folder, link[1])
            store = os.path.join(store, _small_text(os.path.join(store, "commondir")).strip())
        self.watched.append(os.path.join(store, "info", "exclude"))


def _is_utf8(name: str) -> bool:
    return name.isascii() or not re.search("[\ud800-\udfff]", name)


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool] | None:
    if not patterns:
        return None
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise PrunerError(f"bad --include or --exclude pattern: {error}") from error


def _is_specific(pattern: str) -> bool:
    """`*.min.js` and `api/client.go` ask for files that are otherwise skipped; `*.js` and `src` do not."""
    name = pattern.rpartition("/")[2]
    return bool(kinds.reason_to_skip_name(name) or re.fullmatch(r"[^*?\[]+\.\w+", name))


def _global_rule_files() -> list[str]:
    home = os.path.expanduser("~")
    git = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git")
    configs = [os.path.join(home, ".gitconfig"), os.path.join(git, "config"), "/etc/gitconfig"]
    named = [name for path in configs for name in re.findall(r'(?i)excludesfile\s*=\s*"?([^"\n]+)', _small_text(path))]
    return [*configs, os.path.join(git, "ignore"), *(os.path.expanduser(name.strip()) for name in named)]


def _small_text(path: str) -> str:
    return os.fsdecode(Path(path).read_bytes()) if os.path.isfile(path) and os.access(path, os.R_OK) else ""
