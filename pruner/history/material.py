"""A conversation taken apart into passages, with what later edits and reads have outdated marked."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise

from pruner.history import summary
from pruner.history.actions import Change, is_rule_file
from pruner.history.formats import to_json
from pruner.history.logs import typed_text
from pruner.history.markers import ACKNOWLEDGEMENT, CONTINUE, SUMMARY_START
from pruner.history.model import Message, Part
from pruner.history.notes import Notes
from pruner.history.outcomes import STATUS
from pruner.history.passages import CARRIED, FILE_KINDS, Passage
from pruner.history.pasted import pasted_lines
from pruner.history.records import subject_of
from pruner.history.rewrite import value_at
from pruner.history.steps import Exchange, Step

_MOST_COPIES = 30  # of one line in one file, that an edit is checked against
_MAY_HOLD_RULES = re.compile(r"(?:CLAUDE|AGENTS|GEMINI)\.md|user sent|ctxprune", re.IGNORECASE)


class Material:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.passages: list[Passage] = []
        self.places: dict[Passage, tuple[Message, Part]] = {}  # where a passage can be trimmed in place
        self.tools: dict[Passage, str] = {}
        self.carried = Notes()
        self.changes: list[tuple[int, Change]] = []
        self._files: dict[str, list[Passage]] = defaultdict(list)
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._holders: dict[str, dict[str, list[Passage]]] = {}  # by changed file, then by line
        self._indexed: dict[str, int] = {}
        summaries = {at: found for at, step in enumerate(steps) if (found := _earlier_summary(step))}
        self.own_steps = {*summaries, *(at for at, step in enumerate(steps) if _is_filler(step))}
        later = (at for at, step in enumerate(steps) if step.role in ("assistant", "tool") or at in self.own_steps)
        self.head = next(later, len(steps))  # how many steps hold the system prompt and the first request
        for at, step in enumerate(steps):
            for earlier in summaries.values() if at == self.head else ():
                self._carry(earlier)
            if at not in self.own_steps:
                self._add_step(at, step)
            elif at in summaries and summaries[at].rest:
                self.passages.append(user_passage(at, summaries[at].rest))

    def rule_files(self) -> list[Passage]:
        """The reads of project rules that no later read has replaced."""
        reads = [each for path, passages in self._files.items() if is_rule_file(path) for each in passages]
        return list({each.text: each for each in reads if each in self.places and not each.gaps}.values())

    def release_quoted_prose(self) -> bool:
        """Let prose that the user quoted be cut like other pasted text. Tells whether there is any."""
        released = False
        for passage in (each for each in self.passages if each.kind == "user"):
            typed = _typed_lines(passage, quoted_prose=True)
            released, passage.always = released or typed != passage.always, typed
        return released

    def refresh(self, path: str, text: str) -> None:
        """Put a file's present text in place of all that the conversation saw of it."""
        self._outdate(self._known_path(path))
        self._add(Passage("read", len(self.steps) - 1, text, path, start=1)).whole = True

    def requests(self) -> list[str]:
        """What the user typed, oldest first, without what they pasted."""
        own = (each for each in self.passages if each.kind == "user")
        return [text for each in own if (text := typed_text(each.excerpt(each.always)).strip())]

    def _carry(self, earlier: summary.Parsed) -> None:
        self.carried = self.carried.merged(earlier.notes)
        self.passages += [user_passage(CARRIED, words) for words in earlier.words]
        call = None
        for kind, path, body in earlier.excerpts:
            passage = self._add(Passage(kind, CARRIED, body, path))
            passage.call, call = call if kind == "command" else None, passage if kind == "call" else None

    def _add_step(self, at: int, step: Step) -> None:
        if step.reply:
            self._add(Passage("remark", at, step.reply))
        for exchange in step.exchanges:
            self._add_exchange(at, exchange)
        for message in step.messages:
            for part in message.having("text") if message.role == "user" else ():
                passage = Passage("notice", at, part.text) if _is_notice(part.text) else user_passage(at, part.text)
                self.places[self._add(passage)] = (message, part)

    def _add_exchange(self, at: int, exchange: Exchange) -> None:
        action, result, failed = exchange.action, exchange.result, exchange.failed
        is_plain_read = action.kind == "read" and action.command.startswith(action.tool)
        call = None if is_plain_read or action.kind == "edit" else self._add(Passage("call", at, action.command))
        if call and subject_of(action):
            call.unusable.add(0)  # its record tells it, so it is shown only to head its output
        for change in action.changes if not (failed and action.kind == "edit") else ():
            self._apply(at, change)
        if result is None or exchange.holder is None:
            return
        is_file = action.kind == "read" and not failed
        kind = "result" if action.kind == "read" and failed else action.kind
        output = Passage(kind, at, result.text, self._known_path(action.path) if is_file else "", action.start)
        output.call, output.whole = None if is_file else call, is_file and action.whole and not output.is_cut
        if result.estimate and result.slot:
            output.original = to_json(value_at(exchange.holder.raw, result.slot))  # so that images are archived too
        if output.whole:
            self._outdate(output.path, len(output.lines))
        if kind == "command":
            ends = (*range(min(5, len(output.lines))), len(output.lines) - 1)
            output.always = {index for index in ends if STATUS.search(output.lines[index])}
        self.tools[self._add(output)] = action.tool
        if result.slot:
            self.places[output] = (exchange.holder, result)

    def _apply(self, at: int, change: Change) -> None:
        path = self._known_path(change.path)
        self.changes.append((at, Change(path, change.old, change.new)))
        if change.whole:
            self._outdate(path)
        old, new = ([line.strip() for line in text.split("\n")] for text in (change.old, change.new))
        replaced = set(old) - set(new) - {""}
        holders = self._holders.setdefault(path, defaultdict(list))
        for passage in self._files[path][self._indexed.get(path, 0) :]:
            passage.numbers = {}
            for key in set(passage.keys):
                holders[key].append(passage)
        self._indexed[path] = len(self._files[path])
        for passage in {each for key in replaced for each in holders[key][-_MOST_COPIES:]}:
            passage.unusable.update(_replaced_lines(passage.keys, old, replaced))
        if change.new.strip():
            written = Passage("written", at, change.new.strip("\n"), path)
            written.whole = change.whole
            self._add(written)

    def _outdate(self, path: str, lines: int | None = None) -> None:
        """A whole new copy replaces the old ones, unless it is short enough to be a note such as `file unchanged`."""
        if lines is None or all(lines >= len(passage.lines) / 2 for passage in self._files[path]):
            self._holders.pop(path, None)
            self._indexed.pop(path, None)
            for passage in self._files.pop(path, ()):
                passage.unusable.update(range(len(passage.lines)))

    def _add(self, passage: Passage) -> Passage:
        self.passages.append(passage)
        if passage.kind in FILE_KINDS:
            passage.path = self._known_path(passage.path)
            self._files[passage.path].append(passage)
        return passage

    def _known_path(self, path: str) -> str:
        """One spelling for a file that is named both relatively and absolutely."""
        path = path.removeprefix("./")
        spellings = self._paths[path.rpartition("/")[2]]
        if path in spellings:
            return path
        for known in spellings:
            short, long = sorted((known, path), key=len)
            if "/" in short and long.startswith("/") and long.endswith("/" + short):
                return known
        spellings.append(path)
        return path


