"""Telling what a user pasted from what they typed. In doubt, it was typed."""

import re
from collections.abc import Iterator

from pruner.history.markers import GAP_LINE

_SMALLEST_PASTE, _LONGEST_TYPED_BLOCK = 600, 6000  # characters
_SHORTEST_RUN, _PARAGRAPH = 6, 3  # lines
_MACHINE_SHARE = 0.6
_SKILL = "Base directory for this skill:"
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})([^`]*)")
_WRAPPER = re.compile(r"<(local-command-std\w+|bash-std\w+|task-notification|output|tool_response)>")
_LOG_LINE = re.compile(
    r"\s*(?:\W?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|\W?\d\d:\d\d:\d\d|\w{3} +\d+ \d\d:\d\d:|\W?\d+(?:\.\d+){3} "
    r"|\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|PASSED|FAILED)[\]: ]|at \S+ ?\(|File \".*\", line \d|\S+:\d+:"
    r"|npm (?:WARN|ERR|warn|error)|(?:def|class|import|from|func|fn|const|let|return) [\w.]+(?:[(:;]| = | import |$))"
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)]|\w[.)]) ")
_PLAIN_WORD = re.compile(r"[\"'(*_]*[^\W\d_]+(?:['’-][^\W\d_]+)*[\"')*_.,;:!?]*")
_UNSPACED_SCRIPT = re.compile(r"[\u0900-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def is_prose(line: str) -> bool:
    if _LOG_LINE.match(line):
        return False
    words = line[:400].split()
    plain = sum(_PLAIN_WORD.fullmatch(word) is not None for word in words)
    if _BULLET.match(line) or len(_UNSPACED_SCRIPT.findall(line[:400])) > min(len(line), 400) / 5:
        return True
    if line.startswith(("\t", "    ")):
        return plain >= max(4, 0.8 * len(words))
    return plain > 0 and (plain >= len(words) / 2 or (plain >= 2 and words[0].isalpha() and "=" not in line))


def pasted_lines(lines: list[str], quoted_prose: bool = False) -> set[int]:
    """Indexes of the lines in long fenced blocks, and of logs, code or data in long runs of them.

    A fenced block of prose may well be instructions, so it counts only if it is very long, or with `quoted_prose`.
    So does the text of a skill, which Claude Code sends in the user's name.
    """
    if sum(map(len, lines)) < _SMALLEST_PASTE:
        return set()
    if quoted_prose and lines[0].startswith(_SKILL):
        return set(range(1, next((at for at, line in enumerate(lines) if line.startswith("ARGUMENTS:")), len(lines))))
    typed = [is_prose(line) and not GAP_LINE.match(line) for line in lines]
    pasted: set[int] = set()
    for span, fenced in _spans(lines, typed):
        filled = [at for at in span if lines[at].strip()]
        machine = [at for at in filled if not typed[at]]
        mostly = len(machine) >= _MACHINE_SHARE * len(filled)
        if fenced:
            found = (
                list(span)
                if mostly or quoted_prose or sum(len(lines[at]) for at in span) > _LONGEST_TYPED_BLOCK
                else []
            )
        elif mostly and len(machine) >= _SHORTEST_RUN:
            # People type on the lines where a paste begins and ends.
            found = [at for at in range(machine[0] + 1, machine[-1]) if not typed[at]]
        else:
            found = [at for at in machine if _is_data(lines[at])]
        if sum(len(lines[at]) for at in found) >= _SMALLEST_PASTE:
            pasted.update(found)
    return pasted


def _spans(lines: list[str], typed: list[bool]) -> Iterator[tuple[range, bool]]:
    """The insides of fences, and the stretches between them and between paragraphs of prose."""
    ends = _block_ends(lines)
    start = at = streak = 0
    while at < len(lines):
        streak = streak + 1 if typed[at] else streak if not lines[at].strip() else 0
        if at in ends or streak >= _PARAGRAPH:
            yield range(start, at), False
            if at in ends:
                yield range(at + 1, ends[at]), True
            at = ends.get(at, at)
            start = at + 1
        at += 1
    yield range(start, len(lines)), False


def _is_data(line: str) -> bool:
    line = line.strip()
    return len(line) >= _SMALLEST_PASTE and line[0] + line[-1] in ("{}", "[]")


def _block_ends(lines: list[str]) -> dict[int, int]:
    """The line that closes each fence or wrapper, by the line that opens it."""
    ends: dict[int, int] = {}
    start, closer = 0, ""
    for at, line in enumerate(lines):
        if not closer:
            fence, wrapper = _FENCE.fullmatch(line), _WRAPPER.match(line)
            start, closer = at, fence[1] if fence else f"</{wrapper[1]}>" if wrapper else ""
        if closer and (closer in line if closer[0] == "<" else at > start and line.strip().startswith(closer)):
            ends[start], closer = at, ""
    return ends
