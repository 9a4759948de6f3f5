"""`show`: the one way back from any marker, in code or in a conversation."""

import os
from collections.abc import Sequence

from pruner.history import archive
from pruner.packing.show import show_code


def show(target: str, *, within: Sequence[str | os.PathLike[str]] | None = None) -> str:
    """Give `FILE`, `FILE:Symbol`, `FILE:120-180`, a folder's listing, or an archived text by its id.

    With `within`, a path outside those folders is refused, links included.
    """
    name = target.partition(":")[0]
    return archive.load(target) if archive.is_id(name) and not os.path.exists(name) else show_code(target, within)
