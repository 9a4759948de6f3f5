"""A view made by the hook, and released inside Codex's sandbox to a command that could read the file.

The agent's own `cat` still does the reading, so the user's rules and sandbox judge it as before. The
stored view is enciphered with the file's text, so it tells nothing to an agent that was refused the file.
This module runs as a script, `python -I -S prepared.py VIEW`, and may import only the standard library.
"""

import os
import sys
from hashlib import shake_256

_SALT_BYTES = 16
_PROOF = b"ctxprune view 1\n"


def seal(printed: bytes, view: str) -> bytes:
    salt = os.urandom(_SALT_BYTES)
    return salt + _masked(_PROOF + f"{view}\n".encode(), salt + printed)


def release(prepared: str) -> int:
    """Print the view if stdin holds the text that it was made from."""
    printed = sys.stdin.buffer.read()
    try:
        with open(prepared, "rb") as file:
            salt, sealed = file.read(_SALT_BYTES), file.read()
    except OSError:
        return 1
    view = _masked(sealed, salt + printed)
    if not view.startswith(_PROOF):
        return 1
    sys.stdout.buffer.write(view.removeprefix(_PROOF))
    return 0


def _masked(data: bytes, key: bytes) -> bytes:
    return (int.from_bytes(data) ^ int.from_bytes(shake_256(key).digest(len(data)))).to_bytes(len(data))


if __name__ == "__main__":
    sys.exit(release(sys.argv[1]))
