"""Work that is not on files: one line for each ticket, order or the like that tools acted on."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pruner.history.actions import Action
from pruner.history.markers import clip
from pruner.history.steps import Step

_LOOKS = re.compile(r"(?:^|_)(?:get|list|read|search|fetch|find|lookup|query|view|load|plan|stdin|todo)|^task_")
_ID_KEY = re.compile(r"(?:^|_)(?:id|number|key|ticket|order|issue)$|[a-z]I[dD]$")
_RECORD = re.compile(r"(\[[^\]]+\]) (?:(\w+=.*?); )?(.*)")
_SHORT_VALUE, _LAST_VALUE, _ANSWER, _TOLD = 60, 140, 100, 200  # characters


def is_record(note: str) -> bool:
    return _RECORD.match(note) is not None


def subject_of(action: Action) -> str:
    """What a call acts on, or nothing if it only looks."""
    if action.kind != "result" or _LOOKS.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", action.tool).lower()):
        return ""
    ids = (value for key, value in action.arguments.items() if _ID_KEY.search(key) and isinstance(value, str | int))
    # The coding agents' own tools have capitals, and change nothing that is not listed elsewhere.
    return clip(str(next(ids, action.label if action.tool[:1].islower() else "")), 100).replace("]", ")")


def records(steps: Sequence[Step], chosen: Iterable[int], said: Sequence[list[str]]) -> Iterator[str]:
    """The values that were set, the last call's answer, and what the assistant then said of it."""
    values: dict[str, dict[str, str]] = {}
    endings: dict[str, tuple[int, dict[str, str], str]] = {}
    for at in chosen:
        for exchange in steps[at].exchanges:
            if (subject := subject_of(exchange.action)) and exchange.result:
                given = {key: str(each) for key, each in exchange.action.arguments.items() if str(each) not in subject}
                short = {key: each for key, each in given.items() if len(each) <= _SHORT_VALUE}
                values.setdefault(subject, {}).update({} if exchange.failed else short)
                answer = clip(re.sub(r'[{}"]', "", exchange.result.text[:400]), _ANSWER)
                endings[subject] = (at, given, f"{exchange.action.tool} → {answer}")
    for subject, (at, given, ending) in endings.items():
        fields = ", ".join(f"{key}={clip(each, _LAST_VALUE)}" for key, each in (values[subject] | given).items())
        yield f"[{subject}] " + "; ".join(filter(None, [fields, ending, _told(subject, steps, said, at + 1)]))


def _told(subject: str, steps: Sequence[Step], said: Sequence[list[str]], after: int) -> str:
    for reply in said[after : after + 3]:
        for index, sentence in enumerate(reply):
            if re.search(rf"(?<!\w){re.escape(subject)}(?!\w)", sentence):
                return clip(" ".join(reply[index : index + 2]), _TOLD)
    ends_turn = after < len(steps) and not steps[after].exchanges
    return clip(" ".join(said[after][:2]), _TOLD) if ends_turn else ""


def joined(notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once. A record that a compaction split in two becomes one again."""
    found: dict[str, str] = {}
    for note in notes:
        new = _RECORD.match(note)
        key = new[1] if new else note
        old = _RECORD.match(found.pop(key, ""))
        if new and old and old[2]:
            fields = {
                each.partition("=")[0]: each
                for each in re.split(r", (?=\w+=)", ", ".join(filter(None, [old[2], new[2]])))
            }
            note = f"{key} {', '.join(fields.values())}; {new[3]}"
        found[key] = note
    return tuple(found.values())
