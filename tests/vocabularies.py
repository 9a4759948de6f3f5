from pathlib import Path

from pruner.tokens.vocabulary import FOLDER


def as_published(name):
    """A bundled vocabulary with its lines in order of rank, as tiktoken has it."""
    lines = Path(FOLDER, f"{name}.tiktoken").read_bytes().lstrip().splitlines(keepends=True)
    return b"".join(sorted(lines, key=lambda line: int(line.split()[1])))
