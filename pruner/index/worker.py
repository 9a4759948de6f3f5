"""Reads and parses a batch of files, in a process of its own so that a grammar's crash costs only one outline."""

import faulthandler
import gc
import hashlib
import os
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from pruner.errors import PrunerError
from pruner.index.postings import COUNT_BITS, MAX_COUNT, Bucket, buckets_of
from pruner.index.record import index_text, path_term
from pruner.outline import language_for
from pruner.source.document import readable
from pruner.source.kinds import reason_to_skip_text
from pruner.source.listing import Found
from pruner.source.secrets import mask
from pruner.source.text import UnreadableError, decode, read_bytes
from pruner.source.words import term_list

STARTED, FINISHED = b".", b"\n"
SECONDS_A_FILE = 60


class Job(Struct, frozen=True, array_like=True):
    found: Found
    number: int
    wants_record: bool
    parse: bool = True


class Document(Struct, frozen=True, array_like=True, gc=False):
    """What reading a file showed."""

    number: int
    digest: bytes = b""
    size: int = 0
    length: int = 0  # in terms
    has_secrets: bool = False
    skipped: str = ""
    crashed: bool = False


class Batch(Struct, frozen=True, array_like=True):
    documents: list[Document]
    records: dict[int, bytes]
    postings: list[Bucket]


def digest_of(data: bytes) -> bytes:
    """Git's name for the content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).digest()


def read_batch(jobs: Iterable[Job]) -> Batch:
    documents, records = [], {}
    postings: defaultdict[str, array[int]] = defaultdict(array("I").__copy__)
    for job in jobs:
        found, digest = job.found, b""
        try:
            data = read_bytes(os.fsdecode(found.location))
            digest = digest_of(data)
            raw = readable(decode(data), found.label)
            role = found.role if found.role == "doc" or language_for(found.label, raw[:200]) else "data"
            if not found.asked_for and (reason := reason_to_skip_text(raw, role)):
                raise UnreadableError(found.label, reason)
        except UnreadableError as error:
            documents.append(Document(job.number, digest, skipped=error.reason))
            continue
        text = mask(raw, found.label)
        parse = job.parse
        if job.wants_record:
            try:
                record, counts = index_text(text, found.label, parse)
            except PrunerError:  # the grammar gave up, so the file takes part in chunks
                (record, counts), parse = index_text(text, found.label, parse=False), False
            records[job.number] = msgspec.msgpack.encode(record)
            length = sum(record.lengths)
        else:
            words = term_list(text)
            counts, length = Counter(words), len(words)
        documents.append(Document(job.number, digest, len(text), length, text != raw, crashed=not parse))
        for term in term_list(os.path.splitext(found.label)[0]):
            counts[path_term(term)] = 1
        shifted = job.number << COUNT_BITS
        for term, count in counts.items():
            postings[term].append(shifted + (count if count < MAX_COUNT else MAX_COUNT))
    return Batch(documents, records, buckets_of(postings))


def _requested(requests: BinaryIO, output: BinaryIO) -> Iterator[Job]:
    """The caller is told of each job before it is parsed, in case that is the end of us."""
    armed = 0.0
    for line in requests:
        for place, job in enumerate(msgspec.json.decode(line, type=list[Job])):
            if time.monotonic() > armed + 0.2:
                armed = time.monotonic()
                # This fires even if a grammar holds the interpreter's lock.
                faulthandler.dump_traceback_later(SECONDS_A_FILE, file=2, exit=True)
            output.write(STARTED)
            if job.wants_record or not place:
                output.flush()
            yield job
        output.flush()
    faulthandler.cancel_dump_traceback_later()


def main() -> None:
    gc.disable()
    with open(0, "rb") as requests, open(1, "wb") as output:
        output.write(FINISHED + msgspec.msgpack.encode(read_batch(_requested(requests, output))))
    os._exit(0)  # freeing everything first would only keep the caller waiting
