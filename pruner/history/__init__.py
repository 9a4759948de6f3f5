"""Compacting conversations. Names load on first use, so that a hook pays only for what it calls."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pruner.history.compaction import Excerpt, compact, compact_within, trim_result
    from pruner.history.errors import CannotFit, MalformedHistory
    from pruner.history.logs import load
    from pruner.history.manager import HistoryManager
    from pruner.history.memory import summarize
    from pruner.history.model import Compaction, Event, Fate, Format
    from pruner.history.policy import Policy, input_tokens
    from pruner.history.recall import RESTATE_PROMPT, check_restatement
    from pruner.history.sizing import Stats, size, stats
    from pruner.history.summarizer import Summarizer
    from pruner.history.task import task_of

__all__ = [
    "RESTATE_PROMPT",
    "CannotFit",
    "Compaction",
    "Event",
    "Excerpt",
    "Fate",
    "Format",
    "HistoryManager",
    "MalformedHistory",
    "Policy",
    "Stats",
    "Summarizer",
    "check_restatement",
    "compact",
    "compact_within",
    "input_tokens",
    "load",
    "size",
    "stats",
    "summarize",
    "task_of",
    "trim_result",
]

_HOMES = {
    "compaction": ("Excerpt", "compact", "compact_within", "trim_result"),
    "errors": ("CannotFit", "MalformedHistory"),
    "logs": ("load",),
    "manager": ("HistoryManager",),
    "memory": ("summarize",),
    "model": ("Compaction", "Event", "Fate", "Format"),
    "policy": ("Policy", "input_tokens"),
    "recall": ("RESTATE_PROMPT", "check_restatement"),
    "sizing": ("Stats", "size", "stats"),
    "summarizer": ("Summarizer",),
    "task": ("task_of",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
