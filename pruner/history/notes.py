"""The middle layer without a model: decisions, outcomes, errors and to-dos, in the conversation's own sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pruner.history.markers import clip
from pruner.history.outcomes import error_line
from pruner.history.records import joined, records
from pruner.history.steps import Exchange, Step

OPEN = " → not seen fixed"
_SENTENCE_CHARS = 260
_CODE_BLOCK = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[^\s][.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z])|(?<=[。！？])|\n")
_DECORATION = re.compile(r"^(?:THOUGHT:|[-*#>\s]|\d+\.)+|\*\*|(?<=\])\([^()\s]+\)")
_LEAD_IN = re.compile(
    r"^(?:(?:now|ok|okay|first|next|so),? )*(?:let me|let's|i['’]ll|i will|i need to) (?:also )?", re.I
)
_CHOICE = re.compile(
    r"\b(?:decision|decided?|cho(?:se|sen|ose|osing)|(?:go|going|went|stick|sticking) with|opt(?:ed|ing)? for"
    r"|settled? on|agreed)\b|决定|选择|采用|決定|ことにし|결정|entschied|décid|decidi|решил|выбра"
)
_PLAN = re.compile(
    r"\b(?:i|we|let)(?:['’](?:ll|s|m|re)| will| am| are)? (?:us(?:e|ing)|keep|switch|stor(?:e|ing)|pick|adopt|prefer)"
    r"|\bthe (?:fix|plan|approach|solution|root cause|right \w+|best \w+) (?:is|was)\b"
)
_REASON = re.compile(r"\b(?:because|since|so that|instead of|rather than|to avoid|weil|parce que|porque)\b|因为|потому")
_INTENT = re.compile(r"\b(?:i|we)(?:['’]ll| will)\b|\b(?:instead of|rather than)\b")
_GAVE_UP = re.compile(
    r"(?:did|does|wo|will|would)(?: not|n['’]t) (?:work|help|fix|solve)|\bstill (?:fail|broken|crash|hang)"
    r"|\b(?:abandon|rul(?:ed|es) out|dead end|no effect|no luck|made (?:it|things) worse|roll(?:ed|ing) back)"
    r"|\b(?:attempt|approach|that|tried\b.*) failed|\btried\b.*\bbut\b|\brevert(?:ed|ing)\b|没有用|不起作用|行不通|放弃"
)
_AHEAD = re.compile(r"^(?:next|todo|remaining|then i)\b|\b(?:next steps?|still (?:need|have) to|left to do)\b|下一步")
_OUTPUT_FILTER = re.compile(r"^cd \S+ && | 2>&1.*| \| (?:head|tail|grep) .*")


class Notes(Struct, frozen=True):
    """Each list is oldest first. `files` says why each was changed."""

    goal: str = ""
    status: str = ""
    decisions: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    files: dict[str, str] = {}
    errors: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()

    def merged(self, newer: "Notes") -> "Notes":
        files = {path: why for path, why in self.files.items() if path not in newer.files}
        return Notes(
            newer.goal or self.goal,
            newer.status or self.status,
            latest(self.decisions + newer.decisions),
            joined(self.done + newer.done),
            files | {path: why or self.files.get(path, "") for path, why in newer.files.items()},
            tuple({note.partition("`: ")[0]: note for note in self.errors + newer.errors}.values()),
            latest(self.failed + newer.failed),
            newer.next_steps or self.next_steps,
        )


def latest(items: Sequence[str]) -> tuple[str, ...]:
    """Each item once, where it last occurs."""
    return tuple(dict.fromkeys(reversed(items)))[::-1]


def split_sentences(text: str) -> list[str]:
    found = (_DECORATION.sub("", each).strip() for each in _SENTENCE_END.split(_CODE_BLOCK.sub("", text)))
    return [each for each in found if len(each.encode(errors="replace")) > 12]


def firmness(sentence: str) -> int:
    """How surely a sentence states a decision: 2 is likely, and 3 or more is explicit."""
    lower = sentence.lower()
    if lower.endswith("?") or lower.startswith("if "):
        return 0
    stated = 3 if _CHOICE.search(lower) else 2 if _PLAN.search(lower) else 1 if _INTENT.search(lower) else 0
    return stated + bool(stated and _REASON.search(lower)) + lower.startswith("decision")


def notes_of(steps: Sequence[Step], folded: Iterable[int], carried: Notes) -> Notes:
    """Notes on the `folded` steps. Files, status and to-dos come from all steps, so that they are current."""
    said = [[clip(each, _SENTENCE_CHARS) for each in split_sentences(step.reply)] for step in steps]
    chosen = list(folded)
    passed = {_attempt(each): at for at, step in enumerate(steps) for each in step.exchanges if not each.failed}
    still_open = tuple(
        note.removesuffix(OPEN) + " → later passed" if note.endswith(OPEN) and _command_of(note, passed) else note
        for note in carried.errors
    )
    recorded = list(records(steps, chosen, said))
    decisions = tuple(note for at in chosen for note in _decisions(said[at]))
    told = {*decisions, *(part for note in recorded for part in note.split("; "))}
    new = Notes(
        status=_gist(next(filter(None, reversed(said)), [])),
        decisions=decisions,
        done=(*(note for at in chosen for note in _outcomes(steps[at], said[at]) if note not in told), *recorded),
        files=_files(steps, said),
        errors=tuple(_errors(steps, chosen, passed)),
        failed=tuple(note for at in chosen for note in _failures(said, at)),
    )
    plan = _to_dos(steps)
    ahead = [each for reply in list(filter(None, said))[-2:] for each in reply if _AHEAD.search(each.lower())]
    next_steps = tuple(plan) if plan is not None else tuple(ahead[-3:]) or carried.next_steps
    return replace(replace(carried, errors=still_open).merged(new), next_steps=next_steps)


def _gist(said: list[str]) -> str:
    """A reply's first statements, without the lines that only announce something."""
    gist = ""
    for sentence in [each for each in said if not each.endswith(":") and each.count(" ") != 1] or said:
        if len(gist) < 70:
            gist += f" {sentence}"
    return clip(gist, _SENTENCE_CHARS)


