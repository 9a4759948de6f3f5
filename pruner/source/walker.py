"""Going through a folder by git's ignore rules."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

IGNORE_FILES = (".gitignore", ".ctxpruneignore")


def walk(root: str, in_repository: bool, visit: Callable[[Path], bool]) -> None:
    """Hand `visit` each entry that is not ignored. It says whether the entry can be left unopened.

    rignore swallows whatever is raised while it calls back, and drops that entry. So errors are carried out past it,
    and it runs in a thread of its own, where Ctrl-C and a caller's signal handlers raise nothing.
    """
    import rignore

    errors: list[BaseException] = []

    def can_leave(entry: Path) -> bool:
        try:
            return bool(errors) or visit(entry)
        except Exception as error:
            errors.append(error)
            return True

    def run() -> None:
        try:
            entries = rignore.walk(
                Path(root),
                ignore_hidden=False,
                read_ignore_files=False,
                require_git=in_repository,  # so that a repository's rules end at its edge
                additional_ignore_paths=[IGNORE_FILES[1]],
                should_exclude_entry=can_leave,
            )
            while not errors:
                with suppress(OSError):  # a folder that vanished or cannot be read; the walk goes on
                    if next(entries, None) is None:
                        return
        except BaseException as error:
            errors.append(error)

    thread = Thread(target=run)
    try:
        thread.start()
        thread.join()
    except BaseException as error:
        errors.append(error)
    if errors:
        raise errors[0]
