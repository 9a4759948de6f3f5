import hashlib
from pathlib import Path

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public

from pruner import PrunerError, tokens
from pruner.tokens.bundled import BundledTokenizer
from pruner.tokens.vocabulary import FOLDER, NO_RANK, Vocabulary
from tests.vocabularies import as_published

PIECES = [
    "def",
    " getHTTPResponse",
    "'S",
    "'ll",
    "\n",
    "\r\n",
    "  ",
    "\t",
    "//",
    "):",
    "12345",
    "größe",
    "面积",
    "📦",
    "\x1c",
    *"/\r\f\x85\xa0\u2028\u0301\u200dſǅʰ²'",
]


@pytest.fixture(scope="module", params=tokens.BUNDLED)
def pair(request):
    """Ours, and tiktoken's own definition, which checks our file against its hash."""

    def load(_url, expected_hash):
        assert hashlib.sha256(as_published(request.param)).hexdigest() == expected_hash
        return load_tiktoken_bpe(f"{FOLDER}/{request.param}.tiktoken")

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", "")
        patch.setattr(openai_public, "load_tiktoken_bpe", load)
        definition = getattr(openai_public, request.param)()
    return BundledTokenizer(request.param), tiktoken.Encoding(**definition)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6) | st.text(st.characters(codec="ascii")), max_size=30))
def test_counts_are_tiktokens(pair, pieces):
    ours, theirs = pair
    assert ours.count("".join(pieces)) == len(theirs.encode_ordinary("".join(pieces)))


@pytest.mark.parametrize("name", tokens.BUNDLED)
def test_every_token_is_found_in_its_file(name):
    vocabulary = Vocabulary(name)
    assert all(vocabulary[token] == rank for token, rank in vocabulary.whole().items())
    assert vocabulary[bytes(9)] == vocabulary[b"\xff" * 9] == NO_RANK


def test_long_texts_are_exact_and_long_runs_are_never_undercounted(pair):
    ours, theirs = pair
    code = Path(__file__).read_text("utf-8") * 500
    assert ours.count(code) == len(theirs.encode_ordinary(code))
    for char in "a =":
        assert 0 <= ours.count(char * 120_000) - len(theirs.encode_ordinary(char * 120_000)) < 20
    assert ours.count(" " * 1_000_000 + "x") > 1000


@pytest.mark.parametrize(
    ("text", "count"), [("16k", 16_000), ("1.5K", 1500), ("16,000", 16_000), (" 1m", 10**6), (90, 90)]
)
def test_budgets(text, count):
    assert tokens.parse_budget(text) == count


@given(st.text("0123456789.,_km-e ", max_size=20) | st.text(max_size=5))
def test_any_budget_is_a_positive_number_or_a_clear_error(text):
    try:
        assert tokens.parse_budget(text) > 0
    except PrunerError as error:
        assert "not a number of tokens" in str(error)
