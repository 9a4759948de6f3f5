"""The text around the code. Nothing in a file can end its fence or its tag."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from pruner.source.kinds import PACK_OPENING
from pruner.source.listing import Skipped
from pruner.source.settings import Format

_GAPS = " A marker such as `... 5-9` stands for lines left out: `ctxprune show PATH:5-9` prints them."
_XML_FORBIDDEN = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"} | {
    0xFFFE: 0xFFFD,
    0xFFFF: 0xFFFD,
}


def opening(has_gaps: bool, base: str) -> str:
    return PACK_OPENING + _GAPS * has_gaps + (f" Paths are under {base}" if base else "")


def section(format: Format, label: str, language: str | None, text: str) -> str:
    if format == "xml":
        from html import escape

        text = text.translate(_XML_FORBIDDEN).replace("]]>", "]]]]><![CDATA[>")
        return f'<file path="{escape(label)}"><![CDATA[\n{text}]]></file>\n'
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", text))])
    return f"## {label}\n{fence}{language or ''}\n{text}{fence}\n\n"


def document(format: Format, head: str, sections: Iterable[str], tail: str) -> str:
    if format == "xml":
        from html import escape

        rest = f"<rest>\n{escape(tail, quote=False)}</rest>\n" if tail else ""
        return f"<pack>\n{escape(head, quote=False)}\n{''.join(sections)}{rest}</pack>\n"
    return f"{head}\n\n{''.join(sections)}{tail}".removesuffix("" if tail else "\n")


def count_by_reason(skipped: Sequence[Skipped]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in Counter(s.reason for s in skipped).most_common())


class Rest:
    """The thin map at the end: how much is not shown, and the names of as many files and folders as fit."""

    def __init__(self, count: Callable[[str], int]) -> None:
        self._count = count
        self._names: dict[str, frozenset[str]] = {}

    def price(self, label: str) -> int:
        folder, name = _split(label)
        names = self._names.get(folder, frozenset())
        if name in names:
            return 0
        return self._count(f" {name}" if names else _line(folder, [name]))

    def add(self, label: str) -> Callable[[], None]:
        folder, name = _split(label)
        before = self._names.get(folder, frozenset())
        self._names[folder] = before | {name}
        return lambda: self._names.update({folder: before})

    def text(self, unshown: int, shown: Iterable[str]) -> str:
        gone = set(map(_split, shown))
        left = {folder: [n for n in sorted(names) if (folder, n) not in gone] for folder, names in self._names.items()}
        lines = [_line(folder, left[folder]) for folder in sorted(left) if left[folder]]
        return f"Not shown: {unshown:,} more; `ctxprune show FOLDER` lists them.\n{''.join(lines)}" if unshown else ""


def _line(folder: str, names: list[str]) -> str:
    return f"- {folder}: {' '.join(names)}\n" if folder else f"- {' '.join(names)}\n"


def _split(label: str) -> tuple[str, str]:
    """A folder's label ends in a slash."""
    cut = label.rfind("/", 0, -1) + 1
    return label[:cut], f"'{label[cut:]}'" if " " in label[cut:] else label[cut:]
