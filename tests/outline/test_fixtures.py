"""Each source file in fixtures/ beside its skeleton. UPDATE_FIXTURES=1 rewrites the skeletons."""

import os
import random
from itertools import pairwise
from pathlib import Path

import pytest

from pruner.outline import language_for, outline
from pruner.outline.languages import all_languages
from pruner.outline.markers import MARKER
from pruner.source.document import readable

FIXTURES = Path(__file__).parents[2] / "fixtures"
SOURCES = [
    path
    for name in all_languages()
    for path in sorted(FIXTURES.glob(f"{name}/*"))
    if ".skeleton" not in path.name and language_for(path.name)
]
each_fixture = pytest.mark.parametrize("path", SOURCES, ids=lambda path: f"{path.parent.name}/{path.name}")


def read(path):
    text = path.read_text(encoding="utf-8")
    return text if ".skeleton" in path.name else readable(text, path.name)


def test_every_language_has_a_fixture():
    assert {path.parent.name for path in SOURCES} == set(all_languages())


@each_fixture
def test_skeleton_is_the_expected_one(path, skeleton_of):
    skeleton = skeleton_of(read(path), language_for(path.name).name)
    expected = path.with_suffix(".skeleton" + path.suffix)
    if os.environ.get("UPDATE_FIXTURES"):
        expected.write_text(skeleton, encoding="utf-8", newline="\n")
    assert skeleton == read(expected)


@each_fixture
def test_markers_restore_the_file(path, skeleton_of):
    text = read(path)
    lines = text.split("\n")
    skeleton = skeleton_of(text, language_for(path.name).name)
    assert MARKER.search(skeleton)
    assert not MARKER.search(text)
    assert MARKER.sub(lambda gap: "\n".join(lines[int(gap["start"]) - 1 : int(gap["end"])]), skeleton) == text


@each_fixture
def test_skeleton_parses_and_has_the_same_symbols(path, skeleton_of):
    language = language_for(path.name)
    before = outline(read(path), language)
    after = outline(skeleton_of(read(path), language.name), language)
    assert before.has_error or not after.has_error
    assert [each.qualified_name for each in after.symbols] == [each.qualified_name for each in before.symbols]


def cuts(text, count):
    """Short runs of characters, half of them a single bracket or quote."""
    chance = random.Random(7)
    delimiters = [at for at, character in enumerate(text) if character in '(){}[]"`:'] or [0]
    for _ in range(count // 2):
        start = chance.randrange(len(text))
        yield start, start + chance.choice([1, 1, 2, 5, 12])
        start = chance.choice(delimiters)
        yield start, start + 1


@each_fixture
def test_cutting_characters_loses_no_untouched_definition(path):
    text, language = read(path), language_for(path.name)
    values = ("field", "variable", "constant", "property", "key")
    definitions = [each for each in outline(text, language).symbols if each.kind not in values]
    for start, end in cuts(text, 120):
        first, last = text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 1
        found = outline(text[:start] + text[end:], language, references=False)
        assert all(above.end < below.start for above, below in pairwise(found.folds))
        assert all(symbol.parent < index for index, symbol in enumerate(found.symbols))
        for symbol in definitions:
            if last < symbol.start or first > symbol.name_line:
                line = symbol.name_line - (last - first if symbol.start > last else 0)
                hidden = any(fold.start <= line <= fold.end for fold in found.folds)
                assert not hidden, f"{symbol.name} is lost when {text[start:end]!r} is cut from line {first}"
