"""The few shapes of shell command that are understood. Anything else is left alone."""

import os
import re
from collections.abc import Iterator

from pruner.agents.session import END

# One word that no shell expands: plain, in single quotes, or in double quotes with nothing special inside.
_NAME = r"""(?P<name>[\w./@+,][\w./@+,:=%-]*|'[^'\n-][^'\n]*'|"[^"\n$`\\!-][^"\n$`\\!]*")"""
_CAT = rf"(?:cat|(?P<numbered>cat -n|nl -ba))(?: --)? +{_NAME}"
_SED = r"""sed -n ['"]?(?P<first>\d+),(?P<last>\d+)p['"]?"""
_WRITE = rf"(?:(?<![>&=-])>\|?|\btee +|(?P<cd>\bcd +))[ \t]*{_NAME}"


def whole_read(command: str) -> tuple[str, bool] | None:
    """The file that a plain `cat` prints, and whether its lines are numbered."""
    found = re.fullmatch(_CAT, command.strip())
    return found and (_unquoted(found), bool(found["numbered"]))


def lines_read(command: str) -> Iterator[tuple[str, int, int]]:
    """Each file, with the first and last line, that a list of plain commands prints."""
    for step in re.split(r"&&|[;\n]", command) if "<<" not in command and "cd " not in command else ():
        step = step.strip()
        if "sed -n" in step:
            if found := re.fullmatch(rf"{_SED} +{_NAME}", step) or re.fullmatch(rf"{_CAT} \| {_SED}", step):
                yield _unquoted(found), int(found["first"]), int(found["last"])
        elif whole := whole_read(step):
            yield whole[0], 1, END


def overwritten(command: str) -> list[str]:
    """The files that a command empties with `>` or `tee`."""
    folder, names = "", []
    for found in re.finditer(_WRITE, command):
        name = os.path.join(folder, _unquoted(found))
        if found["cd"]:
            folder = name
        else:
            names.append(name)
    return names


def _unquoted(found: re.Match[str]) -> str:
    name = found["name"]
    name = name[1:-1] if name[0] in "'\"" else name
    return f"./{name}" if name.startswith("~") else name
