"""The user's private folders, and writes that are whole or absent."""

import os
from pathlib import Path


def cache_dir() -> Path:
    """For what can be rebuilt."""
    import platformdirs

    return _private(platformdirs.user_cache_path("ctxprune", appauthor=False))


def data_dir() -> Path:
    """For what cannot be rebuilt, such as archived originals."""
    import platformdirs

    return _private(platformdirs.user_data_path("ctxprune", appauthor=False))


def _private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_atomic(path: Path, data: bytes, mode: int = 0o600) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
