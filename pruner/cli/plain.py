"""The two commonest command lines, run without click: importing it would add a tenth to them, or more.

Each function says whether the line was one of its own. Anything in doubt, and every mistake, is left to click.
"""

import os

from pruner.cli import COMMANDS
from pruner.errors import PrunerError

_PACK_OPTIONS = {"--budget": "budget", "--task": "task", "--task-file": "task_file"}


def print_plain_skeleton(args: list[str]) -> bool:
    if len(args) != 2 or args[0] != "skeleton" or args[1].startswith("-"):
        return False
    from pruner.outline import language_for, prepare

    prepare(language_for(args[1]), references=False)  # the rest is imported while the query compiles
    from pruner.packing.cutting import cut

    print(cut(args[1]).text, end="", flush=True)
    return True


def print_plain_pack(args: list[str]) -> bool:
    if not args or args[0] in COMMANDS:
        return False
    paths, given, words = [], {}, iter(args)
    for word in words:
        if word in _PACK_OPTIONS and (value := next(words, None)) is not None:
            given[_PACK_OPTIONS[word]] = value
        elif word.startswith("-") or not os.path.exists(word):
            return False
        else:
            paths.append(word)
    from pruner.tokens import parse_budget

    try:
        budget = parse_budget(given["budget"]) if "budget" in given else None
    except PrunerError:
        return False
    from pruner.cli.packing import print_pack

    print_pack(paths, given.get("task"), given.get("task_file"), budget=budget)
    return True