def user_passage(step: int, text: str) -> Passage:
    """A user's message, with all but its pasted lines fixed."""
    passage = Passage("user", step, text)
    passage.always = _typed_lines(passage, quoted_prose=False)
    return passage


def _typed_lines(passage: Passage, quoted_prose: bool) -> set[int]:
    pasted = pasted_lines(passage.text.split("\n"), quoted_prose)
    numbers = accumulate(int(at not in passage.joined) for at in range(len(passage.lines)))
    return {at for at, number in enumerate(numbers) if number - 1 not in pasted}


def _earlier_summary(step: Step) -> summary.Parsed | None:
    text = step.messages[0].text
    return summary.parse(text) if step.role == "user" and text.startswith(SUMMARY_START) else None


def _is_filler(step: Step) -> bool:
    """A message that an earlier compaction added only to keep the turns valid."""
    alone = len(step.messages) == 1 and not step.exchanges
    return alone and (step.role, step.messages[0].text) in (("assistant", ACKNOWLEDGEMENT), ("user", CONTINUE))


def _is_notice(text: str) -> bool:
    """Whether all of a text is a client's note that holds nothing of the user's."""
    return not typed_text(text) and not _MAY_HOLD_RULES.search(text)


def _replaced_lines(keys: list[str], old: list[str], replaced: set[str]) -> list[int]:
    """The lines that an edit took out. One that occurs many times counts only beside a line that the edit quotes."""
    found = [at for at, key in enumerate(keys) if key in replaced]
    pairs = set(pairwise(old))
    return [
        at
        for at in found
        if len(old) == 1
        or tuple(keys[max(0, at - 1) : at + 1]) in pairs
        or tuple(keys[at : at + 2]) in pairs
        or keys.count(keys[at]) == 1
    ]
