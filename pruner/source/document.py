"""One file, as it may be shown."""

import os

from pruner.errors import PrunerError
from pruner.source.kinds import is_secret_file
from pruner.source.paths import label_of
from pruner.source.secrets import mask
from pruner.source.text import MAX_FILE_BYTES, read_text, split_lines


def readable(text: str, path: str) -> str:
    """A notebook's cells, or any other file's own text."""
    if not path.lower().endswith(".ipynb") or not text.strip():
        return text
    from pruner.source.notebooks import script_of

    return script_of(text, path)


def masked_lines(path: str, text: str | None = None) -> list[str]:
    """The file's lines, or those of `text` if it is given, with secrets masked."""
    if path and (is_secret_file(path) or is_secret_file(os.path.realpath(path))):
        raise PrunerError(f"{label_of(path)} is a secret file, which ctxprune never prints")
    if text is None:
        text = read_text(path)
    elif len(text) > MAX_FILE_BYTES:
        raise PrunerError(f"the text is larger than {MAX_FILE_BYTES // 1_000_000} MB")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return split_lines(mask(readable(text, path), path))
