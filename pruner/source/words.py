"""Text to search terms: stemmed sub-words, whole compound names, and pairs of CJK characters."""

import functools
import re
import threading
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import Stemmer

_WORD = re.compile(r"\w+")
_BLANK_NON_WORDS = bytes(code if _WORD.match(chr(code)) else 32 for code in range(256))
_SUB_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_CJK = r"([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"
_LONGEST_WORD = 80


def find_words(text: str) -> list[str]:
    # The same words either way, but three times as fast for ASCII.
    return text.encode().translate(_BLANK_NON_WORDS).decode().split() if text.isascii() else _WORD.findall(text)


_STOP_WORDS = frozenset(
    find_words(
        "a an and are as at be been but by can could did do does for from had has have he how if in into is it its "
        "me my of on or our she should so than that the their them then there these they this those to was we were "
        "what when where which while who why will with would you your self def"
    )
)


class _Terms(dict[str, tuple[str, ...]]):
    """Each word's terms, worked out once."""

    def __init__(self) -> None:
        self._stemmer = Stemmer.Stemmer("english", 0)
        self._lock = threading.Lock()  # a stemmer is not thread-safe
        self._stem = functools.lru_cache(100_000)(self._stem_of)

    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) > 300_000:
            self.clear()
        self[word] = found = self._of_name(word) if word.isascii() else tuple(self._of_script(word))
        return found

    def _of_name(self, word: str) -> tuple[str, ...]:
        if len(word) > _LONGEST_WORD:
            return ()
        parts = _SUB_WORDS.findall(word)
        stems = tuple(filter(None, map(self._stem, parts)))
        return (*stems, "_".join(parts).lower()) if len(parts) > 1 else stems

    def _stem_of(self, part: str) -> str:
        with self._lock:
            part = part.lower()
            return str(self._stemmer.stemWord(part)) if len(part) > 1 and part not in _STOP_WORDS else ""

    def _of_script(self, word: str) -> Iterator[str]:
        for index, run in enumerate(re.split(_CJK, word)):
            if index % 2:
                yield from (run[at : at + 2] for at in range(max(1, len(run) - 1)))
            elif run.isascii():
                yield from self._of_name(run)
            else:
                yield from (part for part in run.lower().split("_") if 1 < len(part) <= _LONGEST_WORD)


word_terms = _Terms().__getitem__


def terms(text: str) -> Counter[str]:
    """`getUserIds` and `get_user_ids` both give `get`, `user`, `id` and `get_user_ids`."""
    return Counter(chain.from_iterable(map(word_terms, find_words(text))))


def name_terms(name: str) -> tuple[str, ...]:
    return word_terms(name) if name.isidentifier() else tuple(terms(name))
