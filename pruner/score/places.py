"""Places that a task points at: stack frames, compiler errors, links, paths and the hunks of a diff."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

_PATH = r"(?<![\w.@+/\\-])((?:[A-Za-z]:)?[\w.@+/\\-]{1,300}\.[A-Za-z]\w{0,9})"
_FUNCTION = r"(?P<function>[\w.<>$#]{1,200})"
# Python prints the innermost frame last.
_PYTHON_FRAMES = (
    rf'File "(?P<path>[^"\n]{{1,300}})", line (?P<line>\d{{1,9}})(?:,? in {_FUNCTION})?',
    rf"^\s*(?:File )?(?P<path>\S{{1,300}}\.py)(?::(?P<line>\d{{1,9}}))?[,:]? in {_FUNCTION}",
)
_OTHER_FRAMES = (
    r"^\s*at (?:[\w.@]{1,80}/{1,2})?(?P<package>[\w.$]{1,300})\.[\w$]+\.(?P<function>[\w$<>]+)"
    r"\((?P<path>\w+\.\w+):(?P<line>\d{1,9})\)",
    r"^\s*at (?:async |new )?(?:(?P<function>[^\s(]{1,200}) (?:\[as \w+\] )?\()?"
    r"(?P<path>[^()\n]{1,300}?):(?P<line>\d{1,9})(?::\d+)?\)?$",
    r"^\t(?P<path>\S{1,300}\.go):(?P<line>\d{1,9})",
    rf"^\s*(?:from )?(?P<path>\S{{1,300}}\.rb):(?P<line>\d{{1,9}}):in [`']{_FUNCTION}",
)
_MENTION = _PATH + r"(?:(?::\[?|#L|\(|,? line |:line )(\d{1,9}))?"
_DIFF_FILE = r"(?m)^\+\+\+ \"?(?:[bw]/)?([^\t\n\"]+)"


class Place(NamedTuple):
    kind: Literal["frame", "line", "change", "file"]
    path: str
    line: int = 0
    function: str = ""


def frames_in(line: str) -> tuple[Place, bool] | None:
    """The stack frame on a line, and whether its language prints the innermost frame last."""
    if "." not in line or not re.search(r":\d|line \d|\.py in ", line):
        return None
    for pattern in (*_PYTHON_FRAMES, *_OTHER_FRAMES):
        if match := re.search(pattern, line):
            parts = match.groupdict("")
            path = f"{parts['package'].replace('.', '/')}/{parts['path']}" if "package" in parts else parts["path"]
            function = re.split(r"[.#]", parts.get("function", ""))[-1]
            return Place("frame", path, int(parts["line"] or 0), function), pattern in _PYTHON_FRAMES
    return None


def mentions_in(text: str) -> Iterator[Place]:
    for path, line in re.findall(_MENTION, text):
        yield Place("line", path, int(line)) if line else Place("file", path)


def changes_in(diff: str) -> Iterator[Place]:
    """Each added line, and the line after each removal, numbered as in the new file."""
    if "\n+++ " not in diff:
        return
    parts = re.split(_DIFF_FILE, diff)
    for path, hunks in zip(parts[1::2], parts[2::2], strict=True):
        number = 0
        for line in hunks.split("\n"):
            if header := re.match(r"@@ -\S+ \+(\d{1,9})", line):
                number = max(1, int(header[1]))
            elif number and line[:1] in ("+", "-", " ", "") and not line.startswith("--- "):
                if line[:1] in ("+", "-"):
                    yield Place("change", path.strip(), number)
                number += line[:1] != "-"
            elif line[:1] != "\\":
                number = 0


class Paths:
    """Finds files by paths from other machines, which agree with ours only at the end."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._by_name: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for file, label in enumerate(labels):
            self._by_name[label.rpartition("/")[2]].append((file, label))

    def matching(self, path: str) -> list[int]:
        parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")][::-1]
        best, found = 0, list[int]()
        for file, label in self._by_name.get(parts[0], ()) if parts else ():
            ours = label.split("/")[::-1]
            whole = min(len(ours), len(parts))
            shared = next((depth for depth in range(whole) if ours[depth] != parts[depth]), whole)
            # `numpy/core/base.py` is not our `base.py`, but `/app/server.js` may well be `src/server.js`.
            is_library = any(part in ("site-packages", "node_modules") or "python3" in part for part in parts)
            if (shared == whole or shared > 1 or not is_library) and shared >= best:
                found = [*found, file] if shared == best else [file]
                best = shared
        return found
