import json
import os
import re

import pytest

from pruner.errors import PrunerError
from pruner.history import archive, size
from tests.history import talks

HISTORY = talks.chat([*talks.work(3), talks.user("Keep café as it is spelled."), *talks.work(9, 3)])


@pytest.fixture
def saved(tree):
    return tree({"history.json": json.dumps(HISTORY, indent=1, ensure_ascii=False)}) / "history.json"


def test_compact_then_show_what_went(ctxprune, saved):
    done = ctxprune("compact", saved, "--budget", "2k", "--event", "event.json")
    assert size(json.loads(done.stdout)) <= 2000
    assert re.fullmatch(r"[\d,]+ → [\d,]+ tokens \(summary\)\n", done.stderr)
    event = json.loads(saved.with_name("event.json").read_text())
    assert len(event["messages"]) == len(HISTORY)
    assert HISTORY[3]["content"] in ctxprune("show", event["archived"][-1]).stdout


def test_the_same_input_gives_the_same_bytes(ctxprune, saved, tree):
    text = saved.read_text(encoding="utf-8")
    tree({"windows.JSON": text.replace("\n", "\r\n").encode("utf-16")})
    first = ctxprune("compact", "-", "-b", 2000, stdin=text, env={"PYTHONHASHSEED": "1"})
    assert first.stdout == ctxprune("compact", "windows.JSON", "-b", 2000, env={"PYTHONHASHSEED": "2"}).stdout != ""


def test_stats_show_what_uses_the_window(ctxprune, saved):
    lines = ctxprune("compact", saved, "--stats").stdout.split("\n")
    assert lines[0] == f"{size(HISTORY):,} tokens in {len(HISTORY)} messages"
    assert lines[1].endswith("%  read")


@pytest.mark.parametrize(
    ("arguments", "stdin", "complaint"),
    [
        (["history.json", "-b", "20"], "", "cannot fit in 20 tokens"),
        (["history.json", "-b", "2k", "-o", "history.json"], "", "never changed in place"),
        (["history.json"], "", "give --budget"),
        (["-", "-b", "2k"], '[\n{"role": "user",\n"content": "cut of', "stdin: line 3"),
        (["-", "-b", "2k"], "", "stdin is empty"),
        (["-", "-b", "2k"], '{"model": "m"}', "message 1 lacks the field 'role'"),
    ],
)
def test_refusals_are_one_line(ctxprune, saved, arguments, stdin, complaint):
    done = ctxprune("compact", *arguments, stdin=stdin)
    assert (bool(done.returncode), done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert complaint in done.stderr


def test_a_conversation_is_the_task_of_a_pack(ctxprune, tree):
    history = [{"role": "user", "content": "Why is beta_tax_6 wrong?"}]
    tree({"h.json": json.dumps(history), **{f"src/{name}.py": talks.module(name) for name in ("alpha", "beta")}})
    assert talks.module("beta").split("\n\n")[6] in ctxprune("src", "--history", "h.json", "--budget", 700).stdout


def test_the_archive_is_private_and_checked(private_home):
    id = archive.store("one\r\ntwo \ud83d\nthree")
    assert (archive.load(id), archive.load(f"{id}:2-3")) == ("one\r\ntwo \ud83d\nthree", "two \ud83d\nthree")
    (file,) = private_home.rglob(id)
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    file.write_text("changed")
    for target, complaint in [(id, "damaged"), ("h000000000000", "not in"), ("../secrets", "not an archive id")]:
        with pytest.raises(PrunerError, match=complaint):
            archive.load(target)
