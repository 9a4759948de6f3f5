import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from pruner import tokens
from pruner.score.model import fitted_weights
from tests.core.projects import SHOP, generated

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_command_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/write_cli_reference.py"))["reference"]()
    assert (ROOT / "docs/cli.md").read_text("utf-8") == reference, "run: python docs/write_cli_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_signal_is_in_the_table():
    page = (ROOT / "docs/ranking.md").read_text("utf-8")
    assert [name for stage in fitted_weights().values() for name in stage if f"`{name}`" not in page] == []


def test_the_library_page_runs(tree):
    tree({path.replace("shop/", "src/"): text for path, text in SHOP.items()})
    (code,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True)
    assert "src/accounts.py login" in done.stdout


def test_the_prompt_example_fits_its_window(tree):
    tree(SHOP | generated(1))
    command = [sys.executable, "-X", "utf8", ROOT / "examples/before_prompt.py", ".", "add rate limiting to login"]
    prompt = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "return user.start_session()" in prompt and 6300 < tokens.load().count(prompt) <= 6500
