"""The summary as a file that outlives a session: .agent/state.json."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.history import archive, summary
from pruner.history.formats import History
from pruner.history.layers import notes_for
from pruner.history.markers import clip
from pruner.history.memory import WholeSummary, current_text, summarize
from pruner.history.notes import Notes
from pruner.source.secrets import mask
from pruner.source.text import read_text
from pruner.storage import write_atomic
from pruner.tokens import Tokenizer, parse_budget, resolve

VERSION = 1

_MOST_NOTES = 50
_SPARE_TOKENS = 1000  # for files and notes, when the user's words fill the budget
_RESUME = "Resume this work. Keep to the constraints, and read a file again before you edit it."
Place = str | os.PathLike[str]


class Entry(Struct, frozen=True, omit_defaults=True):
    """A retired entry stays in the file, so that no later update brings it back."""

    id: str
    text: str
    source: Literal["conversation", "user"] = "conversation"
    retired: bool = False


class File(Struct, frozen=True):
    why: str = ""
    sha256: str = ""  # of its text at the last update; empty if it could not be read


class State(Struct, frozen=True):
    version: int = VERSION
    goal: str = ""
    status: str = ""
    rules: tuple[Entry, ...] = ()
    decisions: tuple[Entry, ...] = ()
    done: tuple[str, ...] = ()
    files: dict[str, File] = {}
    errors: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()

    @property
    def notes(self) -> Notes:
        decisions = tuple(each.text for each in self.decisions if not each.retired and each.source != "user")
        files = {path: file.why for path, file in self.files.items()}
        return Notes(self.goal, self.status, decisions, self.done, files, self.errors, self.failed, self.next_steps)


def load(path: Place) -> State:
    try:
        fields = msgspec.json.decode(read_text(path), type=dict[str, Any])
        if fields.get("version") != VERSION:
            raise PrunerError(f"{path}: state version {fields.get('version')!r} is not one that this release can read")
        return msgspec.convert(fields, State)
    except msgspec.MsgspecError as error:
        raise PrunerError(f"{path}: not a state file: {error}") from None


def update(path: Place, history: History | None = None, *, root: Place | None = None) -> State:
    """Merge a conversation into the file, and record what its changed files under `root` hold now."""
    state = _existing(path)
    if history is not None:
        draft = WholeSummary(history, masked=True)  # first, since a secret that is cut short is not recognised
        archive.store_all(each.text for each in draft.trimmable)
        state = _merged(state, notes_for(draft), draft.floor_words(), root)
    if root is not None:
        files = {name: replace(file, sha256=_fingerprint(root, name)) for name, file in state.files.items()}
        state = replace(state, files=files)
    return _save(path, state)


def add(path: Place, kind: Literal["rule", "decision"], text: str) -> Entry:
    """Add a rule or decision, or bring a retired one back."""
    if not text.strip():
        raise PrunerError(f"the {kind} is empty")
    state, entry = _existing(path), replace(_entry(kind, text), source="user")
    others = [each for each in getattr(state, f"{kind}s") if each.id != entry.id]
    _save(path, replace(state, **{f"{kind}s": (*others, entry)}))
    return entry


def retire(path: Place, entry_id: str) -> Entry:
    state = load(path)
    entry = next((each for each in state.rules + state.decisions if entry_id in (each.id, each.text)), None)
    if entry is None:
        raise PrunerError(f"{path} has no rule or decision {entry_id!r}: `ctxprune state list` shows their ids")
    field = "rules" if entry in state.rules else "decisions"
    entries = tuple(replace(each, retired=True) if each == entry else each for each in getattr(state, field))
    _save(path, replace(state, **{field: entries}))
    return entry


def stale_files(state: State, root: Place) -> list[str]:
    """The recorded files that have changed since the last update."""
    return [name for name, file in state.files.items() if _fingerprint(root, name) != file.sha256]


def _without_retired(notes: Notes, state: State) -> Notes:
    """The goal and the notes may quote an entry that has been retired since."""
    retired = [clip(each.text, 60).rstrip("…") for each in state.rules + state.decisions if each.retired]

    def live(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(text for text in texts if not any(each in text for each in retired))

    goal, status = " | ".join(live(notes.goal.split(" | "))), "".join(live([notes.status]))
    return replace(notes, goal=goal, status=status, done=live(notes.done), next_steps=live(notes.next_steps))


def resume_prompt(
    state: State,
    budget: int | str = 3000,
    *,
    root: Place | None = None,
    tokenizer: Tokenizer | str | None = None,
    grow: bool = True,
) -> str:
    """A prompt that takes up the work. The user's words are never cut: it grows past `budget`, or raises CannotFit."""
    words = [each.text for each in state.rules if not each.retired]
    words += [f"Decision: {each.text}" for each in state.decisions if each.source == "user" and not each.retired]
    history = [{"role": "user", "content": summary.render(_without_retired(state.notes, state), words)}]
    tokens = parse_budget(budget)
    if grow:
        tokens = max(tokens, resolve(tokenizer).count(summary.render(Notes(), words)) + _SPARE_TOKENS)
    return summarize(history, tokens, root=root, tokenizer=tokenizer, closing=_RESUME)


def _existing(path: Place) -> State:
    return load(path) if os.path.lexists(path) else State()


def _merged(state: State, new: Notes, words: Iterable[str], root: Place | None) -> State:
    new = replace(new, files={_relative(path, root): why for path, why in new.files.items()})
    notes = state.notes.merged(msgspec.convert(_masked(msgspec.to_builtins(new)), Notes))
    words = [rest for text in words if (rest := text.removeprefix(_RESUME).strip("\n"))]
    return State(
        VERSION,
        notes.goal,
        notes.status,
        _with(state.rules, (_entry("rule", text) for text in words)),
        _with(state.decisions, (_entry("decision", text) for text in new.decisions)),
        notes.done[-_MOST_NOTES:],
        {path: replace(state.files.get(path, File()), why=notes.files[path]) for path in state.files | notes.files},
        notes.errors[-_MOST_NOTES:],
        notes.failed[-_MOST_NOTES:],
        notes.next_steps,
    )


def _entry(kind: str, text: str) -> Entry:
    text = _masked(text)
    return Entry(kind[0] + hashlib.sha256(text.encode()).hexdigest()[:8], text)


def _with(entries: tuple[Entry, ...], new: Iterable[Entry]) -> tuple[Entry, ...]:
    known = {each.text for each in entries}
    return (*entries, *(each for each in dict.fromkeys(new) if each.text not in known))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, str):
        return mask(value.encode(errors="replace").decode())
    return [_masked(each) for each in value]


def _relative(path: str, root: Place | None) -> str:
    """Paths under the root are stored relative to it, so that the file holds in any clone."""
    base = Path(os.path.abspath(root or "."))
    return Path(path).relative_to(base).as_posix() if root is not None and Path(path).is_relative_to(base) else path


def _fingerprint(root: Place, name: str) -> str:
    text = current_text(Path(root), name)
    return "" if text is None else hashlib.sha256(text.encode()).hexdigest()[:16]


def _save(path: Place, state: State) -> State:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_atomic(Path(path), msgspec.json.format(msgspec.json.encode(state), indent=2) + b"\n")
    return state
