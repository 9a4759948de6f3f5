"""One file, ready to be ranked: its symbols, their sizes, and where each search term occurs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pruner.outline import language_for, outline
from pruner.outline.model import Outline, Span, Symbol
from pruner.source.text import split_lines
from pruner.source.words import name_terms, terms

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
    postings: dict[str, list[int]]  # symbol, count, symbol, count…
    name_postings: dict[str, list[int]]  # the symbols that have the term in their name


def build_record(text: str, label: str, parse: bool = True) -> Record:
    lines = split_lines(text)
    language = language_for(label, lines[0] if lines else "")
    found = Outline(language.name if language else None, has_error=bool(language))
    if language and parse:
        found = outline(text, language)
    return record_of(lines, found)


def record_of(lines: Sequence[str], found: Outline) -> Record:
    found = replace(found, symbols=(*found.symbols, *_chunks(lines, found.symbols)))
    chars, lengths = [], []
    postings: dict[str, list[int]] = {}
    for number, spans in enumerate(own_spans(found.symbols)):
        text = "\n".join(["\n".join(lines[start - 1 : end]) for start, end in spans])
        counts = terms(text)
        for term, count in counts.items():
            if places := postings.get(term):
                places += number, count
            else:
                postings[term] = [number, count]
        chars.append(len(text) - text.count("    ") * 3)
        lengths.append(counts.total())
    in_names: defaultdict[str, list[int]] = defaultdict(list)
    for number, symbol in enumerate(found.symbols):
        if symbol.kind != CHUNK:
            for term in dict.fromkeys(name_terms(symbol.name)):
                in_names[term].append(number)
    return Record(found, chars, lengths, postings, dict(in_names))


def file_terms(record: Record) -> dict[str, int]:
    """The file's words, and under prefixes what it defines and extends."""
    counts = {term: places[1] if len(places) == 2 else sum(places[1::2]) for term, places in record.postings.items()}
    counts.update({name_term(term): len(symbols) for term, symbols in record.name_postings.items()})
    for symbol in record.outline.symbols:
        if symbol.kind != CHUNK:
            counts[definition_term(symbol.name)] = counts[definition_term(symbol.qualified_name)] = 1
            for base in symbol.bases:
                counts[heir_term(base.rpartition(".")[2])] = 1
    return counts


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
            yield Symbol(re.sub(r"\s+", " ", lines[opening - 1][:200]).strip()[:40], CHUNK, opening, closing, opening)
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
