"""Fit code and conversations into a model's context window.

Each name is imported when it is first used, because agents' hooks start this package on every read.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pruner.errors import PrunerError
    from pruner.history import CannotFit, Compaction, HistoryManager, Policy, compact, trim_result
    from pruner.packing.api import pack, rank
    from pruner.packing.find import find
    from pruner.packing.results import Pack, PackedFile, RankedSymbol, Skeleton, Usage
    from pruner.packing.skeleton import skeleton
    from pruner.recall import show

__all__ = [
    "CannotFit",
    "Compaction",
    "HistoryManager",
    "Pack",
    "PackedFile",
    "Policy",
    "PrunerError",
    "RankedSymbol",
    "Skeleton",
    "Usage",
    "compact",
    "find",
    "pack",
    "rank",
    "show",
    "skeleton",
    "trim_result",
]

_HOMES = {
    "errors": ("PrunerError",),
    "history": ("CannotFit", "Compaction", "HistoryManager", "Policy", "compact", "trim_result"),
    "packing.api": ("pack", "rank"),
    "packing.find": ("find",),
    "packing.results": ("Pack", "PackedFile", "RankedSymbol", "Skeleton", "Usage"),
    "packing.skeleton": ("skeleton",),
    "recall": ("show",),
}


def __getattr__(name: str) -> object:
    import importlib

    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"pruner.{home}"), name)
    raise AttributeError(f"module 'pruner' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
