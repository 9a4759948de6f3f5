"""A corpus of one text that is already in hand: no walk, no cache and no worker."""

from collections.abc import Iterable

from pruner.index.corpus import Corpus
from pruner.index.record import Indexed
from pruner.index.store import Store
from pruner.index.worker import Document
from pruner.source.listing import Found


class SingleFile(Corpus):
    def __init__(self, label: str, lines: list[str], indexed: Indexed) -> None:
        record, self._counts = indexed
        document = Document(1, length=sum(record.lengths))
        super().__init__(Store(None), [(Found(label, b"", "source", True), document)])
        self._records[0], self._lines[0] = record, lines
        self._store.close()

    def postings(self, term: str) -> dict[int, int]:
        return {0: self._counts[term]} if term in self._counts else {}

    def load(self, files: Iterable[int]) -> None:
        """Its one record is at hand."""
