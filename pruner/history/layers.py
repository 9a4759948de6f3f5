"""Choosing the cheapest layer that reaches a budget, and filling it."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from pruner.history.draft import Draft, SummaryPlace
from pruner.history.errors import CannotFit
from pruner.history.markers import clip
from pruner.history.material import Material
from pruner.history.model import Conversation, Message
from pruner.history.notes import Notes, notes_of
from pruner.history.passages import CARRIED
from pruner.history.policy import Policy
from pruner.history.priorities import fitting_notes
from pruner.history.selection import Kept, Selection
from pruner.history.sizing import Sizer
from pruner.history.worth import Worth

# Shares of the room that the verbatim layer leaves.
_RESULTS_SHARE = 0.4  # trimming alone must leave this for results, or a third of them
_TAIL_SHARE, _LAST_STEP_SHARE, _LAST_RESULT_SHARE = 0.08, 0.3, 0.3
_KEPT_FOR_OLDER, _NOTES_WITHOUT_CODE = 0.2, 0.5
_STUB_TOKENS = 30
_SHORTEST_REQUEST = 20  # bytes: less is "yes" or "go on"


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
        self._needed = set(_needed_steps(material))
        self.warnings: list[str] = []

    def budget_under(self, policy: Policy) -> int:
        """The policy's budget. The last step, whose results the model has not seen yet, stays whole if it can."""
        least, without_last = self._least(), (self._whole, self._needed)
        replies = [at for at, step in enumerate(self._material.steps) if step.role == "assistant"]
        if not replies or not self._material.steps[replies[-1]].exchanges:
            return policy.budget(least)
        self._needed = self._needed | {replies[-1]}
        self._whole = self._whole | {each for each in self._material.tools if each.step == replies[-1]}
        if (with_last := self._least()) <= policy.capacity - (policy.capacity - least) * _KEPT_FOR_OLDER:
            return max(policy.budget(least), with_last + int((policy.budget(with_last) - with_last) * 0.7))
        self._whole, self._needed = without_last
        return max(policy.budget(least), policy.trigger)

    def choose(self, budget: int) -> Draft:
        if self._least() > budget and self._material.release_quoted_prose():
            self.warnings.append("prose that the user quoted does not fit, and was cut like other pasted text")
        if (rule_files := self._whole - self._exempt) and self._least() > budget:
            paths = ", ".join(sorted({each.path for each in rule_files}))
            self.warnings.append(f"project rules do not fit, and were cut like any other file: {paths}")
            self._whole = self._exempt
        leanest, trimmed = self._drafts()
        room, room_if_trimmed = (budget - each.size(each.floor()) for each in (leanest, trimmed))
        if max(room, room_if_trimmed) < 0:
            raise CannotFit(budget - max(room, room_if_trimmed), budget)
        results = sum(self._sizer.count(each.text) for each in trimmed.trimmable if each.kind != "user")
        if room_if_trimmed >= max(0, min(room * _RESULTS_SHARE, results / 3)):
            return trimmed
        longer = self._draft({*leanest.staying, *self._tail(room, room / self._sizer.conversation(self._conversation))})
        return longer if longer.folded and longer.size(longer.floor()) <= budget else leanest

    def _least(self) -> int:
        return min(draft.size(draft.floor()) for draft in self._drafts())

    def _drafts(self) -> tuple[Draft, Draft]:
        """One with all that may be summarized gone, and one with every step in its place."""
        needed = self._needed | {each.step for each in self._whole}
        return self._draft(needed), self._draft(range(len(self._material.steps)))

    def _draft(self, staying: Collection[int]) -> Draft:
        return Draft(self._conversation, self._material, self._sizer, staying, self._whole, self._summary_at)

    def _tail(self, room: int, mildness: float) -> Iterator[int]:
        """The latest steps. The milder the compaction, the more of them stay."""
        steps, spent, replies = self._material.steps, 0, 0
        for at in reversed(range(self._material.head, len(steps))):
            if at in self._material.own_steps:
                continue
            if at not in self._needed:
                spent += sum(map(self._cost_in_place, steps[at].messages))
            if spent > room * max(_TAIL_SHARE + 0.7 * mildness, 0 if replies else _LAST_STEP_SHARE):
                return
            replies += steps[at].role == "assistant"
            yield at

    def _cost_in_place(self, message: Message) -> int:
        """The least that a message costs by staying. The user's words are paid for either way."""
        cost = self._sizer.message(message)
        for part in message.parts:
            if part.kind == "result" and part.slot:
                cost -= max(0, self._sizer.part(part) - _STUB_TOKENS)
            elif (part.kind, message.role) == ("text", "user") or (part.kind, self._conversation.format) == (
                "reasoning",
                "anthropic",
            ):
                cost -= self._sizer.part(part)
        return cost


