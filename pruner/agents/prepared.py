"""A view made by the hook, and released inside Codex's sandbox to a command that could read the file.

The agent's own `cat` still does the reading, so the user's rules and sandbox judge it as before.
"""

import sys
from zlib import crc32


def seal(expected: bytes, view: str) -> bytes:
    return _fingerprint(expected) + f"{view}\n".encode()


def release(prepared: str) -> int:
    """Print the view if stdin holds the text that it was made from."""
    given = _fingerprint(sys.stdin.buffer.read())
    with open(prepared, "rb") as file:
        if file.readline() != given:
            return 1
        sys.stdout.buffer.write(file.read())
    return 0


def _fingerprint(data: bytes) -> bytes:
    return b"%d %d\n" % (len(data), crc32(data))
