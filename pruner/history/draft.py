"""One way to lay out a compacted conversation: which steps stay, and what the summary of the others holds."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Literal

from pruner.history import archive, formats, rewrite, summary
from pruner.history.markers import ID
from pruner.history.material import Material
from pruner.history.model import Conversation, Json, Message
from pruner.history.notes import Notes, latest
from pruner.history.passages import CARRIED, Passage
from pruner.history.selection import Kept
from pruner.history.sizing import Sizer

SummaryPlace = Literal["end", "start"]

_SMALL_RESULT = 50  # tokens: not worth a marker


class Draft:
    def __init__(
        self,
        conversation: Conversation,
        material: Material,
        sizer: Sizer,
        staying: Collection[int],
        whole: Collection[Passage] = (),
        summary_at: SummaryPlace = "end",
    ) -> None:
        self.conversation, self.material, self.sizer = conversation, material, sizer
        self.staying, self.whole, self._summary_at = set(staying), set(whole), summary_at
        self.folded = [at for at in range(len(material.steps)) if at not in self.staying]
        self.notes = Notes()
        self._frame = sizer.frame(conversation).total()

    @cached_property
    def words(self) -> list[Passage]:
        """The user's messages that the summary quotes."""
        return [each for each in self._away if each.kind == "user" and each.text.strip()]

    @cached_property
    def quoted(self) -> list[Passage]:
        """The passages of which the summary may show excerpts."""
        return [each for each in self._away if each.path or _is_led(each)]

    @property
    def _away(self) -> list[Passage]:
        return [each for each in self.material.passages if self.folded and each.step not in self.staying]

    @property
    def trimmable(self) -> list[Passage]:
        """The passages that may be cut where they stand."""
        places, head = self.material.places, self.material.head
        staying = [
            each for each in places if each.step in self.staying and not (each.kind == "notice" and each.step < head)
        ]
        large = [each for each in staying if self.sizer.part(places[each][1]) > _SMALL_RESULT]
        return [each for each in large + self.words if each not in self.whole and len(each.always) < len(each.lines)]

    @cached_property
    def transcript(self) -> str:
        """All that the summary stands for."""
        steps = [self.material.steps[at] for at in self.folded]
        return "\n".join(line for step in steps for message in step.messages for line in _transcribed(message))

    @cached_property
    def _transcript_id(self) -> str:
        return archive.id_of(self.transcript)

    def floor(self) -> Kept:
        return {passage: passage.always for passage in self.trimmable}

    def size(self, kept: Kept) -> int:
        return self._frame + sum(self.sizer.message(formats.message(0, raw)) for raw in self.render(kept))

    def summary_text(self, kept: Kept) -> str:
        words = latest([self._shown(passage, kept) for passage in self.words])
        excerpts = [
            (each.kind, each.path, each.excerpt(kept[each], bare=True, with_id=_has_own_id(each)))
            for each in self.quoted
            if kept.get(each)
        ]
        return summary.render(self.notes, words, excerpts, self._transcript_id)

    def archive(self, kept: Kept) -> tuple[str, ...]:
        """Store the texts that the markers name, and return their ids."""
        named = set(re.findall(ID, self.text(kept)))
        cut = [each for each in self.material.passages if each.origin in named]
        texts = [each.original for each in cut if each.origin == archive.id_of(each.original)]
        return tuple(dict.fromkeys(archive.store_all(texts + [self.transcript] * bool(self.folded))))

    def text(self, kept: Kept) -> str:
        return formats.to_json(self.render(kept))

    def edited(self, kept: Kept) -> dict[int, Json]:
        """The messages that stay, by their index."""
        raws = {message.index: message.raw for message in self._messages}
        for passage in kept:
            if passage.step in self.staying and self._is_cut(passage, kept):
                message, part = self.material.places[passage]
                text = self._shown(passage, kept)
                if part.slot and self.sizer.count(text) < self.sizer.part(part):
                    raws[message.index] = rewrite.with_text(raws[message.index], part.slot, text)
        waiting = [each for step in self.material.steps[-1:] if step.is_open for each in step.messages]
        bound = waiting if rewrite.needs_its_thinking(self.conversation) else []
        stripped = {index: rewrite.without_thinking(raw) for index, raw in raws.items()}
        return {index: raw for index, raw in stripped.items() if raw} | {each.index: raws[each.index] for each in bound}

    def render(self, kept: Kept) -> list[Json]:
        raws = self.edited(kept)
        shown = list(raws.values())
        if self.folded:
            shown.insert(bisect_left(list(raws), self._summary_index), self._summary_message(kept))
            shown = rewrite.repaired(self.conversation, shown)
        return rewrite.with_turn_closed(shown) if rewrite.needs_its_thinking(self.conversation) else shown

    def _summary_message(self, kept: Kept) -> Json:
        return rewrite.user_message(self.conversation.format, self.summary_text(kept))

    def _is_cut(self, passage: Passage, kept: Kept) -> bool:
        if passage not in kept:
            return False
        has_media = passage in self.material.places and self.material.places[passage][1].estimate > 0
        shown, gaps = kept[passage], passage.gaps
        return has_media or any(key and at not in shown and at not in gaps for at, key in enumerate(passage.keys))

    def _shown(self, passage: Passage, kept: Kept) -> str:
        if not self._is_cut(passage, kept):
            return passage.text
        if passage.kind in ("user", "notice"):
            return passage.excerpt(kept[passage], with_id=True)
        return passage.trimmed(kept[passage])

    @cached_property
    def _messages(self) -> list[Message]:
        """Those of the steps that stay, and each distinct system message of the others."""
        steps = self.material.steps
        systems = {
            formats.to_json(message.raw.get("content") or message.raw): message
            for at in self.folded
            for message in steps[at].messages
            if message.role == "system"
        }
        staying = [message for at in self.staying for message in steps[at].messages]
        return sorted([*staying, *systems.values()], key=lambda message: message.index)

    @cached_property
    def _summary_index(self) -> int:
        """The summary goes where the old turns stood, or just before the last reply or request."""
        steps, head = self.material.steps, self.material.head
        if all(step.role != "user" for step in steps[:head]):
            return steps[head].messages[0].index  # a conversation must open with the user
        folded = [at for at in self.folded if at not in self.material.own_steps] or self.folded
        at = len(steps)
        while self._summary_at == "end" and steps[at - 1].role == "system" and at - 1 > folded[-1]:
            at -= 1
        at = max(at - 1, folded[-1] + 1) if self._summary_at == "end" else folded[-1] + 1
        while at - 1 > folded[-1] and steps[at - 1].role == steps[at].role == "user":
            at -= 1
        return steps[at].messages[0].index if at < len(steps) else len(self.conversation.messages)


def _is_led(passage: Passage) -> bool:
    """Whether an excerpt would show where it came from."""
    return passage.kind in ("call", "remark", "notice") or passage.call is not None


def _has_own_id(passage: Passage) -> bool:
    """A file can be read again, but a command's output may be gone."""
    return passage.call is not None and (passage.step != CARRIED or bool(passage.origin))


def _transcribed(message: Message) -> Iterator[str]:
    yield f"--- message {message.index + 1}: {message.role}"
    if any(part.estimate for part in message.parts if part.kind != "reasoning"):
        yield formats.to_json(message.raw)
    for part in message.parts:
        if part.text:
            yield part.text if part.kind in ("text", "result") else f"[{part.kind}] {part.name} {part.text}"
