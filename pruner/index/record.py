"""One file, ready to be ranked: its symbols, their sizes and their search terms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from pruner.index.bags import Bags, bags_of
from pruner.outline import language_for, outline
from pruner.outline.model import Outline, Span, Symbol
from pruner.source.text import split_lines
from pruner.source.words import name_terms, term_list

CHUNK = "chunk"
CALLABLE = frozenset(("function", "method", "property", "test"))
_CHUNK_CHARS = 1200


class Sketch(Struct, frozen=True, array_like=True, gc=False):
    """Every line that holds text belongs to one symbol, the innermost; chunks take the lines outside all of them."""

    outline: Outline
    chars: list[int]  # of each symbol's own lines


class Record(Sketch, frozen=True):
    """A sketch can be decoded from a record's bytes, in a fraction of the time."""

    lengths: list[int]  # in terms
    words: Bags
    names: Bags


class Indexed(NamedTuple):
    record: Record
    counts: Counter[str]  # the file's terms, and under prefixes what it defines and extends


def index_text(text: str, label: str, parse: bool = True) -> Indexed:
    lines = split_lines(text)
    language = language_for(label, lines[0] if lines else "")
    found = Outline(language.name if language else None, has_error=bool(language))
    if language and parse:
        found = outline(text, language)
    return index_outline(lines, found)


def index_outline(lines: Sequence[str], found: Outline) -> Indexed:
    symbols = (*found.symbols, *_chunks(lines, found.symbols))
    texts = []
    for spans in own_spans(symbols):
        own: list[str] = []
        for start, end in spans:
            own += lines[start - 1 : end]
        texts.append("\n".join(own))
    chars = [len(text) - text.count("    ") * 3 for text in texts]
    words = list(map(term_list, texts))
    names = [[*dict.fromkeys(name_terms(symbol.name))] for symbol in found.symbols]
    counts = Counter(chain.from_iterable(words))
    for term, count in Counter(chain.from_iterable(names)).items():
        counts[name_term(term)] = count
    for symbol in found.symbols:
        counts[definition_term(symbol.name)] = counts[definition_term(symbol.qualified_name)] = 1
        for base in symbol.bases:
            counts[heir_term(base.rpartition(".")[2])] = 1
    record = Record(found._replace(symbols=symbols), chars, list(map(len, words)), bags_of(words), bags_of(names))
    return Indexed(record, counts)


def definition_term(name: str) -> str:
    return f"={name}"


def heir_term(base: str) -> str:
    return f"^{base}"


def name_term(term: str) -> str:
    return f"#{term}"


def path_term(term: str) -> str:
    return f"/{term}"


def is_set_in_body(symbol: Symbol, symbols: Sequence[Symbol]) -> bool:
    """A field that a constructor sets is also one of the constructor's own lines."""
    return symbol.kind == "field" and symbol.parent >= 0 and symbols[symbol.parent].kind in CALLABLE


def rankable(record: Sketch) -> list[int]:
    symbols = record.outline.symbols
    return [number for number, symbol in enumerate(symbols) if not is_set_in_body(symbol, symbols)]


def own_spans(symbols: Sequence[Symbol]) -> list[list[Span]]:
    """Each symbol's lines without its children's. Its name line is always its own."""
    spans: list[list[Span]] = [[] for _ in symbols]
    resumes = [symbol.start for symbol in symbols]
    for symbol in symbols:
        if (parent := symbol.parent) >= 0 and not is_set_in_body(symbol, symbols):
            start = max(symbol.start, symbols[parent].name_line + 1)
            if start > resumes[parent]:
                spans[parent].append((resumes[parent], start - 1))
            resumes[parent] = max(resumes[parent], start, symbol.end + 1)
    for own, resume, symbol in zip(spans, resumes, symbols, strict=True):
        if resume <= symbol.end:
            own.append((resume, symbol.end))
    return spans


def _chunks(lines: Sequence[str], symbols: Sequence[Symbol]) -> Iterator[Symbol]:
    start = 1
    for first, last in [*((s.start, s.end) for s in symbols if s.parent < 0), (len(lines) + 1, 0)]:
        for opening, closing in _paragraphs(lines, start, first - 1):
            yield Symbol(" ".join(lines[opening - 1][:200].split())[:40], CHUNK, opening, closing, opening)
        start = max(start, last + 1)


def _paragraphs(lines: Sequence[str], start: int, end: int) -> Iterator[Span]:
    """Runs of lines near the chunk size, cut at a blank line where there is one."""
    first = last = size = 0
    for number in range(start, end + 1):
        line = lines[number - 1]
        blank = not line or line.isspace()
        if first and size + len(line) > (_CHUNK_CHARS // 2 if blank else _CHUNK_CHARS):
            yield first, last
            first = size = 0
        if not blank:
            first, last, size = first or number, number, size + len(line) + 1
    if first:
        yield first, last
