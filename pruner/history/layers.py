"""Choosing the cheapest layer that reaches a budget, and filling it."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from pruner.history import rewrite
from pruner.history.draft import Draft, SummaryPlace
from pruner.history.errors import CannotFit
from pruner.history.markers import clip
from pruner.history.material import Material
from pruner.history.model import Conversation
from pruner.history.notes import Notes, notes_of
from pruner.history.priorities import fitting_notes
from pruner.history.selection import Kept, Selection
from pruner.history.sizing import Sizer
from pruner.history.worth import Worth

# Shares of the room that the verbatim layer leaves.
_RESULTS_SHARE = 0.4  # trimming alone must leave this for results, or a third of them
_TAIL_SHARE, _LAST_STEP_SHARE, _LAST_RESULT_SHARE = 0.08, 0.3, 0.3
_STUB_TOKENS = 30


class Layers:
    def __init__(
        self,
        conversation: Conversation,
        material: Material,
        sizer: Sizer,
        exempt: Collection[str] = (),
        summary_at: SummaryPlace = "end",
    ) -> None:
        self._conversation, self._material, self._sizer, self._summary_at = conversation, material, sizer, summary_at
        self._exempt = {
            each for each, tool in material.tools.items() if any(fnmatchcase(tool, name) for name in exempt)
        }
        self._whole = self._exempt | set(material.rule_files())
        self.warnings: list[str] = []

    def least(self) -> int:
        """The size of what must stay."""
        return min(draft.size(draft.floor()) for draft in self._leanest())

    def choose(self, budget: int) -> Draft:
        drafts = list(self._leanest())
        floors = [draft.size(draft.floor()) for draft in drafts]
        if min(floors) > budget and self._whole > self._exempt:
            paths = ", ".join(sorted(each.path for each in self._whole - self._exempt))
            self.warnings.append(f"project rules do not fit and were cut like any other file: {paths}")
            self._whole = self._exempt
            return self.choose(budget)
        if min(floors) > budget:
            raise CannotFit(min(floors), budget)
        room, total = budget - floors[0], self._sizer.conversation(self._conversation)
        if len(drafts) > 1 and floors[1] <= budget:
            results = sum(self._sizer.count(each.text) for each in drafts[1].trimmable if each.kind != "user")
            if budget - floors[1] >= min(room * _RESULTS_SHARE, results / 3):
                return drafts[1]
        longer = self._draft(drafts[0].staying | set(self._tail(room, room / total)))
        return longer if longer.folded and longer.size(longer.floor()) <= budget else drafts[0]

    def _leanest(self) -> Iterator[Draft]:
        """With all that may be summarized gone; and with every step in place, if the API allows that."""
        steps, needed = self._material.steps, set(range(self._material.head))
        needed.update(each.step for each in self._whole)
        needed.update(at for at, step in enumerate(steps) if step.is_pinned)
        needed.update([len(steps) - 1] if steps[-1].is_open else [])
        for at in reversed(range(len(steps))):
            if steps[at].role not in ("user", "system") or at in self._material.own_steps:
                break
            needed.add(at)
        yield self._draft(needed)
        if not self._loop_must_go():
            yield self._draft(range(len(steps)))

    def _loop_must_go(self) -> bool:
        last = next((step for step in reversed(self._material.steps) if step.role != "system"), None)
        thinks = any(message.having("reasoning") for message in self._conversation.messages)
        return bool(last and last.exchanges and thinks and rewrite.needs_its_thinking(self._conversation))

    def _draft(self, staying: Collection[int]) -> Draft:
        return Draft(self._conversation, self._material, self._sizer, staying, self._whole, self._summary_at)

    def _tail(self, room: int, ratio: float) -> Iterator[int]:
        """The latest steps. The milder the compaction, the more of them stay."""
        steps, spent, replies = self._material.steps, 0, 0
        for at in reversed(range(self._material.head, len(steps)) if not self._loop_must_go() else ()):
            if at in self._material.own_steps:
                continue
            for message in steps[at].messages if steps[at].role != "user" else ():
                results = [self._sizer.part(part) for part in message.having("result") if part.slot]
                spent += self._sizer.message(message) - sum(max(0, size - _STUB_TOKENS) for size in results)
                spent -= sum(map(self._sizer.part, message.having("reasoning"))) * (
                    self._conversation.format == "anthropic"
                )
            if spent > room * max(_TAIL_SHARE + 0.7 * ratio, 0 if replies else _LAST_STEP_SHARE):
                return
            replies += steps[at].role == "assistant"
            yield at


def notes_for(draft: Draft) -> Notes:
    material = draft.material
    folded = [at for at in draft.folded if at not in material.own_steps]
    notes = notes_of(material.steps, folded, material.carried)
    requests = [text for text in material.requests() if len(text.encode(errors="replace")) > 20]
    return replace(notes, goal=clip(requests[-1], 160) if requests else notes.goal)


def complete(draft: Draft, notes: Notes, budget: int) -> Kept:
    """Spend what the budget leaves: on notes, on the latest results whole, and then line by line."""
    sizer, material = draft.sizer, draft.material
    room = budget - draft.size(draft.floor())
    share = 1.0
    while draft.folded and share > 0.01:
        ratio = room / sizer.conversation(draft.conversation)
        draft.notes = fitting_notes(notes, int(room * share), sizer, ratio)
        if draft.size(draft.floor()) <= budget:
            break
        draft.notes, share = Notes(), share * 0.7
    _keep_latest_whole(draft, budget)
    passages = draft.trimmable + draft.quoted
    cut = set(passages)
    visible = {key for each in material.passages if each not in cut and each.step in draft.staying for key in each.keys}
    visible.update(each.keys[at] for each in material.passages if each.kind == "user" for at in each.always)
    selection = Selection(Worth(material).gains(passages, visible), set(draft.quoted), sizer)
    return selection.fit(budget - draft.size(draft.floor()), lambda kept: draft.size(kept) - budget)


def _keep_latest_whole(draft: Draft, budget: int) -> None:
    """The milder the compaction, the more of the room goes to results that are not touched at all."""
    places, room = draft.material.places, budget - draft.size(draft.floor())
    current = [each for each in draft.trimmable if each.step in draft.staying and len(each.unusable) < len(each.lines)]
    costs = {each: draft.sizer.part(places[each][1]) for each in current}
    everything = sum(costs.values()) + sum(draft.sizer.count(each.text) for each in draft.quoted)
    allowance, spent, last = room * min(1, room / max(everything, 1)) ** 2, 0, len(draft.material.steps) - 1
    for passage in reversed(current):
        if spent + costs[passage] <= max(allowance, room * _LAST_RESULT_SHARE * (passage.step == last)):
            spent += costs[passage]
            draft.whole.add(passage)