def _needed_steps(material: Material) -> Iterator[int]:
    """The opening, whatever the provider depends on, a call that still waits, and the request being answered."""
    steps = material.steps
    yield from (at for at, step in enumerate(steps) if at < material.head or step.is_pinned or step.is_open)
    for at in reversed(range(len(steps))):
        if steps[at].role not in ("user", "system") or at in material.own_steps:
            return
        yield at


def notes_for(draft: Draft) -> Notes:
    material = draft.material
    notes = notes_of(material.steps, [at for at in draft.folded if at not in material.own_steps], material.carried)
    if all(each.step == CARRIED for each in material.passages if each.kind == "user"):
        return notes
    requests = material.requests() or [""]
    later = [text for text in requests[1:] if len(text.encode(errors="replace")) > _SHORTEST_REQUEST]
    return replace(notes, goal=clip(requests[0], 120) + (f" | Latest request: {clip(later[-1], 160)}" if later else ""))


def complete(draft: Draft, notes: Notes, budget: int) -> Kept:
    """Spend what the budget leaves: on notes, on the latest results whole, and then line by line."""
    sizer, material = draft.sizer, draft.material
    room = budget - draft.size(draft.floor())
    has_code = any(each.path for each in draft.quoted)
    share, extra = 1.0, room / sizer.conversation(draft.conversation) / 4 + (0 if has_code else _NOTES_WITHOUT_CODE)
    while draft.folded and share > 0.01:
        draft.notes = fitting_notes(notes, int(room * share), sizer, extra)
        if draft.size(draft.floor()) <= budget:
            break
        draft.notes, share = Notes(), share * 0.7
    _keep_latest_whole(draft, budget)
    passages = draft.trimmable + draft.quoted
    cut = set(passages)
    visible = {key for each in material.passages if each not in cut and each.step in draft.staying for key in each.keys}
    visible.update(each.keys[at] for each in material.passages if each.kind == "user" for at in each.always)
    selection = Selection(Worth(material, budget).gains(passages, visible), set(draft.quoted), sizer)
    return selection.fit(budget - draft.size(draft.floor()), lambda kept: draft.size(kept) - budget)


def _keep_latest_whole(draft: Draft, budget: int) -> None:
    """The milder the compaction, the more of the room goes to results that are not touched at all."""
    places, room = draft.material.places, budget - draft.size(draft.floor())
    current = [each for each in draft.trimmable if each.step in draft.staying and not each.is_outdated]
    costs = {each: draft.sizer.part(places[each][1]) for each in current}
    everything = sum(costs.values()) + sum(draft.sizer.count(each.text) for each in draft.quoted)
    allowance, spent = room * min(1, room / max(everything, 1)) ** 2, 0
    last = max((at for at, step in enumerate(draft.material.steps) if step.role != "system"), default=0)
    for passage in reversed(current):
        fresh_share = 1 if places[passage][1].estimate else _LAST_RESULT_SHARE  # an image has no excerpt
        if spent + costs[passage] <= max(allowance, room * fresh_share * (passage.step == last)):
            spent += costs[passage]
            draft.whole.add(passage)
