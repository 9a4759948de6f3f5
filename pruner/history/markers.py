"""The words that stand where something was cut."""

import re

ID = r"h\d{12}"  # digits cost fewer tokens than hex
GAP = "[…]"
SUMMARY_START = "[Summary of the earlier conversation, written by ctxprune."
SUMMARY_END = "[End of summary]"
ACKNOWLEDGEMENT = "[Noted.]"
CONTINUE = "[Earlier turns were compacted by ctxprune. Continue the work.]"

HEADER = re.compile(rf"\[ctxprune: [^\n\]]*ctxprune show ({ID})\]")
GAP_LINE = re.compile(rf"\[…(?: \d+-\d+| ctxprune show ({ID}))?\]")
MARKER = re.compile(rf"^(?:{HEADER.pattern}|{GAP_LINE.pattern})\r?$", re.MULTILINE)


def header(what: str, archive_id: str) -> str:
    return f"[ctxprune: {what}; all of it: ctxprune show {archive_id}]"


def gap_with_lines(start: int, end: int) -> str:
    return f"[… {start}-{end}]"


def gap_with_id(archive_id: str) -> str:
    return f"[… ctxprune show {archive_id}]"


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    line = " ".join(text[: length * 4].split())
    if len(line) <= length:
        return line
    words = line[:length].rpartition(" ")[0]
    return (words if len(words) > length / 2 else line[: length - 1]) + "…"
