"""Counts with a tokenizer.json, from a file or from the Hugging Face hub."""

import json
from pathlib import Path

from pruner.errors import PrunerError

try:
    import huggingface_hub
    import tokenizers
except ImportError as error:
    raise PrunerError('this tokenizer needs an extra: in the clone, run pip install ".[tokenizers]"') from error


class FileTokenizer:
    def __init__(self, name: str, definition: bytes) -> None:
        self.name = name
        try:
            text = definition.decode(json.detect_encoding(definition))
            self._tokenizer = tokenizers.Tokenizer.from_str(text).compile()
        except ValueError as error:
            raise PrunerError(f"{name}: not a tokenizer.json ({error})") from error

    def count(self, text: str) -> int:
        whole = text.encode(errors="replace").decode()  # lone surrogates cannot be passed on
        try:
            # A file may ask for truncation or padding, and either would falsify the count.
            encoding = self._tokenizer.encode(
                whole, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
            )
        except ValueError as error:
            raise PrunerError(f"{self.name}: {error}") from error
        return len(encoding)


def from_file(path: str, name: str | None = None) -> FileTokenizer:
    try:
        definition = Path(path).read_bytes()
    except OSError as error:
        raise PrunerError(f"{path}: {(error.strerror or 'unreadable').lower()}") from error
    return FileTokenizer(name or path, definition)


def from_hub(repository: str) -> FileTokenizer:
    """Downloads once. After that the hub is not asked again, so counts stay the same and work offline."""
    try:
        path = huggingface_hub.try_to_load_from_cache(repository, "tokenizer.json")
        if not isinstance(path, str):
            path = huggingface_hub.hf_hub_download(repository, "tokenizer.json")
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise PrunerError(
            f"could not fetch the tokenizer of {repository} from Hugging Face ({type(error).__name__}): "
            "check the name and your access, or give --tokenizer a tokenizer.json or a margin such as o200k_base+40%"
        ) from error
    return from_file(path, repository)
