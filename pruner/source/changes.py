"""What has changed since a git revision."""

import os
import subprocess

from pruner.errors import PrunerError
from pruner.source.paths import label_of


def changes_since(revision: str, folder: str) -> tuple[str, list[str]]:
    """The diff, and the files that count as new. Paths are relative to the folder.

    Those are the untracked files, and changed notebooks, whose diffs hold outputs and number the lines of JSON.
    """
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--unified=0", "--dst-prefix=b/")
    compare = (*options, "--end-of-options", revision, "--")
    diff = _git(folder, "diff", *compare, ":(exclude,icase)*.ipynb").decode(errors="replace")
    new = b"" if ".." in revision else _git(folder, "ls-files", "-z", "--others", "--exclude-standard")
    new += _git(folder, "diff", "--name-only", "-z", *compare, ":(icase)*.ipynb")
    return diff, [label_of(os.fsdecode(name)) for name in new.split(b"\0") if name]


def _git(folder: str, *args: str) -> bytes:
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *args]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except OSError as error:
        raise PrunerError("--diff needs git, which was not found") from error
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise PrunerError(f"--diff: git says: {cause}")
    return done.stdout
