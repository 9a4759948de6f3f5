"""Running other tools with an empty environment, a scratch home and no network. Linux only.

`--peers DIR` holds `aider/bin/python`, `ast-outline/bin/ast-outline`, `npm/node_modules/.bin/repomix`
and `probe/probe`.
"""

import os
import sys
from pathlib import Path

from tests.vocabularies import as_published

CTXPRUNE = Path(sys.executable).with_name("ctxprune")
_O200K_CACHE_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"  # where tiktoken, which aider counts with, looks


def leave_the_network() -> None:
    """Start this script again in a namespace that has only loopback."""
    if "ISOLATED" not in os.environ:
        os.execvpe("unshare", ["unshare", "-rn", *sys.orig_argv], os.environ | {"ISOLATED": "1"})


def environment(home: Path) -> dict[str, str]:
    if not (home / _O200K_CACHE_NAME).exists():
        (home / _O200K_CACHE_NAME).write_bytes(as_published("o200k_base"))
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "TIKTOKEN_CACHE_DIR": str(home),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "PYTHONHASHSEED": "0",
    }
