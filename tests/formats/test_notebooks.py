import json
import subprocess

import pytest

import pruner

CODE = "def mean_depth(rows):\n    total = sum(rows)\n    return total / len(rows)"
SCRIPT = f"# %% cell 1, output not shown\n{CODE}\n"


def notebook(*sources, output="walrus", **options):
    outputs = [{"output_type": "display_data", "data": {"text/plain": output}}]
    cells = [{"cell_type": "code", "source": source, "outputs": outputs} for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4}, **options)


@pytest.mark.parametrize(
    "text",
    [
        notebook(CODE),
        notebook(CODE.splitlines(keepends=True), indent=1),
        notebook(CODE.replace("\n", "\r\n")),
        notebook(CODE, output=[float("nan"), "\ud83d"]),
        json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": [CODE], "outputs": [{}]}]}]}),
    ],
    ids=["one line", "as Jupyter saves it", "CRLF in a cell", "NaN in an output", "format 3"],
)
def test_code_reads_as_code(tree, text):
    tree({"sea.ipynb": text})
    assert pruner.show("sea.ipynb") == SCRIPT
    assert pruner.show("sea.ipynb:3-4") == "    total = sum(rows)\n    return total / len(rows)\n"


def test_a_large_output_takes_no_budget_and_does_not_get_the_notebook_skipped(tree):
    tree({"sea.ipynb": notebook(CODE, output="iVBORw0K" * 400_000)})
    packed = pruner.pack(["."], budget=200)
    assert SCRIPT in packed.text
    assert not packed.skipped


def test_outputs_match_no_search(tree):
    tree({"a.ipynb": notebook(CODE, output="walrus " * 50), "b.py": "def count(zoo):\n    return zoo['walrus']\n"})
    assert pruner.rank(["."], task="walrus")[0].path == "b.py"


def test_a_notebook_may_come_on_stdin(ctxprune):
    done = ctxprune("skeleton", "-", "--language", "ipynb", stdin=notebook(CODE))
    assert done.stdout == "# %% cell 1, output not shown\ndef mean_depth(rows):\n    ...  # 3-4\n"


def test_a_diff_points_at_the_notebook_and_not_at_the_words_of_its_outputs(tree):
    tree({"deep/sea.ipynb": notebook("depth = 1", output=""), "zoo.py": "def walrus():\n    return 'walrus'\n"})
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm start"):
        subprocess.run(["git", *command.split()], check=True)
    tree({"deep/sea.ipynb": notebook(CODE, output="walrus " * 50)})
    assert pruner.rank(["."], diff="HEAD")[0].name == "mean_depth"


def test_a_secret_in_a_cell_is_masked(tree):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    tree({"sea.ipynb": notebook(f'token = "{secret}"')})
    for text in (pruner.show("sea.ipynb"), pruner.skeleton("sea.ipynb").text, pruner.pack(["."], budget=500).text):
        assert "token = " in text
        assert secret not in text


def test_a_picture_inside_prose_is_left_out(tree):
    cell = {"cell_type": "markdown", "source": f"The chart: ![](data:image/png;base64,{'AAAA' * 5000})"}
    tree({"sea.ipynb": json.dumps({"cells": [cell]})})
    assert pruner.show("sea.ipynb") == "# %% cell 1 [markdown]\n# The chart: ![](data:image/png;base64,...)\n"


def test_magics_stay_and_hide_no_definition(tree):
    tree({"sea.ipynb": notebook("%%sql\nSELECT (1", "!pip install tides\nfiles = !ls\nlen?", f"%%time\n{CODE}")})
    skeleton = pruner.skeleton("sea.ipynb").text
    assert "SELECT (1\n" in skeleton
    assert "!pip install tides\nfiles = !ls\nlen?\n" in skeleton
    assert skeleton.endswith("def mean_depth(rows):\n    ...  # 13-14\n")


@pytest.mark.parametrize("text", [notebook(CODE)[:-9], "{}", '{"cells": [3]}', "[" * 100_000], ids=range(4))
def test_a_broken_notebook_is_refused_alone_and_skipped_in_a_pack(tree, ctxprune, text):
    tree({"sea.ipynb": text, "shore.py": "SAND = 1\n"})
    done = ctxprune("skeleton", "sea.ipynb")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "sea.ipynb: not a valid notebook" in done.stderr
    packed = pruner.pack(["."], budget=500)
    assert "SAND" in packed.text
    assert [each.path for each in packed.skipped] == ["sea.ipynb"]
