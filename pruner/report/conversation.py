"""The page for a conversation: its compactions, and what became of each message."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pruner.errors import PrunerError
from pruner.history import archive, formats
from pruner.history.markers import ID, SUMMARY_START, clip
from pruner.history.model import Event, Fate, Message
from pruner.report.excerpts import excerpt, masked_label
from pruner.report.page import PathLike, check_target, write_page
from pruner.source.kinds import is_secret_file
from pruner.source.secrets import MASK

_WITHHELD = "[Not shown: this message names a secret file.]"


class MessageRow(Struct, frozen=True):
    fate: Fate
    ids: list[str]  # for `ctxprune show`
    before: str
    after: str


class Original(Struct, frozen=True):
    id: str
    lines: int  # 0 if the archive no longer has it
    label: str


class EventRow(Struct, frozen=True):
    title: str
    event: Event
    messages: list[MessageRow]
    originals: list[Original]
    summary: str


class HistoryPage(Struct, frozen=True):
    name: str
    events: list[EventRow]


def write_history_report(
    file: PathLike,
    events: Sequence[Event],
    *,
    before: formats.History | None = None,
    after: formats.History | None = None,
    name: str = "Conversation",
    titles: Sequence[str] = (),
) -> None:
    """Write a page of compactions, oldest first, such as a `HistoryManager`'s `events`.

    `before` and `after` are the last one's input and output. With them the page also has each message's text.
    """
    check_target(file)
    given, left = (formats.read(each).messages if each else () for each in (before, after))
    if given and not (events and len(given) == len(events[-1].messages)):
        raise PrunerError("`before` is not the history that the last event compacted")
    titles = titles or [f"Compaction {number + 1}" for number in range(len(events))]
    rows = [
        _event_row(title, event, *((given, left) if number == len(events) else ((), ())))
        for number, (title, event) in enumerate(zip(titles, events, strict=True), 1)
    ]
    write_page(file, HistoryPage(name, rows), "turns.js", "conversation.js")


def _event_row(title: str, event: Event, given: Sequence[Message], left: Sequence[Message]) -> EventRow:
    texts = {each: _archived(each) for each in event.archived}
    transcript = event.archived[-1] if event.archived and event.strategy in ("summary", "model") else ""
    sections = dict(_sections(transcript, texts.get(transcript, ""), event.messages))
    remains = [part.text for message in left for part in message.parts]
    summary = next((text for text in remains if text.startswith(SUMMARY_START)), "")
    excerpts = {each: text for text in remains if text is not summary for each in re.findall(ID, text)}

    rows, secret = [], ""
    for fate in event.messages:
        place, text = sections.get(fate.index, ("", ""))
        ids = [place] if place else []
        if given:
            text = _text_of(given[fate.index])
            ids = ids or (_own_ids(given[fate.index], texts) if fate.fate == "trimmed" else [])
        kept = "\n".join(dict.fromkeys(excerpts[each] for each in ids if each in excerpts))
        if _is_of_secret_file(fate):
            secret, text, kept = secret + text, _WITHHELD, ""
        rows.append(MessageRow(replace(fate, label=masked_label(fate.label)), ids, excerpt(text), excerpt(kept)))
    summary = "\n".join(MASK if line.strip() and line in secret else line for line in summary.split("\n"))
    bare = replace(event, messages=(), archived=(), notes=tuple(map(excerpt, event.notes)))
    return EventRow(title, bare, rows, list(_originals(texts, transcript, rows)), excerpt(summary, len(summary) * 2))


def _is_of_secret_file(fate: Fate) -> bool:
    is_tool_text = fate.kind not in ("system", "user", "assistant", "summary")
    return is_tool_text and any(map(is_secret_file, re.split(r"""[\s"';]+""", fate.label)))


def _originals(texts: dict[str, str], transcript: str, rows: list[MessageRow]) -> Iterator[Original]:
    """Each is named after its message. Failing that it is named by its first words, unless they may be secret."""
    labels = {each: row.fate.label for row in rows for each in row.ids} | {transcript: "All the summarized turns"}
    may_quote = all(row.before != _WITHHELD for row in rows)
    for each, text in sorted(texts.items(), key=lambda item: -len(item[1])):
        opening = clip(excerpt(text, 500), 100) if may_quote else "A tool's result"
        yield Original(each, text.count("\n") + bool(text), labels.get(each) or opening)


def _archived(archive_id: str) -> str:
    try:
        return archive.load(archive_id)
    except PrunerError:  # the event may come from another machine
        return ""


def _sections(archive_id: str, transcript: str, fates: Sequence[Fate]) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each summarized message's lines in the archived transcript, as a target for `show` and as text."""
    lines, starts, at = transcript.split("\n"), {}, 0
    for fate in fates if transcript else ():
        if fate.fate == "summarized":
            starts[fate.index] = at = lines.index(f"--- message {fate.index + 1}: {fate.role}", at)
    for (index, start), end in zip(starts.items(), [*starts.values(), len(lines)][1:], strict=True):
        yield index, (f"{archive_id}:{start + 1}-{end}", "\n".join(lines[start + 1 : end]))


def _own_ids(message: Message, archived: dict[str, str]) -> list[str]:
    """What is cut a second time keeps the id that its first marker gave it."""
    ids: list[str] = []
    for part in message.parts:
        own = archive.id_of(part.text)
        ids += [own] if own in archived else re.findall(rf"ctxprune show ({ID})\]", part.text)[:1]
    return list(dict.fromkeys(ids))


def _text_of(message: Message) -> str:
    return "\n".join(f"{part.name} {part.text}" if part.kind == "call" else part.text for part in message.parts).strip()
