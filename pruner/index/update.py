"""Brings the index up to date with the files, and carries on without a cache that fails."""

import contextlib
import gc
import hashlib
import os
import sqlite3
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct

from pruner import outline, storage
from pruner.errors import PrunerError
from pruner.index.corpus import Corpus, StaleError
from pruner.index.postings import COUNT_BITS
from pruner.index.store import DamagedError, Store, evict, remove
from pruner.index.worker import Document, Job, digest_of
from pruner.source.listing import UNSETTLED, Found, Listing, Selection, list_files, stamps_of
from pruner.source.text import UnreadableError, read_bytes

if TYPE_CHECKING:
    from pruner.index.pool import Progress

T = TypeVar("T")

MAX_FILES = 500_000
MANIFEST = 0  # its key in the store; documents are numbered from 1
_ATTEMPTS = 5


class Manifest(Struct, frozen=True, array_like=True):
    version: str
    listing: Listing
    documents: list[Document]
    stamps: list[int]
    next_number: int = 1
    outdated: int = 0  # documents that have postings but no file any more

    @property
    def entries(self) -> list[tuple[Found, Document]]:
        return list(zip(self.listing.files, self.documents, strict=True))


@contextlib.contextmanager
def _no_collections() -> Iterator[None]:
    """A run makes many objects and few cycles. In a large program, collecting as it goes would double its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_no_collections()
def with_corpus(selection: Selection, job: Callable[[Corpus], T], progress: "Progress | None" = None) -> T:
    """Run the job on the selected files. The result never depends on the state of the cache."""
    for _ in range(2):
        try:
            path = database_for(selection)
        except OSError:
            break
        try:
            return _run(path, selection, job, progress)
        except (sqlite3.DatabaseError, DamagedError) as error:
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY"):
                break
            remove(path)
    return _run(None, selection, job, progress)


def database_for(selection: Selection) -> Path:
    path = storage.cache_dir() / f"{hashlib.sha256(ascii(selection).encode()).hexdigest()[:24]}.index"
    path.touch(mode=0o600)  # the time of last use decides what is evicted
    return path


def _run(path: Path | None, selection: Selection, job: Callable[[Corpus], T], progress: "Progress | None") -> T:
    stale: set[str] = set()
    with contextlib.closing(Store(path)) as store:

        def save() -> None:
            if store.commit() and path:
                evict(path.parent)

        for _ in range(_ATTEMPTS):
            manifest = refresh(store, selection, stale, progress)
            try:
                result = job(Corpus(store, manifest.entries, manifest.listing.skipped))
            except StaleError as error:
                stale.add(error.label)
                continue
            except PrunerError:
                save()
                raise
            save()
            return result
    raise PrunerError(f"{min(stale)} keeps changing while it is read: exclude it, or try again")


def refresh(store: Store, selection: Selection, stale: Collection[str], progress: "Progress | None") -> Manifest:
    version, old = _version(), store.get(MANIFEST, Manifest)
    if old is None or old.version != version or old.next_number + MAX_FILES >= 1 << (32 - COUNT_BITS):
        store.clear()
        old = Manifest(version, Listing([], [], [], [UNSETTLED]), [], [])
    listing = old.listing if old.listing.is_current() else list_files(selection)
    if len(listing.files) > MAX_FILES:
        raise PrunerError(f"more than {MAX_FILES:,} files: name fewer paths, or use --exclude")
    stamps = stamps_of(found.location for found in listing.files)
    if listing is old.listing and stamps == old.stamps and UNSETTLED not in stamps and not stale:
        return old

    known = {found.label: (found, doc, stamp) for (found, doc), stamp in zip(old.entries, old.stamps, strict=True)}
    documents: dict[int, Document] = {}
    numbers, jobs = [], list[Job]()
    for found, stamp in zip(listing.files, stamps, strict=True):
        before, document, old_stamp = known.get(found.label, (None, None, None))
        unchanged = stamp == old_stamp != UNSETTLED and found.label not in stale
        if document and before == found and (unchanged or _has_digest(found, document.digest)):
            documents[document.number] = document
            numbers.append(document.number)
        else:
            jobs.append(Job(found, old.next_number + len(jobs), wants_record=found.role == "source"))
            numbers.append(jobs[-1].number)
    gone = [document.number for document in old.documents if document.number not in documents]
    store.delete(gone)
    outdated = old.outdated + len(gone)
    if outdated > len(numbers) // 2:
        store.keep_postings(documents)
        outdated = 0
    if jobs:
        from pruner.index.pool import run_jobs

        for batch in run_jobs(jobs, progress):
            documents.update((document.number, document) for document in batch.documents)
            store.put(batch.records)
            store.add_postings(batch.postings)
    new = Manifest(version, listing, [documents[n] for n in numbers], stamps, old.next_number + len(jobs), outdated)
    store.put({MANIFEST: msgspec.msgpack.encode(new)})
    return new


def _has_digest(found: Found, digest: bytes) -> bool:
    try:
        return digest_of(read_bytes(os.fsdecode(found.location))) == digest
    except UnreadableError:
        return False


def _version() -> str:
    """Changes with any of the code, queries or grammars that shape the index."""
    package = Path(outline.__file__).parent.parent
    code = hashlib.sha256(f"{sys.version}{sys.byteorder}{outline.fingerprint()}{os.path.expanduser('~')!a}".encode())
    for folder in ("source", "outline", "index"):
        for path in sorted((package / folder).glob("*.py")):
            code.update(path.read_bytes())
    return code.hexdigest()
