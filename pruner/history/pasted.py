"""Telling what a user pasted from what they typed. In doubt, it was typed."""

import re

from pruner.history.markers import GAP_LINE

_SMALLEST_PASTE = 600  # characters
_SHORTEST_RUN = 6  # lines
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


def pasted_lines(lines: list[str]) -> set[int]:
    """Indexes of the lines in long fenced blocks, and inside long runs of logs, code or data."""
    pasted: set[int] = set()
    run: list[int] = []

    def settle(indexes: list[int]) -> None:
        if sum(len(lines[at]) for at in indexes) >= _SMALLEST_PASTE:
            pasted.update(indexes)

    def end_run() -> None:
        filled = [at for at in run if lines[at].strip()]
        # People type on the lines where a paste begins and ends.
        if len(filled) >= _SHORTEST_RUN:
            settle(list(range(filled[0] + 1, filled[-1])))
        else:
            settle([at for at in filled if _is_data(lines[at])])
        run.clear()

    ends = _block_ends(lines)
    at = 0
    while at < len(lines):
        if at in ends:
            end_run()
            settle(list(range(at + 1, ends[at])))
            at = ends[at]
        elif lines[at].strip() and is_prose(lines[at]) and not GAP_LINE.match(lines[at]):
            end_run()
        else:
            run.append(at)
        at += 1
    end_run()
    return pasted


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
