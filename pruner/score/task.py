"""Reading a task: its title, prose and code apart, without the boilerplate around them."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pruner.score.places import Place, changes_in, frames_in, mentions_in
from pruner.source.words import find_words, name_terms, terms

MAX_TASK_CHARS = 100_000
_LONGEST_LINE = 2000
_TITLE_CHARS = 300
_JOINED_WEIGHT = 0.7
_BOILERPLATE = re.compile(
    r"\s*(?:#{1,6} [\w /?'-]{0,45}|\*\*[\w /?'-]{0,45}:?\*\*:?|[-*] \[[ xX]\] .*|_No response_|Description|"
    r"(?:[-*] )?[\w ./()-]{1,40}(?::|==|\s)\s*(?:v?\d+\.\d[\w.+ -]{0,30}|None)|"
    r"(?:Signed-off|Co-authored|Reviewed)-[Bb]y: .*|(?:PR-URL|Refs|Fixes): http.*)\s*"
)
_CODE_LINE = re.compile(
    r"^(?:\t|    |>>> |\.\.\. |\$ |In \[|from \S+ import |import \w|class \w+[(:]|def \w)|[;{}]$| = "
)
_NAME = re.compile(r"(?<![\w$])[A-Za-z_][\w$]{0,80}(?:(?:\.|::|#|->)[A-Za-z_][\w$]{0,80}){0,12}", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"[_.:]|.[A-Z]|\d")
_ROLE_WORDS = {
    "test": r"tests?|specs?|测试|テスト",
    "doc": r"docs?|documentation|readme|changelog|guide|manual|文档|ドキュメント",
    "example": r"examples?|demos?|samples?|benchmarks?|tutorials?|示例|サンプル",
    "data": r"config(?:uration)?|ci|workflows?|dependenc(?:y|ies)|templates?|ya?ml|toml|html|配置|設定",
}
# `update the docs` asks for docs, while `the docs builder crashes` only mentions them.
_ASKS_FOR = (
    r"^\W*(?:{0})[:(]|\b(?:{0}) (?:for|of)\b|"
    r"\b(?:add|write|update|fix|edit|extend|improve|failing|flaky)(?: \w+){{0,2}} (?:{0})\b"
)


class Task(NamedTuple):
    title: Counter[str]  # search terms
    weights: dict[str, float]  # of every search term
    title_names: Counter[str]  # names, and pairs such as `Owner.name`
    prose_names: Counter[str]  # only those written as code
    code_names: Counter[str]
    frames: list[Place]  # innermost first
    places: list[Place]
    words: list[str]  # in order, for phrases
    code_lines: list[str]
    about: dict[str, float]  # how surely it asks for files of each role other than source
    prose_words: int


def read_task(text: str) -> Task:
    text = re.sub(r"\x1b\[[0-9;]*[mK]", "", text)  # the colours of a pasted terminal
    changes = list(changes_in(text))
    if len(text) > MAX_TASK_CHARS:
        text = f"{text[: MAX_TASK_CHARS // 2]}\n{text[-MAX_TASK_CHARS // 2 :]}"
    lines = [line[:_LONGEST_LINE] for line in _without_comments(text).strip().splitlines()]
    frames, prose, code = _sort_lines(lines)
    heading = lines[0][:_TITLE_CHARS] if lines and not frames_in(lines[0]) else ""
    heading = "" if re.match(r"Traceback|diff --git|--- |```", heading) else heading
    prose_text, code_text = "\n".join(prose), "\n".join(code)
    places = [*changes, *mentions_in(f"{prose_text}\n{code_text}")]
    prose_text, code_text = (re.sub(r"\bhttps?://\S+", " ", part) for part in (prose_text, code_text))

    counts: dict[str, float] = dict(terms(prose_text))
    for term, count in terms("\n".join([code_text, *(frame.function for frame in frames)])).items():
        counts[term] = counts.get(term, 0) + count / 2
    weights = {term: math.log2(1 + count) for term, count in counts.items()}
    words = find_words(f"{prose_text}\n{code_text}".lower())
    weights = dict.fromkeys(_joined(find_words(prose_text.lower())[:1000]), _JOINED_WEIGHT) | weights
    title = heading or prose_text[-_TITLE_CHARS:]
    quoted = " ".join(re.findall(r"`([^`\n]+)`", prose_text) + re.findall(r"\b(\w{1,80})\(", prose_text))
    as_code = {*_NAME.findall(quoted), *re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", prose_text)}
    written = [name for name in _NAME.findall(prose_text) if name in as_code or _LOOKS_LIKE_CODE.search(name)]
    return Task(
        title=terms(title) + Counter(_joined(find_words(title.lower()))),
        weights=weights,
        title_names=_names(_NAME.findall(heading)),
        prose_names=_names(written),
        code_names=_names(_NAME.findall(code_text)),
        frames=frames,
        places=list(dict.fromkeys(places)),
        words=words,
        code_lines=list(dict.fromkeys(line for raw in code if len(line := _bare(raw)) >= 20)),
        about={role: _asks_for(words, heading.lower()) for role, words in _ROLE_WORDS.items()},
        prose_words=len(prose_text.split()),
    )


def _asks_for(words: str, heading: str) -> float:
    mention = re.search(rf"(?<![a-z_])(?:{words})(?![a-z])", heading)
    if not mention:
        return 0.0
    return 1.0 if not mention[0].isascii() or re.search(_ASKS_FOR.format(words), heading) else 0.4


def _joined(words: list[str]) -> Iterator[str]:
    """Prose says `form field` where code says `form_field` or `formfield`."""
    for first, second in pairwise(words):
        if (first + second).isascii() and (first + second).isalpha() and name_terms(first) and name_terms(second):
            yield from (f"{first}_{second}", *name_terms(first + second))


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return "".join([first, *(part.split("-->", 1)[-1] for part in rest)])


def _sort_lines(lines: list[str]) -> tuple[list[Place], list[str], list[str]]:
    innermost_last: list[Place] = []
    innermost_first: list[Place] = []
    prose: list[str] = []
    code: list[str] = []
    fenced = False
    for number, line in enumerate(lines):
        if line.lstrip().startswith("```") and line.count("```") == 1:
            fenced = not fenced
        elif found := frames_in(line):
            (innermost_last if found[1] else innermost_first).append(found[0])
        elif not (number and len(line) < 200 and _BOILERPLATE.fullmatch(line)):
            (code if fenced or (number and _CODE_LINE.search(line.rstrip())) else prose).append(line)
    return list(dict.fromkeys([*innermost_first, *reversed(innermost_last)])), prose, code


def _names(written: list[str]) -> Counter[str]:
    names: Counter[str] = Counter()
    for name in written:
        parts = re.split(r"\.|::|#|->", name)
        names.update([*parts, *map(".".join, pairwise(parts))])
    return names


def _bare(line: str) -> str:
    """A line of code without a prompt, a line number or a diff's sign."""
    return re.sub(r"^(?:>>> |-*> *\d+ |\d+ |[-+>E] )", "", line.strip()).strip()
