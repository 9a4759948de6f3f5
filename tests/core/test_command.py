import os
import signal
import subprocess
import sys
import time

import pytest

import pruner
from tests.core.projects import SHOP, generated

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
COMMAND = [sys.executable, "-m", "pruner"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing/"], "missing/: no such file or folder"),
        ([".", "--budget", "10"], "too small"),
        ([".", "--budget", "lots"], "not a number of tokens"),
        ([".", "--bugdet", "1k"], "--budget"),
        ([".", "--task-file", "none.txt"], "none.txt: no such file"),
        ([".", "--focus", "round_cent"], "Did you mean round_cents?"),
        ([".", "--include", "*.zig"], "no text files"),
        ([".", "-o", "no/folder/out.md"], "No such file"),
        ([".", "--diff", "HEAD"], "--diff: git says"),
        (["skelton", "shop/money.py"], "Did you mean `ctxprune skeleton`?"),
        (["skeleton", "shop"], "not a regular file"),
        (["show", "shop/orders.py:Order.totl"], "Did you mean Order.total"),
        (["show", "shop/money.py:90-99"], "the file has 9 lines"),
        (["show", "gone.py:f"], "gone.py: no such file"),
        (["find", "chekout"], "Did you mean checkout?"),
    ],
)
def test_bad_input_gets_one_clear_line(tree, ctxprune, args, message):
    tree(SHOP)
    done = ctxprune(*args)
    assert done.returncode and not done.stdout
    assert message in done.stderr and done.stderr.count("\n") == 1


def test_skeleton_from_stdin_with_a_task_and_under_a_budget(tree, ctxprune):
    tree(SHOP | generated(1))
    plain = ctxprune("skeleton", "-", "--language", "py", stdin=SHOP["shop/orders.py"]).stdout
    assert "    def total(self, discount=0):\n        ...  # 9-12\n" in plain
    for_task = ctxprune("skeleton", "shop/orders.py", "--task", "the discount is wrong").stdout
    assert "amount -= amount * discount / 100" in for_task and "card.charge" not in for_task
    for budget in (30, 60, 100):
        text = pruner.skeleton("part0/file0.py", budget=budget).text
        assert pruner.tokens.load().count(text) <= budget
        compile(text, "skeleton", "exec")


def test_show_gives_every_overload(tree):
    overloads = ["  int add(int a) {\n    return a;\n  }\n", "  int add(int a, int b) {\n    return a + b;\n  }\n"]
    tree({"Sum.java": f"class Sum {{\n{overloads[0]}  int other;\n{overloads[1]}}}\n"})
    assert pruner.show("Sum.java:Sum.add") == f"{overloads[0]}  // ... 5-5\n{overloads[1]}"


def test_show_takes_a_name_that_holds_colons(tree):
    tree({"name.cpp": "struct Name {\n  operator std::string() const;\n};\n"})
    assert pruner.show("name.cpp:Name.operator std::string") == "  operator std::string() const;\n"


def test_version_help_and_completion(ctxprune):
    assert ctxprune("--version").stdout.startswith("ctxprune, version ")
    assert "ctxprune src/ --budget 16k" in ctxprune().stdout
    assert "_CTXPRUNE_COMPLETE=bash_complete" in ctxprune("completion", "bash").stdout
    for words, expected in {"sk": "plain,skeleton", "src --bud": "plain,--budget", "sr": "file,sr"}.items():
        env = {"_CTXPRUNE_COMPLETE": "bash_complete", "COMP_WORDS": f"ctxprune {words}"}
        assert expected in ctxprune(env=env | {"COMP_CWORD": str(len(words.split()))}).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for xclip")
def test_copy_goes_to_the_clipboard(tree, ctxprune, tmp_path_factory):
    tree(SHOP)
    tools = tmp_path_factory.mktemp("tools")
    (tools / "xclip").write_text(f"#!/bin/sh\ncat > {tools}/clipboard\n")
    (tools / "xclip").chmod(0o755)
    env = {"PATH": f"{tools}:{os.environ['PATH']}", "DISPLAY": ":99", "WAYLAND_DISPLAY": ""}
    assert ctxprune(".", "--copy", env=env).stdout == ""
    assert (tools / "clipboard").read_text("utf-8") == ctxprune(".").stdout


@posix
def test_a_closed_pipe_is_quiet(tree):
    tree(generated(1, files=40))
    with subprocess.Popen(
        [*COMMAND, ".", "--budget", "90k"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_output_is_utf8_whatever_the_locale(tree, ctxprune):
    tree(SHOP)
    env = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "残高を計算して丸める" in ctxprune(".", env=env).stdout


def sabotage(folder, action):
    """An environment in which workers do `action` as they parse the word `poison`."""
    (folder / "sitecustomize.py").write_text(
        "import os, re, time, pruner.outline, pruner.index.record as record, pruner.index.worker as worker\n"
        "worker.SECONDS_A_FILE = 2\n"
        "def outline(text, language):\n"
        f"    if 'poison' in text: {action}\n"
        "    return pruner.outline.outline(text, language)\n"
        "record.outline = outline\n"
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder), os.path.dirname(os.path.dirname(pruner.__file__))])}


@pytest.mark.parametrize("action", ["os.abort()", "re.match('(a+)+b', 'a' * 99)"], ids=["crash", "hang"])
def test_a_grammar_that_fails_costs_only_that_files_outline(tree, ctxprune, tmp_path_factory, action):
    tree(SHOP | {"bad.py": "def poison():\n    return 1\n"})
    done = ctxprune(".", env=sabotage(tmp_path_factory.mktemp("site"), action))
    assert "def poison():" in done.stdout and "def checkout(order, card):" in done.stdout
    assert "the parser failed on bad.py" in done.stderr


