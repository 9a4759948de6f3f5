"""Where a symbol is defined, and where it is used."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pruner.errors import PrunerError
from pruner.index.corpus import Corpus
from pruner.index.record import CHUNK
from pruner.index.update import with_corpus
from pruner.outline.lookup import full_name, named
from pruner.packing.request import PathLike, request_for
from pruner.packing.results import Usage
from pruner.score.focus import suggestion
from pruner.score.places import Place
from pruner.score.references import Address, Resolver
from pruner.score.symbols import symbol_at
from pruner.source.words import name_terms

_LINE_CHARS = 200


def find(
    name: str, paths: PathLike | Iterable[PathLike] = ".", *, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> list[Usage]:
    """The definitions of `name` or `Owner.name`, then the lines of code that may mean one of them."""
    return with_corpus(request_for(paths, include=include, exclude=exclude).selection, lambda c: _usages(c, name))


def _usages(corpus: Corpus, name: str) -> list[Usage]:
    last = re.split(r"\.|::|(?<=\w)#", name)[-1]
    word = re.compile(rf"(?<![\w$]){re.escape(last)}(?![\w$])")
    holders = corpus.postings(name_terms(last)[-1]) if name_terms(last) else range(len(corpus.files))
    code = (file for file in holders if corpus.files[file].role not in ("doc", "data"))
    files = [file for file in code if last and word.search("\n".join(corpus.lines(file)))]
    files.sort(key=lambda file: (corpus.files[file].role != "source", file))
    corpus.load(files)
    resolver = Resolver(corpus)
    defined = [
        (file, number)
        for file in files
        for number in named(corpus.record(file).outline.symbols, name)
        if resolver.symbol((file, number)).kind != CHUNK
    ]
    if not defined:
        raise PrunerError(f"no definition of {name!r} was found{suggestion(corpus, name)}")
    usages = [_usage(corpus, address, resolver.symbol(address).name_line, is_definition=True) for address in defined]
    return usages + [usage for file in files for usage in _references(corpus, resolver, file, word, set(defined))]


def _references(
    corpus: Corpus, resolver: Resolver, file: int, word: re.Pattern[str], defined: set[Address]
) -> Iterator[Usage]:
    symbols = corpus.record(file).outline.symbols
    for line, text in enumerate(corpus.lines(file), 1):
        if (match := word.search(text)) and (number := symbol_at(symbols, Place("line", "", line))) is not None:
            symbol = symbols[number]
            if (symbol.name, symbol.name_line) == (match[0], line) or (
                symbol.doc and symbol.doc[0] <= line <= symbol.doc[1]
            ):
                continue
            written = [r for r in symbol.references if r.rpartition(".")[2] == match[0]]
            meanings = [resolver.resolve((file, number), reference) for reference in written]
            # A line is left out only when it surely means something else.
            if not meanings or any(not targets or defined.intersection(targets) for targets in meanings):
                yield _usage(corpus, (file, number), line, is_definition=False)


def _usage(corpus: Corpus, address: Address, line: int, is_definition: bool) -> Usage:
    file, number = address
    symbols = corpus.record(file).outline.symbols
    name = "" if symbols[number].kind == CHUNK else full_name(symbols, number)
    text = corpus.lines(file)[line - 1].strip()
    text = text if len(text) <= _LINE_CHARS else f"{text[:_LINE_CHARS]}…"
    return Usage("definition" if is_definition else "reference", corpus.files[file].label, line, name, text)
