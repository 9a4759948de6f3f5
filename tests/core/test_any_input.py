"""What users type, and what a model copies back, may be anything."""

import contextlib
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pruner
from pruner.outline.languages import all_languages
from pruner.outline.markers import MARKER
from pruner.source.secrets import mask
from tests.core.projects import SHOP


def made_of(*fragments):
    return st.lists(st.sampled_from(fragments) | st.text(max_size=4), max_size=12).map("".join)


TARGETS = made_of(
    "shop/money.py", "shop", ":", "-", ".", "0", "3", "9" * 12, "Order", r"\x00", r"\xff", "h1", "\0", "#"
)
TASKS = made_of(
    'File "shop/money.py", line ', "shop/orders.py:", "0", "999", "\n+++ b/shop/money.py\n@@ -1 +", "\n+", "\udcff"
)


def test_any_target_or_task_gives_a_result_or_a_clear_error(tree):
    tree(SHOP)

    @settings(max_examples=150)
    @given(TARGETS, TASKS)
    def check(target, task):
        with contextlib.suppress(pruner.PrunerError):
            assert isinstance(pruner.show(target), str)
        with contextlib.suppress(pruner.PrunerError):
            assert pruner.rank(".", focus=[target])
        assert pruner.pack(".", budget=200, task=task).tokens <= 200

    check()


@given(st.sampled_from(sorted(all_languages())), st.integers(1, 10**7), st.sampled_from(["body", "literal", "comment"]))
def test_every_marker_is_found_again_with_its_range(name, start, kind):
    found = MARKER.fullmatch("\t  " + all_languages()[name].marker(start, 2 * start, kind))
    assert (int(found["start"]), int(found["end"])) == (start, 2 * start)


@given(made_of("password", "_KEY", " = ", ": ", '"', "'", "\n", "\\", "İ", "a1b2c3d4e5f6g7h8", "://u:", "@h"))
def test_masking_keeps_the_lines_and_is_done_in_one_pass(text):
    masked = mask(text, "settings.yml")
    assert masked.count("\n") == text.count("\n")
    assert mask(masked, "settings.yml") == masked


@pytest.mark.skipif(not os.path.exists("/proc"), reason="needs Linux's limits")
def test_repetitive_giants_stay_within_a_cap_on_time_and_memory(tree, ctxprune):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (40, 40))

    runs = {"spaces.py": " ", "ticks.txt": "`", "keys.yml": "key=", "wide.txt": "名"}
    tree({name: run * (400_000 // len(run)) + "\n" for name, run in runs.items()} | SHOP)
    task = "a.py:" * 100_000 + "\n" + "<!--" * 100_000
    done = ctxprune(".", *runs, "--budget", "300", "--task-file", "-", stdin=task, preexec_fn=cap)
    assert done.returncode == 0 and "## shop/" in done.stdout
