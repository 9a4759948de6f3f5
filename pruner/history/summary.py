"""The summary's text, and reading it back at the next compaction.

Whatever came from a tool is either a one-line bullet or inside a fence that it cannot close. So it can never be
read back as a heading, or as the user's words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from pruner.history.markers import SUMMARY_END, SUMMARY_START, clip
from pruner.history.notes import Notes

Quote = tuple[str, str, str]  # a passage's kind, path and excerpt

LISTS = {
    "decisions": "## Decisions",
    "done": "## Work done",
    "errors": "## Errors and fixes",
    "failed": "## Attempts that failed",
    "next_steps": "## Next steps",
}
_GOAL, _FILES = "## Goal and status", "## Files changed"
_CODE, _OUTPUT = (
    "## Current files and signatures (excerpts, as last seen)",
    "## Earlier commands, output and remarks (excerpts)",
)
_WORDS = "## Constraints: the user's earlier messages, verbatim, oldest first. They still apply"
_ROOT, _SHORT_ROOT = "Paths: …/ stands for ", "…/"
_WHY = " — "
_LEADS = {"call": "$ ", "remark": "assistant: ", "notice": "notice: "}
_FILE_LEAD, _SAME_FILE = "=== ", "==="


class Parsed(Struct, frozen=True):
    notes: Notes
    words: list[str]
    excerpts: list[Quote]
    rest: str  # whatever follows the summary in its message


def render(notes: Notes, words: Sequence[str], excerpts: Sequence[Quote] = (), archive_id: str = "") -> str:
    source = f" All of it: ctxprune show {archive_id}" if archive_id else ""
    root = common_root([*notes.files, *(path for _, path, _ in excerpts)])
    lines = [f"{SUMMARY_START} Only the Constraints are the user's words.{source}]", *([_ROOT + root] if root else [])]

    def section(heading: str, body: Iterable[str]) -> None:
        if body := list(body):
            lines.extend([heading, *body])

    def bullets(field: str) -> None:
        section(LISTS[field], (f"- {clip(note, 1000)}" for note in getattr(notes, field)))

    def short(path: str) -> str:
        path = path.replace("\n", " ")
        return (
            _SHORT_ROOT + path.removeprefix(root)
            if root and path.startswith(root) and "/" in path[len(root) :]
            else path
        )

    state = {"Goal": notes.goal, "Status": notes.status}
    section(_GOAL, (f"- {name}: {clip(text, 1000)}" for name, text in state.items() if text))
    bullets("decisions")
    bullets("done")
    section(_FILES, (f"- {short(path)}{_WHY + clip(why, 1000) if why else ''}" for path, why in notes.files.items()))
    bullets("errors")
    bullets("failed")
    files: dict[str, list[str]] = defaultdict(list)
    for _, path, text in excerpts:
        if path:
            files[short(path)].append(text)
    section(_OUTPUT, _fenced("\n".join(_LEADS.get(kind, "") + text for kind, text in _transcript(excerpts))))
    code = (f"{_FILE_LEAD}{path}\n" + f"\n{_SAME_FILE}\n".join(texts) for path, texts in files.items())
    section(_CODE, _fenced("\n".join(code)))
    bullets("next_steps")
    section(_WORDS, (line for text in words for line in (_fenced(text) if "\n" in text else [f"> {text}"])))
    return "\n".join([*lines, SUMMARY_END])


def _transcript(excerpts: Sequence[Quote]) -> Iterator[tuple[str, str]]:
    """A command's further lines are marked as a shell would, to tell them from its output."""
    return ((kind, text.replace("\n", "\n> ") if kind == "call" else text) for kind, path, text in excerpts if not path)


def common_root(paths: Sequence[str]) -> str:
    """A folder worth abbreviating. Each file's own folder stays in its path."""
    savings = Counter[str]()
    for path in sorted({path for path in paths if path.startswith("/") and "\n" not in path}):
        for end in [slash.end() for slash in re.finditer("/", path[:200])][:-1]:
            savings[path[:end]] += end - 6
    return next((root for root, saving in savings.most_common(1) if saving > 2 * len(root) + 30), "")


def _fenced(text: str) -> list[str]:
    fence = "`" * max(3, max(map(len, re.findall("`{3,}", text)), default=0) + 1)
    return [fence, text, fence] if text else []


def parse(text: str) -> Parsed | None:
    """Read back what `render` wrote. Anything else gives None, and so stays as the user's own words."""
    lines = iter(text.split("\n"))
    if not next(lines).endswith("]"):
        return None
    sections: dict[str, list[str]] = defaultdict(list)
    heading = root = ""
    for line in lines:
        if line == SUMMARY_END:
            return _parsed(sections, root, "\n".join(lines).strip("\n"))
        if line in (*LISTS.values(), _GOAL, _FILES, _CODE, _OUTPUT, _WORDS):
            heading = line
        elif not heading and line.startswith(_ROOT):
            root = line.removeprefix(_ROOT)
        elif heading in (_CODE, _OUTPUT, _WORDS) and re.fullmatch("`{3,}", line):
            sections[heading].append("\n".join(iter(lines.__next__, line)))
        elif heading and line.startswith("> " if heading == _WORDS else "- "):
            sections[heading].append(line[2:])
        else:
            return None
    return None


def _parsed(sections: dict[str, list[str]], root: str, rest: str) -> Parsed:
    def full(path: str) -> str:
        return root + path.removeprefix(_SHORT_ROOT) if path.startswith(_SHORT_ROOT) else path

    state = {name: text for name, _, text in (line.partition(": ") for line in sections[_GOAL])}
    files = {full(path): why for path, _, why in (line.partition(_WHY) for line in sections[_FILES])}
    decisions, done, errors, failed, next_steps = (tuple(sections[heading]) for heading in LISTS.values())
    notes = Notes(state.get("Goal", ""), state.get("Status", ""), decisions, done, files, errors, failed, next_steps)
    excerpts = [quote for block in sections[_OUTPUT] for quote in _quotes(block)]
    for block in sections[_CODE]:
        pieces = re.split(rf"(?:^|\n){_FILE_LEAD}(\S+)\n", block)
        for path, body in zip(pieces[1::2], pieces[2::2], strict=True):
            excerpts += [("read", full(path), text) for text in body.split(f"\n{_SAME_FILE}\n")]
    return Parsed(notes, sections[_WORDS], excerpts, rest)


def _quotes(block: str) -> Iterator[Quote]:
    kinds = {lead: kind for kind, lead in _LEADS.items()}
    pieces = re.split(rf"(?:^|\n)({'|'.join(map(re.escape, kinds))})", block)
    for lead, body in zip(pieces[1::2], pieces[2::2], strict=True):
        if kinds[lead] != "call":
            yield kinds[lead], "", body
            continue
        command, *output = re.split(r"\n(?!> )", body, maxsplit=1)
        yield "call", "", command.replace("\n> ", "\n")
        yield from (("command", "", text) for text in output)
