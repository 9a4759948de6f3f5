"""Use an installed copy, without extras and away from the checkout that is named in the arguments."""

import subprocess
import sys
from pathlib import Path

import pruner

checkout, installed = Path(sys.argv[1]), Path(pruner.__file__).parent
assert checkout not in installed.parents, "this is the checkout, not an install"


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


for name in output_of("git", "-C", checkout, "ls-files", "pruner", "queries").splitlines():
    assert (installed / name.removeprefix("pruner/")).exists(), f"{name} is not installed"
for expected in checkout.glob("fixtures/*/*.skeleton*"):
    source = expected.with_name(expected.name.replace(".skeleton", ""))
    assert pruner.skeleton(source).text == expected.read_text("utf-8"), source

ctxprune = Path(sys.executable).with_name("ctxprune")
pack = output_of(ctxprune, checkout, "--budget", "2k", "--task", "`parse_budget` should accept a space before the k")
assert "def parse_budget(" in pack
assert "the rule is still there: True" in output_of(sys.executable, checkout / "examples/agent_loop.py")
print("The installed copy works.")
