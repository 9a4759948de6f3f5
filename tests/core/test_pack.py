import json
import os
import re
import subprocess
import xml.etree.ElementTree as ET

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pruner
from pruner import tokens
from pruner.outline.markers import MARKER
from tests.core.projects import SHOP, generated


def sections(text):
    return {path: body for path, _, body in re.findall(r"(?ms)^## ([^\n]+)\n(`{3,})\w*\n(.*?)^\2$", text)}


def restored(path, body):
    """Put back what each marker stands for, as a reader would."""
    lines = []
    for line in body.splitlines(keepends=True):
        gap = MARKER.fullmatch(line.rstrip("\n"))
        lines.append(pruner.show(f"{path}:{gap['start']}-{gap['end']}") if gap else line)
    return "".join(lines)


@pytest.mark.parametrize("seed", [1, 2])
def test_any_budget_is_kept_and_used_and_every_gap_comes_back(tree, seed):
    files = generated(seed)
    tree(files)

    @settings(suppress_health_check=list(HealthCheck))
    @given(
        st.integers(100, 400) | st.integers(400, 9000),
        st.sampled_from([None, "the cursor of the journal", "fix `buffer_delta1` and 索引"]),
        st.sampled_from(["o200k_base", "cl100k_base"]),
    )
    def check(budget, task, tokenizer):
        pack = pruner.pack(".", budget=budget, task=task, tokenizer=tokenizer)
        assert 0.97 * budget <= pack.tokens == tokens.load(tokenizer).count(pack.text) <= budget
        shown = sections(pack.text)
        assert list(shown) == [file.path for file in pack.files]
        assert len(shown) + pack.omitted == len(files)
        for path, body in shown.items():
            assert restored(path, body) == files[path]

    check()


def test_what_fits_is_not_cut(tree):
    tree(SHOP)
    assert sections(pruner.pack(".").text) == SHOP


def test_a_task_gets_its_edit_site_whole_and_the_signatures_that_it_uses(tree):
    tree(SHOP | generated(3))
    text = pruner.pack(".", budget=400, task="the discount is applied twice in the order total").text
    assert "amount -= amount * discount / 100" in text
    assert 'def round_cents(amount, mode="half-up"):' in text


def test_a_function_too_long_for_the_budget_shows_the_part_that_matters(tree):
    steps = [f"    step_{n} = advance(state, {n})\n" for n in range(600)]
    steps[400] = "    if voucher.expired:\n        refund(voucher)\n"
    tree({"run.py": "def run(state, voucher):\n" + "".join(steps)})
    text = pruner.pack(".", budget=400, task="an expired voucher must not be refunded").text
    assert "def run(state, voucher):" in text
    assert "    if voucher.expired:\n        refund(voucher)\n" in text


def test_with_no_task_the_public_api_leads_and_tests_come_last(tree):
    tree(SHOP)
    names = [symbol.name for symbol in pruner.rank(".", top=50)]
    assert names.index("round_cents") < names.index("lookup") < names.index("_currency_sign")
    assert "tests/test_orders.py" not in sections(pruner.pack(".", budget=400).text)
    assert list(sections(pruner.pack(".").text))[-1] == "tests/test_orders.py"


def test_the_same_bytes_whatever_the_hash_seed_cache_or_cores(tree, ctxprune):
    tree(generated(4, files=30))
    args = (".", "--budget", "3k", "--task", "kernel handle frame alpha_buffer3 in part1/file1.go")
    outputs = {ctxprune(*args, env={"PYTHONHASHSEED": seed}).stdout for seed in "012"}
    ctxprune("cache", "clear")
    one_core = (
        (lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})) if hasattr(os, "sched_setaffinity") else None
    )
    outputs.add(ctxprune(*args, preexec_fn=one_core).stdout)
    assert len(outputs) == 1
    assert "## part" in outputs.pop()


HOSTILE = 'text = """\n```\n## other.py\n````\n]]></file></pack> & <b> \x1b[0m <|endoftext|>\n"""\n'


