"""Packing and ranking, as the library offers them."""

import heapq
from collections.abc import Callable, Iterable, Sequence

from pruner.index.corpus import Corpus
from pruner.index.update import with_corpus
from pruner.outline.lookup import full_name
from pruner.packing.packer import Layout, Packer, whole_pack
from pruner.packing.request import PathLike, request_for
from pruner.packing.results import Pack, RankedSymbol
from pruner.score.ranking import Ranking
from pruner.score.references import Address
from pruner.source.settings import Format
from pruner.tokens import BUNDLED, Tokenizer

_TOKENS_A_FILE = 500  # how much budget it takes for one more file to be worth scoring
_last_pack: list[tuple[object, Pack]] = []  # agent loops ask for the same pack turn after turn


def pack(
    paths: PathLike | Iterable[PathLike],
    *,
    budget: int | str | None = None,
    task: str | None = None,
    focus: Sequence[str] = (),
    diff: str | None = None,
    format: Format | None = None,
    tokenizer: str | Tokenizer | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
    observe: Callable[[Ranking, Layout, Pack], None] | None = None,
) -> Pack:
    """Fit files and folders into a budget, 16k unless the project's settings say otherwise.

    `observe` is for reports: it is given the ranking behind the result while the index is still open.
    """
    request = request_for(paths, task, focus, diff, include, exclude)
    layout = request.layout(budget, format, tokenizer)

    def job(corpus: Corpus) -> Pack:
        request.check(corpus)
        inputs = (request, layout, corpus.files, corpus.documents, corpus.skipped)
        for earlier, pack in list(_last_pack):
            if earlier == inputs and not observe:
                for file in pack.files:
                    corpus.lines(corpus.by_label[file.path])  # fails if it has changed behind its stamp
                return pack
        width = layout.budget // _TOKENS_A_FILE
        ranking = request.rank(corpus, width) if request.focus else None  # a mistyped focus is always an error
        result = whole_pack(corpus, layout)
        if result is None or observe:
            ranking = ranking or request.rank(corpus, width)
            result = result or Packer(ranking, layout).run()
            if observe:
                observe(ranking, layout, result)
        _last_pack[:] = [(inputs, result)] if layout.tokenizer.name in BUNDLED else []
        return result

    return with_corpus(request.selection, job, progress)


def rank(
    paths: PathLike | Iterable[PathLike],
    *,
    task: str | None = None,
    focus: Sequence[str] = (),
    diff: str | None = None,
    top: int = 20,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> list[RankedSymbol]:
    """The symbols that matter most to the task, best first, each with its reasons."""
    request = request_for(paths, task, focus, diff, include, exclude)

    def job(corpus: Corpus) -> list[RankedSymbol]:
        ranking = request.rank(corpus, top // 10)
        return [ranked(ranking, a) for a in heapq.nlargest(top, ranking.scores, key=ranking.scores.__getitem__)]

    return with_corpus(request.selection, job, progress)


def ranked(ranking: Ranking, address: Address) -> RankedSymbol:
    (file, number), symbol = address, ranking.symbol(address)
    name = full_name(ranking.corpus.sketch(file).outline.symbols, number)
    score = float(f"{ranking.scores[address]:.4g}")
    path = ranking.corpus.files[file].label
    return RankedSymbol(path, name, symbol.kind, symbol.start, symbol.end, score, ranking.explain(address))
