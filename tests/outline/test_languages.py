import re
import subprocess
import sys
from pathlib import Path

import pytest

from pruner.errors import PrunerError
from pruner.outline import language_for, language_named, outline
from pruner.outline.languages import all_languages
from pruner.outline.markers import MARKER, render
from pruner.outline.model import Fold


@pytest.mark.parametrize(
    ("path", "first_line", "name"),
    [
        ("src/a.b/MAIN.PY", "", "python"),
        ("src\\Rakefile", "", "ruby"),
        ("types.d.ts", "", "typescript"),
        ("bin/tool", "#!/usr/bin/env -S python3.12 -u", "python"),
        ("bin/tool", "#! /usr/local/bin/node", "javascript"),
        ("a.py/notes", "", None),
        ("happy", "# not a shebang", None),
    ],
)
def test_language_for(path, first_line, name):
    found = language_for(path, first_line)
    assert (found and found.name) == name


def test_a_header_is_c_or_cpp_by_its_text():
    assert outline("int new(int class);\n", language_for("a.h")).language == "c"
    assert outline("namespace a {\nint f();\n}\n", language_for("a.h")).language == "cpp"


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(PrunerError, match=r"'cobra'.*python"):
        language_named("cobra")


@pytest.mark.parametrize("language", [None, *all_languages().values()], ids=repr)
@pytest.mark.parametrize("kind", ["body", "literal", "comment"])
def test_every_marker_is_found_again(language, kind):
    found = MARKER.search(render(["a", "\tb", "\tc", "d"], [Fold(2, 3, kind)], language))
    assert (found["start"], found["end"]) == ("2", "3")


@pytest.mark.parametrize(
    "line", ["...", "...  # later", "x = ...  # 1-2", "// ... 1-2 more", "# pages 10-20", "f(... 1-2)", "# 3-4"]
)
def test_ordinary_code_is_not_a_marker(line):
    assert not MARKER.search(line)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


def test_choosing_a_language_does_not_load_the_parser():
    code = "import sys, pruner.outline.markers as m, pruner.outline as o; o.language_for('a.py'); o.fingerprint()"
    assert python(code + "; print('tree_sitter' in sys.modules)").stdout == "False\n"


@pytest.fixture
def add_query(private_home):
    folder = private_home / "config" / "ctxprune" / "queries"
    folder.mkdir(parents=True)
    return lambda name, text: (folder / name).write_text(text, encoding="utf-8")


def outline_in_new_process(path, text):
    return python(f"from pruner.outline import *; print(outline({text!r}, language_for({path!r})), fingerprint())")


def test_the_example_in_the_docs_adds_a_language(add_query):
    before = python("from pruner.outline import *; print(fingerprint())").stdout
    page = (Path(__file__).parents[2] / "docs" / "adding-a-language.md").read_text(encoding="utf-8")
    add_query("solidity.scm", re.search(r"```scheme\n(.*?)```", page, re.DOTALL)[1].replace("\n", "\r\n"))
    printed = outline_in_new_process("a.sol", "contract A {\n function f() {\n  a();\n  b();\n }\n}\n").stdout
    assert "name='f', kind='method'" in printed
    assert "Fold(start=3, end=4, kind='body')" in printed
    assert before not in printed


def test_embedded_code_keeps_its_line_numbers(add_query):
    query = '((script_element (raw_text) @embedded) (#set! language "js"))'
    add_query("page.scm", f"; extensions: .page\n; grammar: html\n\n{query}\n")
    printed = outline_in_new_process("a.page", "<p>\n<script>\nfunction f() {\n a()\n b()\n}\n</script>\n").stdout
    assert "name='f', kind='function', start=3, end=6" in printed
    assert "Fold(start=4, end=5, kind='body')" in printed


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("; grammar: c\n\n(comment) @remark", "odd.scm: unknown capture @remark"),
        ("; grammar: c\n\n(remark) @comment", "odd.scm: Invalid node type"),
        ("; colour: red", "odd.scm: bad setting"),
        ("; grammar: c\n; ignore: (", "odd.scm: bad setting"),
        ("; inherits: odd", "odd.scm: cannot inherit"),
        ("", "cannot load the grammar 'odd'"),
    ],
)
def test_a_bad_query_is_named(add_query, query, message):
    add_query("odd.scm", f"; extensions: .odd\n{query}\n")
    assert f"PrunerError: {message}" in outline_in_new_process("a.odd", "").stderr
