"""The files of one run, as the scorer and the packer see them."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import msgspec

from pruner.index.postings import COUNT_BITS, MAX_COUNT
from pruner.index.record import Record, Sketch, definition_term
from pruner.index.store import Store
from pruner.index.worker import Document, Job, digest_of
from pruner.source.document import readable
from pruner.source.listing import Found, Skipped
from pruner.source.secrets import mask
from pruner.source.text import UnreadableError, decode, read_bytes, split_lines


class StaleError(Exception):
    """A file is no longer what the index says it is."""

    def __init__(self, label: str) -> None:
        self.label = label


def _read_from_disk(found: Found, _: Document) -> bytes:
    return read_bytes(os.fsdecode(found.location))


class Corpus:
    """Files are known by their place in order of path. Text always comes from the file, never from the cache."""

    def __init__(
        self,
        store: Store,
        entries: Sequence[tuple[Found, Document]],
        skipped: Sequence[Skipped] = (),
        read: Callable[[Found, Document], bytes] = _read_from_disk,
    ) -> None:
        self.files = [found for found, document in entries if not document.skipped]
        self.documents = [document for _, document in entries if not document.skipped]
        self.skipped = [*skipped, *(Skipped(found.label, doc.skipped) for found, doc in entries if doc.skipped)]
        self._store, self._read = store, read
        self._places = {document.number: place for place, document in enumerate(self.documents)}
        self._records: dict[int, Record] = {}
        self._sketches: dict[int, Sketch] = {}
        self._lines: dict[int, list[str]] = {}
        self._postings: dict[str, dict[int, int]] = {}

    @cached_property
    def by_label(self) -> dict[str, int]:
        return {found.label: file for file, found in enumerate(self.files)}

    def postings(self, term: str) -> dict[int, int]:
        """How often each file holds the term."""
        if term not in self._postings:
            places = self._places
            self._postings[term] = {
                places[number]: entry & MAX_COUNT
                for entry in self._store.postings(term)
                if (number := entry >> COUNT_BITS) in places
            }
        return self._postings[term]

    def definers(self, name: str) -> list[int]:
        """The source files that define `name` or `Owner.name`."""
        return sorted(self.postings(definition_term(name)))

    def record(self, file: int) -> Record:
        if file not in self._records:
            self.load([file])
        return self._records[file]

    def sketch(self, file: int) -> Sketch:
        if file not in self._sketches:
            stored = self._records.get(file) or self._store.get(self.documents[file].number, Sketch)
            self._sketches[file] = stored or self.record(file)
        return self._sketches[file]

    def load(self, files: Iterable[int]) -> None:
        """Have these records at hand. Tests, docs and data are parsed only now, when they are first wanted."""
        jobs = []
        for file in dict.fromkeys(files):
            if file not in self._records:
                document = self.documents[file]
                if record := self._store.get(document.number, Record):
                    self._records[file] = record
                else:
                    jobs.append(Job(self.files[file], document.number, wants_record=True))
        if jobs:
            self._parse(jobs)

    def _parse(self, jobs: list[Job]) -> None:
        from pruner.index.pool import run_jobs

        for batch in run_jobs(jobs):
            for document in batch.documents:
                file = self._places[document.number]
                if document.digest != self.documents[file].digest:
                    raise StaleError(self.files[file].label)
                self._records[file] = msgspec.msgpack.decode(batch.records[document.number], type=Record)
            self._store.put(batch.records)

    def lines(self, file: int) -> list[str]:
        if file not in self._lines:
            found, document = self.files[file], self.documents[file]
            try:
                data = self._read(found, document)
            except UnreadableError as error:
                raise StaleError(found.label) from error
            if digest_of(data) != document.digest:
                raise StaleError(found.label)
            text = readable(decode(data), found.label)
            self._lines[file] = split_lines(mask(text, found.label) if document.has_secrets else text)
        return self._lines[file]
