"""Text to search terms: stemmed sub-words, whole compound names, and pairs of CJK characters."""

import re
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import add, iadd

import Stemmer

from pruner.memo import Memo

_WORD = re.compile(r"\w+")
_BLANK_NON_WORDS = bytes(code if code > 127 or _WORD.match(chr(code)) else 32 for code in range(256))
_SUB_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_FIRST_CJK = "\u3040"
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


_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a stemmer is not thread-safe


@Memo
def _stems(part: str) -> str:
    part = part.lower()
    if len(part) < 2 or part in _STOP_WORDS:
        return ""
    with _stemmer_lock:
        return sys.intern(_stemmer.stemWord(part))


@Memo
def _terms(run: bytes) -> tuple[str, ...]:
    """`run` is one word, or several if signs outside ASCII part them."""
    word = run.decode()
    if len(word) < len(run):
        is_plain = 1 < len(word) <= _LONGEST_WORD and word.isalpha() and max(word) < _FIRST_CJK
        return (word.lower(),) if is_plain else tuple(_of_script(word))
    parts = _SUB_WORDS.findall(word) if len(word) <= _LONGEST_WORD else []
    stems = filter(None, map(_stems.__getitem__, parts))
    return (*stems, "_".join(parts).lower()) if len(parts) > 1 else (*stems,)


def _of_script(text: str) -> Iterator[str]:
    for word in _WORD.findall(text):
        for index, run in enumerate(re.split(_CJK, word) if max(word) >= _FIRST_CJK else [word]):
            if index % 2:
                yield from map(sys.intern, map(add, run, run[1:])) if len(run) > 1 else run
            elif run.isascii():
                yield from _terms[run.encode()]
            else:
                yield from [part for part in run.lower().split("_") if 1 < len(part) <= _LONGEST_WORD]


def term_list(text: str) -> list[str]:
    """`getUserIds` and `get_user_ids` both give `get`, `user`, `id` and `get_user_ids`."""
    runs = text.encode(errors="replace").translate(_BLANK_NON_WORDS).split()
    return reduce(iadd, map(_terms.__getitem__, runs), [])


def terms(text: str) -> Counter[str]:
    return Counter(term_list(text))


def name_terms(name: str) -> tuple[str, ...]:
    return _terms[name.encode()] if name.isidentifier() else tuple(terms(name))
