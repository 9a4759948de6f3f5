import json
import os
import re
import urllib.request
from pathlib import Path

import pytest

import pruner
from pruner.errors import PrunerError
from pruner.tokens import load
from tests.proxy.local_servers import FakeLlama, tokenize
from tests.proxy.mock import Upstream

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA = os.environ.get("CTXPRUNE_TEST_LLAMA")
SOURCE = Path(pruner.__file__).parent / "proxy"
# Every word or run of signs is one token. Truncation and padding must be ignored.
WORDS = {
    "version": "1.0",
    "truncation": {"max_length": 4, "strategy": "LongestFirst", "direction": "Right", "stride": 0},
    "padding": {
        "strategy": {"Fixed": 4},
        "direction": "Right",
        "pad_to_multiple_of": None,
        "pad_id": 0,
        "pad_type_id": 0,
        "pad_token": "é",
    },
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "model": {"type": "WordLevel", "vocab": {"é": 0}, "unk_token": "é"},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_tokenizer_file_or_its_folder(tmp_path, encoding):
    text = json.dumps(WORDS, indent=1, ensure_ascii=False)
    (tmp_path / "tokenizer.json").write_text(text, encoding=encoding, newline="\r\n")
    for tokenizer in (load(str(tmp_path / "tokenizer.json")), load(str(tmp_path)), load(model=str(tmp_path))):
        assert [tokenizer.count(text) for text in ("", "one", "a b c d e f \ud83d")] == [0, 1, 7]


@pytest.mark.parametrize("content", [b"", b"{}", b"[1]", json.dumps(WORDS).encode()[:99], b"\xff\xfe\xfd"])
def test_a_file_that_is_no_tokenizer_is_named(tmp_path, content):
    (tmp_path / "t.json").write_bytes(content)
    with pytest.raises(PrunerError, match=r"t\.json: not a tokenizer\.json"):
        load(str(tmp_path / "t.json"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("o200k", "unknown tokenizer"), ("gone/tokenizer.json", "no such file"), ("ftp://localhost", "looks like")],
)
def test_a_bad_name(name, cause):
    with pytest.raises(PrunerError, match=cause):
        load(name)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("gpt-4o-mini", "o200k_base"),
        ("openai/GPT-5.5", "o200k_base"),
        ("gpt-oss:20b", "o200k_base"),
        ("o3", "o200k_base"),
        ("gpt-4-turbo", "cl100k_base"),
        ("claude-sonnet-4-5-20250929", "o200k_base+30%"),
        ("anthropic/claude-opus-4-7", "o200k_base+60%"),
        ("opus", "o200k_base+60%"),
        ("google/gemini-3-pro", "o200k_base+40%"),
        ("llama3.1:8b", "o200k_base+40%"),
    ],
)
def test_a_model_picks_its_tokenizer_or_states_a_margin(model, name):
    assert load(model=model).name == name


def test_a_margin_is_counted_and_a_named_tokenizer_wins():
    text = " word" * 100
    assert [load(model="opus").count(text), load("o200k_base+25%", "opus").count(text)] == [160, 125]


def test_a_hub_name_is_read_from_the_cache_or_fails_in_one_line(tmp_path, ctxprune):
    folder = tmp_path / "hub" / "models--Qwen--Qwen3-8B"
    for name, text in {"refs/main": "abc", "snapshots/abc/tokenizer.json": json.dumps(WORDS)}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    env = {"HF_HUB_CACHE": str(folder.parent), "HF_HUB_OFFLINE": "1"}
    for options in (["--tokenizer", "Qwen/Qwen3-8B"], ["--model", "qwen3:14b"]):
        pack = json.loads(ctxprune(SOURCE / "guard.py", "--format", "json", *options, env=env).stdout)
        assert pack["tokens"] == len(re.findall(r"\w+|[^\w\s]+", pack["text"]))
    missing = ctxprune(SOURCE, "--model", "qwen2.5-coder", env=env)
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)
    assert "could not fetch" in missing.stderr


def test_a_pack_is_within_budget_by_a_servers_count(ctxprune):
    with FakeLlama() as server:
        done = ctxprune(SOURCE, "--budget", 3000, "--tokenizer", f"{server.url}/v1")
    assert 2000 < len(tokenize(done.stdout)) <= 3000


def test_a_server_that_is_not_llama_cpp_or_is_down():
    with Upstream() as server, pytest.raises(PrunerError, match=r"not a llama\.cpp server"):
        load(server.url).count("text")
    with pytest.raises(PrunerError, match="did not answer"):
        load(server.url).count("text")


@pytest.mark.skipif(not LLAMA, reason="opt-in: set CTXPRUNE_TEST_LLAMA to a llama.cpp server that runs SmolLM2")
@pytest.mark.parametrize("budget", [500, 2000, 4096, 16000])
@pytest.mark.parametrize("options", [["--tokenizer", SMOL], ["--model", "smollm2:135m"], ["--tokenizer", LLAMA]])
def test_a_pack_is_within_budget_by_the_real_servers_count(ctxprune, budget, options):
    done = ctxprune(SOURCE.parent, "--budget", budget, "--task", "retry after an overflow", *options)
    request = urllib.request.Request(f"{LLAMA}/tokenize", json.dumps({"content": done.stdout}).encode())
    with urllib.request.urlopen(request) as response:
        tokens = len(json.load(response)["tokens"])
    print(budget, options, tokens)
    assert 0.7 * budget < tokens <= budget
