"""Compacting a conversation, or one tool result."""

import gc
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, get_args

from msgspec import Struct
from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.history import archive, formats
from pruner.history.draft import Draft, SummaryPlace
from pruner.history.layers import Layers, complete, notes_for
from pruner.history.material import Material
from pruner.history.model import Compaction, Conversation, Event, Fate, Format, Json, Strategy
from pruner.history.notes import Notes
from pruner.history.policy import Policy
from pruner.history.selection import Kept, Selection
from pruner.history.sizing import Sizer
from pruner.history.steps import steps_of
from pruner.history.worth import Worth
from pruner.tokens import Tokenizer, parse_budget

if TYPE_CHECKING:
    from pruner.history.summarizer import Summarizer


class Options(TypedDict, total=False):
    """`format` is detected if not given. `exempt` names tools, or patterns of them, whose results stay whole."""

    format: Format | None
    tokenizer: Tokenizer | str | None
    exempt: Collection[str]
    summary_at: SummaryPlace
    summarizer: "Summarizer | None"
    trigger: str


class Excerpt(Struct, frozen=True):
    """If `cut`, `text` says so, and `id` names the whole result for `ctxprune show`."""

    text: str
    cut: bool
    id: str | None
    tokens: int


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A compaction makes many objects and no cycles, so collections would only make it slower than linear."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def compact(history: formats.History, budget: int | str, **options: Unpack[Options]) -> Compaction:
    """Fit a conversation into `budget` tokens, in the format that it came in.

    Raises CannotFit if the system prompt, the tools and the user's own words alone are over the budget.
    """
    tokens = parse_budget(budget)
    return _compact(history, tokens, lambda _: tokens, options)


def compact_within(history: formats.History, policy: Policy, **options: Unpack[Options]) -> Compaction:
    """Compact as deeply as `policy` asks. The latest results stay whole if there is room."""
    return _compact(history, policy.target, lambda layers: layers.budget_under(policy), options)


@_collector_paused()
def _compact(
    history: formats.History, enough: int, budget_for: Callable[[Layers], int], options: Options
) -> Compaction:
    _check(options)
    conversation, sizer = formats.read(history, options.get("format")), Sizer(options.get("tokenizer"))
    if (conversation.body or {}).get("previous_response_id") or (conversation.body or {}).get("conversation"):
        raise PrunerError("this request's earlier turns are held by the server, so they cannot be compacted here")
    steps = steps_of(conversation)
    before = sizer.stats(conversation, steps)
    event = Event(
        "none", options.get("trigger", "demand"), enough, before.tokens, before.tokens, messages=before.messages
    )
    if before.tokens <= enough:
        return Compaction(_given(history, conversation), conversation.format, event)
    exempt = options.get("exempt", ())
    exempt = [exempt] if isinstance(exempt, str) else exempt
    layers = Layers(conversation, Material(steps), sizer, exempt, options.get("summary_at", "end"))
    budget = budget_for(layers)
    if before.tokens <= budget:
        return Compaction(_given(history, conversation), conversation.format, replace(event, budget=budget))

    draft = layers.choose(budget)
    strategy: Strategy = "summary" if draft.folded else "trim"
    notes = notes_for(draft) if draft.folded else Notes()
    if draft.folded and (summarizer := options.get("summarizer")):
        written, problem = summarizer.write(draft, notes)
        notes, strategy = (written, "model") if written else (notes, strategy)
        layers.warnings += [f"the model's summary was not used: {problem}"] if problem else []
    kept = complete(draft, notes, budget)
    fates, removed = _fates(draft, kept, before.messages)
    event = Event(
        strategy, event.trigger, budget, before.tokens, draft.size(kept), removed,
        draft.archive(kept), tuple(layers.warnings), fates,
    )  # fmt: skip
    return Compaction(_shaped(conversation, draft.render(kept)), conversation.format, event)


def _check(options: Options) -> None:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option {name!r}")
    if options.get("summary_at", "end") not in get_args(SummaryPlace):
        raise PrunerError("summary_at is 'end' or 'start'")


def _given(history: formats.History, conversation: Conversation) -> Any:
    if isinstance(history, list | tuple | Mapping):
        return history
    return _shaped(conversation, [message.raw for message in conversation.messages])


def _shaped(conversation: Conversation, raws: list[Json]) -> Any:
    return raws if conversation.body is None else conversation.body | {conversation.key: raws}


def _fates(draft: Draft, kept: Kept, before: tuple[Fate, ...]) -> tuple[tuple[Fate, ...], dict[str, int]]:
    raws, fates, removed = draft.edited(kept), [], Counter[str]()
    for at, step in enumerate(draft.material.steps):
        for message in step.messages:
            fate, raw = before[message.index], raws.get(message.index)
            if raw is None:
                fate = replace(fate, kept=0, fate="removed" if at in draft.staying else "summarized")
                removed += draft.sizer.kinds(message, step)
            elif raw is not message.raw:
                fate = replace(fate, kept=draft.sizer.message(formats.message(0, raw)), fate="trimmed")
                removed["reasoning" if message.role == "assistant" else fate.kind] += fate.tokens - fate.kept
            fates.append(fate)
    return tuple(fates), dict(removed.most_common())


def trim_result(
    text: str,
    budget: int | str,
    *,
    tool: str = "",
    arguments: Mapping[str, Any] | None = None,
    task: str = "",
    tokenizer: Tokenizer | str | None = None,
) -> Excerpt:
    """Cut one fresh tool result to `budget` tokens, keeping what matters for `task`. The whole of it is archived."""
    sizer, tokens = Sizer(tokenizer), parse_budget(budget)
    if sizer.count(text) <= tokens:
        return Excerpt(text, False, None, sizer.count(text))
    call = {"id": "1", "function": {"name": tool or "tool", "arguments": formats.to_json(dict(arguments or {}))}}
    messages = [
        {"role": "user", "content": task},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": text},
    ]
    material = Material(steps_of(formats.read(messages)))
    result = material.passages[-1]
    if sizer.count(result.trimmed(result.always)) > tokens:
        result.always = set()
    if (least := sizer.count(result.trimmed(result.always))) > tokens:
        raise PrunerError(f"a budget of {tokens} tokens is too small: the marker alone takes {least}")
    selection = Selection(Worth(material, tokens).gains([result], set()), set(), sizer)
    shown = result.trimmed(
        selection.fit(tokens - least, lambda kept: sizer.count(result.trimmed(kept[result])) - tokens)[result]
    )
    archive.store(text)
    return Excerpt(shown, True, result.id, sizer.count(shown))
