"""The few shapes of shell command that are understood. Anything else is left alone."""

import os
import re

# One word that no shell expands: plain, in single quotes, or in double quotes with nothing special inside.
_NAME = r"""(?P<name>[\w./@+,][\w./@+,:=%-]*|'[^'\n-][^'\n]*'|"[^"\n$`\\!-][^"\n$`\\!]*")"""
_CAT = rf"(?:cat|(?P<numbered>cat -n|nl -ba))(?: --)? +{_NAME}"
_SED = r"""sed -n ['"]?(?P<first>\d+),(?P<last>\d+)p['"]?"""
_WRITE = rf"(?:(?<![>&=-])>\|?|\btee +|(?P<cd>\bcd +))[ \t]*{_NAME}"


def whole_read(command: str) -> tuple[str, bool] | None:
    """The file that a plain `cat` prints, and whether its lines are numbered."""
    found = re.fullmatch(_CAT, command.strip())
    return found and (_unquoted(found), bool(found["numbered"]))


def ranged_read(command: str) -> tuple[str, int, int] | None:
    if "sed -n" not in command:
        return None
    found = re.fullmatch(rf"{_SED} +{_NAME}", command.strip()) or re.fullmatch(rf"{_CAT} \| {_SED}", command.strip())
    return found and (_unquoted(found), int(found["first"]), int(found["last"]))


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
