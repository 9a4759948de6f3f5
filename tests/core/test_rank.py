import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pruner
from pruner.score.model import fitted_weights
from pruner.score.reasons import REASON_FOR
from pruner.score.task import read_task
from tests.core.projects import SHOP

OTHER_LANGUAGES = {
    "web/cart.js": "function open(cart) {\n  return cart.id;\n}\n\nfunction close(cart) {\n  return cart.a.b;\n}\n",
    "src/com/acme/Till.java": (
        "class Till {\n  int open() {\n    return 1;\n  }\n  int count() {\n    return coins[9];\n  }\n}\n"
    ),
    "svc/queue.go": "package svc\n\nfunc Push() {\n\tn++\n}\n\nfunc Pop() int {\n\treturn items[n]\n}\n",
    "core/src/ring.rs": "fn first() -> u8 {\n    1\n}\n\nfn last() -> u8 {\n    DATA[9]\n}\n",
    "native/pool.c": "int grow(void) {\n  return 1;\n}\n\nint drain(void) {\n  return levl;\n}\n",
}

TASKS = {
    "one line": ("add rate limiting to login", "login"),
    "a name": ("`Picture.save` should take a format", "Picture.save"),
    "an error message": ("I keep getting 'basket 17 has nothing in it'", "checkout"),
    "path:line": ("why is shop/money.py:8 needed?", "_currency_sign"),
    "python": (
        "Traceback (most recent call last):\n"
        '  File "/srv/app/shop/orders.py", line 22, in checkout\n    card.charge(order.total())\n'
        '  File "/srv/app/shop/money.py", line 40, in round_cents\n    scaled = amount * 100\n'
        '  File "/usr/lib/python3.11/site-packages/other/accounts.py", line 5, in login\n    pass\n'
        "TypeError: bad operand",
        "round_cents",
    ),
    "node": (
        "TypeError: Cannot read properties of undefined\n    at close (/app/web/cart.js:6:21)\n"
        "    at open (/app/web/cart.js:2:3)\n    at node:internal/main:1:1",
        "close",
    ),
    "java": (
        "java.lang.ArrayIndexOutOfBoundsException: 9\n\tat com.acme.Till.count(Till.java:6)\n"
        "\tat com.acme.Till.open(Till.java:3)",
        "Till.count",
    ),
    "go": (
        "panic: index out of range\n\ngoroutine 1 [running]:\nacme/svc.Pop()\n\t/go/src/acme/svc/queue.go:8 +0x1d\n"
        "acme/svc.Push()\n\t/go/src/acme/svc/queue.go:4 +0x20",
        "Pop",
    ),
    "rust": ("thread 'main' panicked at core/src/ring.rs:6:5:\nindex out of bounds", "last"),
    "compiler": ("native/pool.c:6:10: error: 'levl' undeclared (first use in this function)", "drain"),
    "colours": ("\x1b[1mnative/pool.c\x1b[0m:6:10: \x1b[31merror:\x1b[0m undeclared", "drain"),
    "windows path": (r"C:\work\app\web\cart.js(6,21): error TS2532: Object is possibly 'undefined'.", "close"),
    "diff": (
        "--- a/shop/orders.py\n+++ b/shop/orders.py\n@@ -14,2 +14,2 @@\n     def submit(self):\n"
        '-        self.state = "new"\n+        self.state = "submitted"\n',
        "Order.submit",
    ),
    "chinese": ("查找用户时应该忽略空格", "lookup"),
    "japanese": ("残高の計算が間違っています", "balance"),
    "a name inside chinese": ("调用round_cents时结果不对", "round_cents"),
    "about tests": ("the test for an empty basket is flaky", "test_total_of_an_empty_basket"),
}


@pytest.mark.parametrize(("task", "expected"), TASKS.values(), ids=TASKS)
def test_each_kind_of_task_finds_its_function(tree, task, expected):
    tree(SHOP | OTHER_LANGUAGES)
    assert pruner.rank(".", task=task)[0].name == expected


def test_docs_lead_only_when_the_task_is_about_them(tree):
    tree(SHOP)
    assert (
        pruner.rank(".", task="update the docs: parcels may be sent back for sixty days")[0].path == "docs/returns.md"
    )
    assert pruner.rank(".", task="the total of an empty basket is wrong")[0].path == "shop/orders.py"


def test_save_in_one_class_is_not_every_save(tree, ctxprune):
    tree(SHOP)
    assert [(use.role, use.symbol) for use in pruner.find("Table.save")] == [
        ("definition", "Table.save"),
        ("reference", "Order.submit"),
    ]
    assert (
        ctxprune("find", "Picture.save").stdout
        == "shop/storage.py:12 (defines Picture.save) def save(self, filename):\n"
    )


def test_a_name_means_the_one_that_is_imported(tree):
    definition = "def parse(text):\n    return text\n"
    tree({"app/urls.py": definition, "lib/dates.py": definition})
    tree({"app/main.py": "from lib.dates import parse\n\ndef go():\n    parse(1)\n"})
    assert [symbol.path for symbol in pruner.rank(".", focus=["go"], top=2)] == ["app/main.py", "lib/dates.py"]


def test_rank_gives_reasons_in_plain_words(tree, ctxprune):
    tree(SHOP)
    task = "`round_cents` gives the wrong result"
    first, *_ = json.loads(ctxprune("rank", ".", "--task", task, "--format", "json").stdout)
    assert list(first) == ["path", "name", "kind", "start_line", "end_line", "score", "signals"]
    assert [first[key] for key in list(first)[:5]] == ["shop/money.py", "round_cents", "function", 1, 4]
    assert "the task names it" in first["signals"]
    assert len(ctxprune("rank", ".", "--task-file", "-", "--top", "3", stdin=task).stdout.splitlines()) == 6


def test_every_signal_that_raises_a_symbol_can_be_explained():
    raising = {signal for signal, weight in fitted_weights()["context"].items() if weight > 0}
    assert raising <= REASON_FOR.keys()


FRAGMENTS = [
    'File "',
    '", line ',
    "a.py",
    ":",
    "12",
    "9" * 30,
    " in ",
    "\n",
    "\tat ",
    "(",
    ")",
    "```",
    "<!--",
    "+++ b/",
    "@@ -1 +",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=40).map("".join))
def test_any_text_is_a_task(text):
    task = read_task(text)
    assert all(place.line >= 0 for place in task.frames + task.places)
    assert all(weight > 0 for weight in task.weights.values())