def test_a_library_call_survives_a_crash_too(tree, tmp_path_factory, monkeypatch):
    tree(SHOP | {"bad.py": "def poison():\n    return 1\n"})
    monkeypatch.setenv("PYTHONPATH", sabotage(tmp_path_factory.mktemp("site"), "os.abort()")["PYTHONPATH"])
    pack = pruner.pack(".")
    assert pack.unparsed == ("bad.py",) and "def checkout(order, card):" in pack.text


def test_many_workers_give_the_same_pack_at_both_doors(tree, ctxprune):
    tree(SHOP | {f"lib/part{n}.py": f"def step{n}(order):\n    return order.total({n})\n" * 900 for n in range(20)})
    printed = ctxprune(".", "--task", "step7 of the checkout", "--budget", "2k").stdout
    assert ctxprune("cache", "clear").returncode == 0
    assert "def step7(order):" in printed
    assert pruner.pack(".", task="step7 of the checkout", budget="2k").text == printed


def test_a_plain_skeleton_takes_a_lighter_path_to_the_same_text(tree, ctxprune):
    tree(SHOP)
    plain = ctxprune("skeleton", "shop/orders.py", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "tree_sitter" in plain.stderr and "click" not in plain.stderr and "msgspec" not in plain.stderr
    assert plain.stdout == ctxprune("skeleton", "shop/orders.py", "--language", "python").stdout != ""


@pytest.mark.parametrize(
    "words",
    [
        ["shop"],
        ["--task", "--help"],
        ["--budget", "1k", "shop/orders.py", "--task", "refund an order", ".", "--budget", "200"],
        [".", "--task-file", "shop/orders.py", "--task", "", "--budget", "300"],
        [".", "--task-file", "absent.txt"],
    ],
)
def test_a_plain_pack_takes_a_lighter_path_to_the_same_result(tree, ctxprune, words):
    tree(SHOP)
    plain, parsed = ctxprune(*words), ctxprune("pack", *words)
    assert (plain.returncode, plain.stdout, plain.stderr) == (parsed.returncode, parsed.stdout, parsed.stderr)
    imports = ctxprune(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "pruner.packing" in imports and "click" not in imports


@pytest.mark.parametrize("words", [["--budget", "lots"], ["--task"], ["--bud", "1k"]])
def test_a_mistake_in_a_plain_pack_is_a_usage_error(tree, ctxprune, words):
    tree(SHOP)
    done = ctxprune(".", *words)
    assert (done.returncode, done.stdout) == (2, "") and words[0] in done.stderr


@posix
def test_a_terminal_shows_progress_without_colour_and_survives_its_encoding(tree, tmp_path_factory):
    import pty

    tree(SHOP | {"slow.py": "poison = 1\n" * 99})
    env = os.environ | sabotage(tmp_path_factory.mktemp("site"), "time.sleep(1)")
    env |= {"NO_COLOR": "1", "TERM": "xterm", "PYTHONIOENCODING": "latin-1"}
    screen, terminal = pty.openpty()
    with subprocess.Popen([*COMMAND, "."], stdout=terminal, stderr=terminal, env=env) as process:
        seen = b""
        while b"tokens, from" not in seen and b"Traceback" not in seen:
            seen += os.read(screen, 9999)
    assert process.returncode == 0
    assert b"Reading 8 files" in seen and rb"\u6b8b" in seen and b"\x1b[3" not in seen


@posix
def test_ctrl_c_ends_the_run_and_its_workers(tree, tmp_path_factory):
    tree({"slow.py": "poison = 1\n"})
    site = tmp_path_factory.mktemp("site")
    env = os.environ | sabotage(site, f"os.symlink(str(os.getpid()), '{site}/pid'); time.sleep(60)")
    with subprocess.Popen([*COMMAND, "."], stderr=subprocess.PIPE, env=env) as process:
        while not (site / "pid").is_symlink() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == b""
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(os.readlink(site / "pid")), 0)


@posix
@pytest.mark.parametrize(("mishap", "status"), [("os.kill(os.getpid(), 2)", 130), ("raise MemoryError", 1)])
def test_a_listing_that_was_cut_short_is_neither_used_nor_kept(tree, ctxprune, tmp_path_factory, mishap, status):
    tree(SHOP)
    time.sleep(0.05)  # a listing of files any newer is not kept anyway
    env = sabotage(site := tmp_path_factory.mktemp("site"), "pass")
    (site / "sitecustomize.py").write_text(
        "import os\n"
        "def lstat(path, real=os.lstat):\n"
        f"    if str(path).endswith('orders.py'): {mishap}\n"
        "    return real(path)\n"
        "os.lstat = lstat\n"
    )
    stopped = ctxprune(".", env=env)
    assert "## shop/orders.py" in ctxprune(".").stdout
    assert (stopped.returncode, stopped.stdout) == (status, "")
    assert status != 130 or not stopped.stderr


def test_a_script_with_no_main_guard_runs_once_and_imports_nothing_from_the_repository(tree, tmp_path_factory):
    tree(SHOP | {"msgspec.py": "raise SystemExit('imported')\n"})
    script = tmp_path_factory.mktemp("script") / "use.py"
    script.write_text("import pruner\nprint('start')\nprint(pruner.rank('.', task='login')[0].name)\n")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "start\nlogin\n"


def test_the_public_names_all_resolve():
    assert {"pack", "rank", "skeleton", "show", "compact"} <= set(dir(pruner))
    assert all(callable(getattr(pruner, name)) for name in pruner.__all__)
