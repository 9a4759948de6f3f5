"""How paths are written in output, and read back."""

import os
import re

from pruner.errors import PrunerError


def label_of(path: str) -> str:
    """A path on one line of valid text: control characters and stray bytes become `\\xNN`."""
    path = path.replace(os.sep, "/")
    return path if path.isprintable() else "".join(char if char.isprintable() else _escaped(char) for char in path)


def _escaped(char: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(char))


def path_of(label: str) -> str:
    if "\0" in label:
        raise PrunerError("a path cannot hold a NUL character")
    if os.path.lexists(label):
        return label
    return os.fsdecode(re.sub(rb"\\x(?!00)([0-9a-f]{2})", lambda match: bytes([int(match[1], 16)]), os.fsencode(label)))


def is_inside(path: str, folder: str) -> bool:
    """Both must already be resolved."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found
