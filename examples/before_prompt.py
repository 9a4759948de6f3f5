"""Build a prompt that fits: `python examples/before_prompt.py FOLDER "what you want done"`."""

import sys

import pruner
from pruner import tokens

WINDOW, REPLY = 8000, 1500

folder, task = sys.argv[1:]
request = f"\nTask: {task}\nIf you need code that a marker hides, ask for its path and range.\n"
pack = pruner.pack(folder, task=task, budget=WINDOW - REPLY - tokens.load().count(request))
print(pack.text + request, end="")
print(f"{pack.tokens:,} tokens of code, led by {pack.files[0].path}", file=sys.stderr)
