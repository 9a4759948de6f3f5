"""What hints that a line or a name will be used again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from math import log, log1p, sqrt

from pruner.history.material import Material
from pruner.history.passages import CARRIED, Passage
from pruner.source.words import find_words, term_list, terms

Row = tuple[float, ...]

GROUPS = {"read": "read", "written": "written", "call": "call", "remark": "remark", "search": "search"}
PASSAGE_SIGNALS = (
    *("bias", "age", "newest", "this_turn", "size", "whole", "file_age", "file_edits", "file_edit_age", "file_named"),
    *("mean_heat", "new_request", "prose_file"),
)
LINE_SIGNALS = (
    *("short", "length", "copies", "uses", "use_age", "said", "used", "topic", "near_said", "near_used", "near_topic"),
    *("near_edit", "signature", "comment", "first", "depth", "indent", "common"),
    *("owner_said", "owner_used", "owner_edit"),
)
NAME_SIGNALS = (
    *("path", "length", "dotted", "passages", "lines", "uses", "use_age", "mentions", "mention_age", "age"),
    *("best_line", "all_lines", "topic", "said", "used", "file"),
)

_NAME = re.compile(r"[\w./-]{6,}", re.ASCII)
_COMPOUND = re.compile(r"[A-Za-z][_./]|[a-z][A-Z]")
_NEVER = 400  # steps
_CARRIED_AGE = 8
_SHORT_LINE = 25
_FADE = 0.85  # of a line's heat, with each line of distance
_SAYING, _USING = ("remark", "user"), ("call", "written")


def names_in(line: str) -> list[str]:
    """Compound names, and paths by their last two parts."""
    found = (name.strip("./-") for name in _NAME.findall(line))
    return ["/".join(name.rsplit("/", 2)[-2:]) for name in found if len(name) >= 6 and _COMPOUND.search(name)]


class Signals:
    def __init__(self, material: Material, passages: list[Passage]) -> None:
        self.passages = passages
        self._now = len(material.steps) - 1
        requests = [each for each in passages if each.kind == "user"]
        self._turn = requests[-1].step if requests else 0
        self.latest: dict[str, tuple[Passage, int]] = {}  # where each line last stands and is still true
        self._copies, self._uses = Counter[str](), Counter[str]()
        self._used_at: dict[str, int] = {}
        for passage in passages:
            passage.find_signatures()
            self.latest.update(
                (key, (passage, at)) for at, key in enumerate(passage.keys) if at not in passage.unusable
            )
            self._copies.update(set(passage.keys))
            if passage.kind in _USING:
                self._uses.update(set(passage.keys))
                self._used_at.update(dict.fromkeys(passage.keys, self.age(passage)))
        self._touched = {each.path: self.age(each) for each in passages if each.path}
        self._edits = Counter(path for _, path in {(at, change.path) for at, change in material.changes})
        self._edited = {change.path: self._now - at for at, change in material.changes}
        self._edit_heat = {
            line.strip(): 1 / (1 + (self._now - at) / 10)
            for at, change in material.changes
            for line in change.old.split("\n")
            if len(line.strip()) > 12
        }
        self._weigh_words(requests[-2:] + [each for each in passages if each.kind == "remark"][-3:])
        self._heats: dict[str, Row] = {}

    def age(self, passage: Passage) -> int:
        return self._now + _CARRIED_AGE if passage.step == CARRIED else self._now - passage.step

    def _weigh_words(self, talk: list[Passage]) -> None:
        spread = Counter[str]()
        said: dict[str, int] = {}
        used: dict[str, int] = {}
        for passage in self.passages:
            words = set(find_words("\n".join(passage.bare)))
            spread.update(words)
            if passage.kind == "user" and len(passage.always) < len(passage.lines):
                words = set(find_words("\n".join(passage.lines[at] for at in passage.always)))
            if passage.kind in _SAYING + _USING:
                (said if passage.kind in _SAYING else used).update(dict.fromkeys(words, self.age(passage)))
        total = len(self.passages) + 1
        rarity = {word: log(total / count) / log(total) for word, count in spread.items()}
        self._said = defaultdict(float, {word: rarity.get(word, 0) / (1 + age / 3) for word, age in said.items()})
        self._used = defaultdict(float, {word: rarity.get(word, 0) / (1 + age / 5) for word, age in used.items()})
        topic: dict[str, float] = defaultdict(float)
        for passage in talk:
            found = terms(passage.text[:4000])
            for term in found:
                topic[term] += 1 / sqrt(1 + len(found) / 30) / (1 + self.age(passage) / 20)
        self._topic = defaultdict(float)
        for word, weight in rarity.items():
            if parts := term_list(word):
                self._topic[word] = weight * sum(topic.get(part, 0) for part in parts) / sqrt(len(parts))
        self._rarity = defaultdict(float, rarity)

    def heat(self, text: str) -> Row:
        """How much a text's words were lately said, lately used in calls, and on topic; and how rare they are."""
        if (known := self._heats.get(text)) is None:
            words = find_words(text)
            scale = sqrt(len(words) + 1)
            self._heats[text] = known = (
                log1p(sum(map(self._said.__getitem__, words)) / scale),
                log1p(sum(map(self._used.__getitem__, words)) / scale),
                log1p(sum(map(self._topic.__getitem__, words)) / scale),
                sum(map(self._rarity.__getitem__, words)) / (len(words) + 1),
            )
        return known

    def talked_of(self, name: str) -> float:
        """How lately the user or the assistant used this very word, if it is not a common one."""
        return self._said[name] * (1 if _COMPOUND.search(name) or len(self.passages) < 10 else 0.3)

    def of_passage(self, passage: Passage) -> tuple[Row, Iterator[tuple[int, Row]]]:
        """The passage's own signals, and those of each line that last stands in it."""
        age, path = self.age(passage), passage.path
        heats = list(map(self.heat, passage.keys))
        name = path.rpartition("/")[2].partition(".")[0]
        own = (
            1,
            log1p(age),
            age <= (self._turn == self._now),
            passage.step >= self._turn,
            log(len(passage.lines)),
            passage.whole,
            log1p(self._touched.get(path, age)),
            log1p(self._edits[path]),
            log1p(self._edited.get(path, _NEVER)) if path else 0,
            self._said[name] + self._topic[name],
            sum(heat[0] + heat[2] for heat in heats) / len(heats),
            log1p(age) * (self._now - self._turn < 3),
            path.lower().endswith((".md", ".txt", ".rst")),
        )
        return own, self._of_lines(passage, heats)

    def _of_lines(self, passage: Passage, heats: list[Row]) -> Iterator[tuple[int, Row]]:
        keys, count = passage.keys, len(passage.keys)
        near_said, near_used, near_topic = (_smoothed([heat[column] for heat in heats]) for column in range(3))
        near_edit = _smoothed([self._edit_heat.get(key, 0) for key in keys])
        edit_heat: dict[int, float] = {}
        for at, owner in passage.owners.items():
            edit_heat[owner] = max(edit_heat.get(owner, 0), self._edit_heat.get(keys[at], 0))
        owner_heats = {
            at: (self._said[name] + self._topic[name] / 2, self._used[name], edit_heat.get(at, 0))
            for at, name in passage.signatures.items()
        }
        for at, key in enumerate(keys):
            if key and self.latest.get(key) == (passage, at):
                said, used, topic, rarity = heats[at]
                line = passage.bare[at]
                yield at, (
                    len(key) < _SHORT_LINE, log(len(key)), log(self._copies[key]), log1p(self._uses[key]),
                    log1p(self._used_at.get(key, _NEVER)), said, used, topic, near_said[at], near_used[at],
                    near_topic[at], near_edit[at], at in passage.signatures, key.startswith(("#", "//", "*", "/*")),
                    at == 0, at / count, line[0] in " \t", 1 - rarity,
                    *owner_heats.get(passage.owners.get(at, -1), (0, 0, 0)),
                )  # fmt: skip

    def of_names(self, chances: dict[str, float]) -> Iterator[tuple[str, list[str], Row]]:
        """Each name, the lines that hold it, and its signals. `chances` are those of the lines."""
        holders: dict[str, list[str]] = defaultdict(list)
        names = {key: names_in(key) for key in self._copies}
        spread, uses, mentions = Counter[str](), Counter[str](), Counter[str]()
        ages: dict[str, int] = {}
        used_at: dict[str, int] = {}
        said_at: dict[str, int] = {}
        for key in self.latest:
            for name in names[key]:
                holders[name].append(key)
        for passage in self.passages:
            own = names_in(passage.path)
            found = {*own, *chain.from_iterable(map(names.__getitem__, passage.keys))}
            spread.update(found)
            ages.update(dict.fromkeys(found, self.age(passage)))
            using = found if passage.kind in _USING else own
            uses.update(using)
            used_at.update(dict.fromkeys(using, self.age(passage)))
            if passage.kind in _SAYING:
                mentions.update(found)
                said_at.update(dict.fromkeys(found, self.age(passage)))
        files = dict.fromkeys(chain.from_iterable(map(names_in, self._touched)))
        for name in holders | files:
            odds = [chances.get(key, 0) for key in holders.get(name, ())] or [0]
            said, used, topic, _ = self.heat(name)
            yield name, holders.get(name, []), (
                "/" in name, log(len(name)), "." in name, log(spread[name]), log(len(odds)), log1p(uses[name]),
                log1p(used_at.get(name, _NEVER)), log1p(mentions[name]), log1p(said_at.get(name, _NEVER)),
                log1p(ages[name]), log(max(odds) + 1e-5), log(sum(odds) + 1e-5), topic, said, used, name in files,
            )  # fmt: skip


def _smoothed(values: list[float]) -> list[float]:
    """Each value as a mean of those around it, the nearest counting most."""
    smooth, carry = [], 0.0
    for value in values:
        carry = carry * _FADE + value
        smooth.append(carry)
    carry = 0.0
    for at in range(len(values) - 1, -1, -1):
        smooth[at] = (smooth[at] + carry) * (1 - _FADE)
        carry = (carry + values[at]) * _FADE
    return smooth
