"""A coding agent's loop that stays inside an 8k window: `python examples/agent_loop.py`.

The scripted model reads modules of Python's standard library. Put a real client's call in its place.
"""

import json
import sysconfig
from pathlib import Path

from pruner.history import HistoryManager, size, trim_result

LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = ["shlex", "textwrap", "fnmatch", "glob", "netrc", "csv", "configparser", "tokenize", "gettext", "string"]
RULE = "Do not change any file."
TASK = f"Find where the standard library splits text on quotes and escapes. {RULE}"


def model(messages, turn):
    """Stands in for `client.chat.completions.create(...)`: the reply, and the usage that came with it."""
    usage = {"prompt_tokens": size(messages) + 150}  # a server also counts tool schemas and its template
    if turn == len(MODULES):
        return {"role": "assistant", "content": "shlex.read_token does the splitting."}, usage
    function = {"name": "read_file", "arguments": json.dumps({"path": f"{MODULES[turn]}.py"})}
    call = {"id": f"call_{turn}", "type": "function", "function": function}
    return {"role": "assistant", "content": f"Reading {MODULES[turn]}.", "tool_calls": [call]}, usage


def read_file(path):
    file = LIBRARY / path
    return (file if file.exists() else file.with_suffix("") / "__init__.py").read_text(encoding="utf-8")


manager = HistoryManager("8k")
messages = [{"role": "system", "content": "You are a careful engineer."}, {"role": "user", "content": TASK}]
for turn in range(len(MODULES) + 1):
    messages = manager.prepare(messages)
    reply, usage = model(messages, turn)
    manager.observe(usage)
    messages.append(reply)
    for call in reply.get("tool_calls", []):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        result = trim_result(read_file(**arguments), 1500, tool=name, arguments=arguments, task=TASK)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.text})

for event in manager.events:
    print(f"{event.trigger}: {event.tokens_before:,} -> {event.tokens_after:,} tokens by {event.strategy}")
print(f"{manager.tokens(messages):,} tokens at the end; the rule is still there: {RULE in json.dumps(messages)}")
