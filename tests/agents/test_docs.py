import re
from pathlib import Path

from tests.agents.sample import HIDDEN, SOURCE, TASK, WANTED

PAGE = Path(__file__).parents[2] / "docs/agents.md"


def test_the_read_tool_in_the_docs_works(tree):
    tree({"shop.py": SOURCE})
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1], names)
    view = names["read_file"]("shop.py", TASK)
    assert (WANTED in view, HIDDEN in view) == (True, False)
    assert names["read_file"]("shop.py") == SOURCE
