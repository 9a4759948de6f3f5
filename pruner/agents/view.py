"""The trimmed view of a file that an agent gets in place of the whole."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from pruner.agents.session import Session, tag
from pruner.outline import language_for
from pruner.outline.markers import MARKER
from pruner.outline.model import Span
from pruner.packing.cutting import cut
from pruner.source.text import decode, read_bytes, split_lines

MAX_SHARE = 0.5  # of the text; a longer view saves too little to pay for the reads that follow it


class View(NamedTuple):
    text: str
    unseen: tuple[Span, ...]


def make_view(path: str, text: str, task: str, how: str, *, numbered: bool = False, shown: int = 0) -> View | None:
    """`how` tells the model how to read a range. `shown` is the size of the page, if the client cut the file."""
    if not language_for(path, text[:200]):
        return None
    skeleton = cut(path, text=text, task=task or None)
    if len(skeleton.text) > MAX_SHARE * (shown or len(text)):
        return None
    lines = split_lines(skeleton.text)
    numbers = list(_true_numbers(lines, skeleton.gaps))
    source = split_lines(text)
    # A line with a masked secret or a clipped literal has not been seen either.
    altered = [(n, n) for n, line in zip(numbers, lines, strict=True) if n and line != source[n - 1]]
    hidden = sum(end - start + 1 for start, end in skeleton.gaps)
    notice = (
        f"[ctxprune {tag(path)}: the whole file with {hidden} of its {skeleton.total_lines} lines hidden;"
        f" each `...` marker gives true line numbers. Read a range with {how}, or repeat this read for the full text."
        " Never write this view back.]"
    )
    if numbered:
        lines = [line and f"{number or ''}\t{line}" for number, line in zip(numbers, lines, strict=True)]
    return View("\n".join([notice, *lines]), tuple(sorted([*skeleton.gaps, *altered])))


def _true_numbers(lines: list[str], gaps: tuple[Span, ...]) -> Iterator[int | None]:
    """The file's number for each line of a skeleton; None for a marker, and for the rest of a line that one splits."""
    ends, number, splitting = dict(gaps), 1, False
    for line in lines:
        marker = number not in ends and "..." in line and MARKER.fullmatch(line)
        if splitting or (marker and int(marker["start"]) == int(marker["end"]) == number - 1):
            splitting = not splitting
            yield None
        else:
            yield None if number in ends else number
            number = ends.get(number, number) + 1


def trim_read(
    session: Session, path: str, how: str, *, given: str | None = None, numbered: bool = False
) -> View | None:
    """Make and record the view. `given` is what the client read, which may be only the first page."""
    data = read_bytes(path)
    if data.count(b"\r") != data.count(b"\r\n") and b"\0" not in data:
        return None  # clients do not end a line at a lone CR, so their ranges would not be ours
    text = decode(data, path)
    if given is not None and not _ascii(text).startswith(_ascii(given)):
        return None  # the file has changed since, or another hook has changed the result
    view = make_view(path, text, _task(session), how, numbered=numbered, shown=len(given or ""))
    if view:
        session.trimmed(path, view.unseen)
    return view


def _ascii(text: str) -> bytes:
    """What is left of a text however a client decodes it."""
    return text.encode("ascii", "ignore").translate(None, b"\r\0")


def _task(session: Session) -> str:
    messages, log = session.event.get("messages"), session.event.get("transcript_path")
    if not (messages or (log and os.path.isfile(log))):
        return ""
    from pathlib import Path

    from pruner.history.task import task_of

    return task_of(messages or Path(str(log)))