def test_a_files_text_cannot_close_its_fence_or_tag(tree, ctxprune):
    tree({"a&b.py": HOSTILE})
    assert sections(ctxprune(".").stdout) == {"a&b.py": HOSTILE}
    (file,) = ET.fromstring(ctxprune(".", "--format", "xml").stdout)
    assert (file.get("path"), file.text) == ("a&b.py", "\n" + HOSTILE.replace("\x1b", "␛"))


@pytest.mark.parametrize("format", ["xml", "json"])
def test_each_format_keeps_the_budget(tree, ctxprune, format):
    tree(generated(5))
    output = ctxprune(".", "--budget", "1.5k", "--format", format).stdout
    if format == "json":
        pack = json.loads(output)
        assert pack["budget"] == 1500 and pack["files"][0]["path"] in pack["text"]
        output = pack["text"]
    else:
        assert ET.fromstring(output).findall("file")
    assert 1455 <= tokens.load().count(output) <= 1500


@pytest.mark.parametrize("focus", ["shop/storage.py", "Picture.save", "shop/storage.py:Picture", "storage.py:13"])
def test_focus_comes_first_and_whole(tree, focus):
    tree(SHOP | generated(6))
    pack = pruner.pack(".", budget=300, task="the journal cursor", focus=[focus])
    assert pack.files[0].path == "shop/storage.py"
    assert "file.write(self.pixels)" in pack.text


def test_diff_puts_changed_functions_and_new_files_first(tree, ctxprune):
    root = tree(SHOP | generated(7))
    for args in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "."],
    ):
        subprocess.run(["git", *args], check=True)
    assert "nothing has changed" in ctxprune(".", "--diff", "HEAD").stderr
    tree({"shop/money.py": SHOP["shop/money.py"].replace("0.5", "0.49"), "shop/tax.py": "def vat():\n    return 0.2\n"})
    text = ctxprune(".", "--diff", "HEAD", "--budget", "400").stdout
    assert "scaled + 0.49" in text and "return 0.2" in text
    assert ctxprune(".", "--diff=--output=stolen").returncode == 1
    assert not (root / "stolen").exists()


def test_several_roots_and_a_root_elsewhere(tree, monkeypatch):
    root = tree(SHOP)
    assert set(sections(pruner.pack(["docs", "shop/money.py", "docs"]).text)) == {"docs/returns.md", "shop/money.py"}
    monkeypatch.chdir(root / "docs")
    text = pruner.pack("../shop").text
    assert "money.py" in sections(text) and f"Paths are under {(root / 'shop').as_posix()}" in text


def test_a_saved_pack_is_not_packed_again(tree, ctxprune):
    root = tree(SHOP)
    assert ctxprune(".", "-o", "pack.md").stdout == ""
    assert sections((root / "pack.md").read_text("utf-8")) == sections(ctxprune(".").stdout) == SHOP


def test_a_conversation_is_a_task(tree, ctxprune, tmp_path_factory):
    tree(SHOP | generated(8))
    history = tmp_path_factory.mktemp("chat") / "chat.json"
    history.write_text(json.dumps([{"role": "user", "content": "add rate limiting to login"}]))
    assert "return user.start_session()" in ctxprune(".", "--budget", "300", "--history", history).stdout


def test_a_signature_whose_parameters_are_fields_is_never_cut(tree):
    head = "class Query(\n  private val question: Question,\n  private val resolver: Resolver,\n) : Call {\n"
    methods = "".join(f"  fun step{n}() {{\n    resolver.ask(question, {n})\n  }}\n" for n in range(60))
    tree({"Query.kt": f"{head}{methods}}}\n"})
    assert head in pruner.pack(".", budget=130, focus=["step40"]).text


def test_the_map_opens_with_what_the_readme_says_and_names_the_folders(tree):
    about = "A shop that sells tea by the gram, and ships it in tins to anywhere at all."
    tree(
        SHOP | generated(9) | {"README.md": f"# Shop\n\n[![ci](https://example.com)]\n\n{about}\n" + "\nMore.\n" * 300}
    )
    pack = pruner.pack(".", budget=600)
    assert about in sections(pack.text)[pack.files[0].path]
    assert "tests/" in pack.text.rpartition("```")[2]
