import pytest

from pruner.outline import language_named, outline
from pruner.outline.markers import render


@pytest.fixture
def skeleton_of():
    def skeleton(text, name):
        found = outline(text, language_named(name))
        return render(text.split("\n"), found.folds, language_named(found.language), found.clips)

    return skeleton
