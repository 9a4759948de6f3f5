"""For doors whose whole run is a few dozen milliseconds."""

import sys


def lighten_msgspec() -> None:
    """msgspec needs no typing_extensions, but imports it wherever it is installed, and with it `inspect`: 6 ms."""
    sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