def _decisions(said: list[str]) -> Iterator[str]:
    for at, sentence in enumerate(said):
        if firmness(sentence) >= 2:
            after = said[at + 1] if at + 1 < len(said) else ""
            gives_reason = re.match(r"(?:reason|why|because|it|this|that)\b", after, re.IGNORECASE)
            yield f"{sentence} {after}" if gives_reason and not _REASON.search(sentence) else sentence


def _failures(said: list[list[str]], at: int) -> Iterator[str]:
    for index, sentence in enumerate(said[at]):
        if _GAVE_UP.search(sentence.lower()) and not re.match(r"if\b|.*\?$", sentence, re.IGNORECASE):
            before = said[at][:index] or next(filter(None, reversed(said[max(0, at - 3) : at])), [])
            vague = len(sentence) < 40 or re.match(r"(?:that|this|it|still)\b", sentence, re.IGNORECASE)
            yield f"{before[-1]} → {sentence}" if vague and before else sentence


def _outcomes(step: Step, said: list[str]) -> Iterator[str]:
    """A reply that ends a turn opens with its result."""
    if said and not step.exchanges:
        yield _gist(said)
    for exchange in step.exchanges:
        commit = exchange.result and re.search(r"^\[[\w./-]+ [0-9a-f]{7,}\] .+", exchange.result.text[:2000], re.M)
        if commit and "git commit" in exchange.action.command:
            yield f"Committed {clip(commit[0], 120)}"


def _files(steps: Sequence[Step], said: list[list[str]]) -> dict[str, str]:
    """Each changed file, with the fullest reason that was given for it in the last turn that changed it."""
    files: dict[str, str] = {}
    reasons: dict[str, str] = {}
    why = ""
    for step, reply in zip(steps, said, strict=True):
        if step.role == "user":
            reasons, why = {}, ""
        why = clip(_LEAD_IN.sub("", reply[-1]).rstrip(":"), 110) if reply else why
        for exchange in step.exchanges:
            refused = exchange.action.kind == "edit" and exchange.failed
            for path in (change.path for change in exchange.action.changes):
                before = files.pop(path, "the edit failed" * refused)
                reasons[path] = max(reasons.get(path, ""), "" if refused else why, key=len)
                files[path] = reasons[path] or before
    return files


def _errors(steps: Sequence[Step], chosen: list[int], passed: dict[str, int]) -> Iterator[str]:
    failures = {
        _attempt(each): (at, each) for at in chosen for each in steps[at].exchanges if each.failed and each.result
    }
    for label, (at, exchange) in sorted(failures.items(), key=lambda item: item[1][0]):
        text = exchange.result.text if exchange.result else ""
        note = f"`{label}`: {clip(error_line(text) or text[-300:], 160)}"
        if passed.get(label, at) <= at:
            yield note + OPEN
            continue
        between = steps[at + 1 : min(passed[label] + 1, at + 20)]
        paths = {
            c.path.rpartition("/")[2]: 0 for step in between for each in step.exchanges for c in each.action.changes
        }
        yield note + (f" → passed after changes to {clip(', '.join(paths), 100)}" if paths else " → later passed")


def _attempt(exchange: Exchange) -> str:
    """A call without what only filters its output, so that a later run of it is recognised."""
    return clip(_OUTPUT_FILTER.sub("", exchange.action.label[:400]), 100)


def _command_of(note: str, passed: dict[str, int]) -> bool:
    return note[1:].partition("`: ")[0] in passed


def _to_dos(steps: Sequence[Step]) -> list[str] | None:
    """What is open in the agent's own to-do list, or None if it keeps none."""
    plan: dict[str, str] | None = None
    for exchange in (each for step in steps for each in step.exchanges):
        arguments = exchange.action.arguments
        items = arguments.get("todos", arguments.get("plan"))
        if isinstance(items, list):
            open_items = [item for item in items if isinstance(item, dict) and item.get("status") != "completed"]
            plan = {str(at): str(item.get("content") or item.get("step") or "") for at, item in enumerate(open_items)}
        elif exchange.action.tool == "TaskCreate" and exchange.result:
            number = re.search(r"\d+", exchange.result.text)
            plan = (plan or {}) | {number[0] if number else "": str(arguments.get("subject", ""))}
        elif plan and exchange.action.tool == "TaskUpdate" and arguments.get("status") in ("completed", "deleted"):
            plan.pop(str(arguments.get("taskId")), None)
    return None if plan is None else [clip(item, _SENTENCE_CHARS) for item in plan.values() if item]
