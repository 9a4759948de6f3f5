"""Texts as lines that can be kept one by one, and their excerpts."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from pruner.errors import PrunerError
from pruner.history import archive, markers
from pruner.outline import language_for, outline

CARRIED = -1  # the step of what an earlier summary holds
FILE_KINDS = ("read", "written")

_LONGEST_LINE = 400
_PIECE = re.compile(r".{80,320}?(?:\\n|[.!?;] |。|\}, ?)|.{1,320}(?:[ ,]|$)|.{1,320}")
_GUTTER = re.compile(r" *(\d{1,9})(?:→|\t|\| ?|: )")
_ENVELOPE = re.compile(
    r"(?:(?:Chunk ID:|Wall time|Process (?:exited|running)|Exit code:|Original token count:|Total output lines:"
    r"|Command:|Script completed|<returncode>).*\n)+(?:Output:|<output>)\n"
)
_SHORTEST_NUMBERED_GAP = 12
_LONGEST_SIGNATURE = 16


class Passage:
    """One text of a conversation. A very long line counts as several, which `joined` ties together again.

    Kinds: a tool's output (read, search, command, edit, result), what the assistant gave a tool (call, written),
    what it said (remark), a user's message (user), and a client's own note (notice).
    """

    def __init__(self, kind: str, step: int, text: str, path: str = "", start: int | None = None) -> None:
        self.kind, self.step, self.text, self.path = kind, step, text, path
        self.original = text  # what is archived
        self.whole = False  # whether it is all of its file
        self.call: Passage | None = None  # the command that printed it
        self.lines: list[str] = []
        self.joined: set[int] = set()
        self.always: set[int] = set()
        self.needs: dict[int, tuple[int, ...]] = {}  # the signature that a line is part of, or lies under
        self.signatures: dict[int, str] = {}  # the name that a line defines
        self.owners: dict[int, int] = {}  # the line that names the definition around a line
        header = None if kind == "user" else markers.HEADER.match(text)
        self._split(text[header.end() + 1 :] if header else text)
        self.origin = header[1] if header else ""
        self.gaps = self._earlier_gaps() if "[…" in text else set()
        self.unusable = set(self.gaps)  # gaps, wrapping, and lines that later edits replaced
        envelope = _ENVELOPE.match(text)
        self.first = envelope[0].count("\n") if envelope else 0
        self.unusable.update(range(self.first), [len(self.lines) - 1] if text.endswith("</output>") else [])
        self.bare, self.numbers = self._without_gutter(start) if kind == "read" else (self.lines, {})
        self.keys = [line.strip() for line in self.bare]

    @property
    def id(self) -> str:
        """Where the whole text is archived. What is cut a second time keeps its first id."""
        self.origin = self.origin or archive.id_of(self.original)
        return self.origin

    def _split(self, text: str) -> None:
        for line in text.split("\n"):
            if len(line) <= _LONGEST_LINE:
                self.lines.append(line)
            else:
                pieces = _PIECE.findall(line)
                self.joined.update(range(len(self.lines) + 1, len(self.lines) + len(pieces)))
                self.lines += pieces

    def _earlier_gaps(self) -> set[int]:
        found = {at: match for at, line in enumerate(self.lines) if (match := markers.GAP_LINE.fullmatch(line))}
        if self.step == CARRIED and self.kind != "user":
            self.origin = self.origin or next((match[1] for match in found.values() if match[1]), "")
        return set(found)

    def _without_gutter(self, start: int | None) -> tuple[list[str], dict[int, int]]:
        gutters = list(map(_GUTTER.match, self.lines))
        if len(gutters) - gutters.count(None) > (len(gutters) - len(self.unusable) - len(self.joined)) * 0.6:
            numbers = {at: int(gutter[1]) for at, gutter in enumerate(gutters) if gutter}
            self.unusable.update(at for at in range(len(gutters)) if at not in numbers and at not in self.joined)
            bare = [line[gutter.end() :] if gutter else line for line, gutter in zip(self.lines, gutters, strict=True)]
        else:
            counted = [at for at in range(self.first, len(self.lines) - 1) if at not in self.joined]
            bare, numbers = self.lines, {at: number for number, at in enumerate(counted, start)} if start else {}
        return bare, {} if self.is_cut else numbers

    @property
    def is_cut(self) -> bool:
        """Whether a client, a hook or an earlier compaction has left lines out."""
        return bool(self.gaps) or "ctxprune show" in self.text or " truncated" in self.text

    @property
    def is_outdated(self) -> bool:
        return len(self.unusable) >= len(self.lines)

    def find_signatures(self) -> None:
        language = language_for(self.path)
        if language is None or self.is_outdated or self.kind not in FILE_KINDS:
            return
        source = "\n".join(
            "" if at < self.first or at in self.gaps or at in self.joined else line for at, line in enumerate(self.bare)
        )
        try:
            symbols = outline(source, language, references=False, recover=False).symbols
        except PrunerError:
            return
        headers: list[tuple[int, ...]] = []
        for symbol in symbols:
            own = tuple(self._signature(symbol.name_line - 1))
            headers.append(own + (headers[symbol.parent] if symbol.parent >= 0 else ()))
            self.signatures[symbol.name_line - 1] = symbol.name
            self.owners.update(
                dict.fromkeys(range(symbol.start - 1, min(symbol.end, len(self.keys))), symbol.name_line - 1)
            )
            self.needs.update(dict.fromkeys(range(symbol.name_line - 1, symbol.end), headers[-1]))

    def _signature(self, first: int) -> Iterator[int]:
        depth = 0
        for at in range(first, min(first + _LONGEST_SIGNATURE, len(self.bare))):
            yield at
            depth += self.keys[at].count("(") - self.keys[at].count(")")
            if depth <= 0 or self.keys[at].endswith("{"):
                return

    def excerpt(self, kept: Collection[int], *, bare: bool = False, with_id: bool = False) -> str:
        """The kept lines with a marker in each gap. `with_id` names the archive in the first of them."""
        lines, shown = self.bare if bare else self.lines, []
        for is_kept, group in groupby(range(len(lines)), kept.__contains__):
            run = list(group)
            filled = [at for at in run if lines[at].strip() and (at >= self.first or not bare)]
            if is_kept:
                shown.append(
                    "".join(lines[at] if at in self.joined or at == run[0] else "\n" + lines[at] for at in run)
                )
            elif len(filled) == 1 and filled[0] in self.gaps:
                shown.append(lines[filled[0]])
            elif filled and with_id:
                shown.append(markers.gap_with_id(self.id))
                with_id = False
            elif filled:
                shown.append(self._gap(run))
            elif run[0] > 0 and run[-1] < len(lines) - 1:
                shown += [lines[at] for at in run]
        return "\n".join(shown)

    def _gap(self, run: list[int]) -> str:
        numbers = [self.numbers[at] for at in run if at in self.numbers]
        return (
            markers.gap_with_lines(numbers[0], numbers[-1]) if len(numbers) >= _SHORTEST_NUMBERED_GAP else markers.GAP
        )

    def trimmed(self, kept: Collection[int]) -> str:
        """A tool's result as it is shown in its own place."""
        if not kept:
            return markers.header("outdated" if self.is_outdated else "left out", self.id)
        return f"{markers.header('an excerpt', self.id)}\n{self.excerpt(kept)}"
