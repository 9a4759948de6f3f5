import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import pruner
from pruner.index import store
from tests.core.projects import SHOP, generated

ARGS = (".", "--budget", "2k", "--task", "the cursor of the journal")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and modes")


def pack():
    return pruner.pack(".", budget="2k", task=ARGS[-1]).text


@pytest.fixture
def warm(tree, private_home):
    """The right output, and the cache that it left."""
    tree(generated(1))
    expected = pack()
    (cache,) = private_home.rglob("*.index")
    return expected, cache


def rewrite(cache, statement):
    with contextlib.closing(sqlite3.connect(cache)) as database, database:
        database.execute(statement)


DAMAGE = {
    "noise": lambda cache: cache.write_bytes(b"not a database" * 999),
    "truncated": lambda cache: cache.write_bytes(cache.read_bytes()[:9000]),
    "changed text": lambda cache: cache.write_bytes(cache.read_bytes().replace(b"method", b"mXthod")),
    "bad postings": lambda cache: rewrite(cache, "UPDATE postings SET pairs = 'x'"),
    "other schema": lambda cache: rewrite(cache, "ALTER TABLE blobs RENAME COLUMN data TO other"),
    "a pickle": lambda cache: rewrite(cache, "UPDATE blobs SET data = CAST('cos\nabort\n(tR.' AS BLOB)"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_is_rebuilt(warm, damage):
    expected, cache = warm
    damage(cache)
    assert pack() == pack() == expected


def test_a_cache_from_other_queries_is_not_used(warm, ctxprune, private_home):
    queries = private_home / "config/ctxprune/queries"
    queries.mkdir(parents=True)
    (queries / "go.scm").write_text("; extensions: .go\n(package_clause (_) @name) @definition.module\n")
    assert "(module, " in ctxprune("rank", ".", "--top", "500").stdout


def test_edits_new_files_and_deletions_give_what_a_first_run_gives(warm, tree, ctxprune):
    for seed in range(2, 6):
        tree(dict(list(generated(seed, files=14).items())[seed::2]))
        os.remove(f"part{seed % 4}/file{seed}.{('py', 'go', 'txt')[seed % 3]}")
        updated = pack()
    assert updated != warm[0]
    assert "indexes: 0" in ctxprune("cache", "clear").stdout
    assert pack() == updated


def test_a_change_that_keeps_size_and_time_is_seen(tree):
    path = tree(SHOP) / "shop/money.py"
    time.sleep(0.05)  # so that the index trusts its stamps
    pruner.rank(".")
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"round_cents", b"round_pence"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "def round_pence" in pruner.pack(".", budget=200, focus=["round_pence"]).text


def test_eight_processes_and_eight_threads_at_once(warm, ctxprune):
    expected, cache = warm
    for run in (lambda _: ctxprune(*ARGS).stdout, lambda _: pack()):
        cache.unlink()
        with ThreadPoolExecutor(8) as threads:
            assert set(threads.map(run, range(8))) == {expected}


@posix
def test_a_run_killed_mid_write_leaves_no_trace(warm):
    expected, cache = warm
    script = (
        "import os, pathlib, sys; from pruner.index.store import Store\n"
        "store = Store(pathlib.Path(sys.argv[1])); store.clear()\n"
        "store.put({7: bytes(80_000_000)}); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, cache]).returncode == -signal.SIGKILL
    assert cache.with_suffix(".index-journal").exists()
    assert pack() == expected


@posix
def test_a_full_disk_or_a_read_only_cache_is_done_without(warm, ctxprune):
    import resource

    expected, cache = warm
    cache.chmod(0o400)
    cache.parent.chmod(0o500)
    assert ctxprune(*ARGS, unprivileged=True).stdout == expected
    cache.parent.chmod(0o700)
    cache.unlink()
    full = ctxprune(*ARGS, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert full.stdout == expected


@posix
def test_the_cache_is_private_and_outside_the_repository(warm, tmp_path):
    _, cache = warm
    assert (cache.stat().st_mode & 0o777, cache.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert tmp_path not in cache.parents


def test_the_cache_drops_its_oldest_index_at_its_limit(warm, ctxprune):
    _, cache = warm
    old = cache.with_name("old.index")
    with open(old, "wb") as file:
        file.truncate(store.MAX_CACHE_BYTES)
    os.utime(old, (1, 1))
    assert "indexes: 2" in ctxprune("cache").stdout
    pruner.pack("part0")
    assert cache.exists() and not old.exists()
