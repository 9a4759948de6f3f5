"""Time the read hook beside ast-outline and a bare Python start, in one interleaved run.

    python benchmarks/agent_hook_time.py LARGE_SOURCE_FILE PATH_TO_AST_OUTLINE [--runs 21]

Every run is a new process and a first read. Codex's figure includes the rewritten command's filter.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pruner.agents.install import own_program

TASK = "Filtering after a slice raises the wrong error when the values come from an annotation. Find and fix it."


def timed(command, stdin=""):
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=True)
    return time.perf_counter() - start, done.stdout


def hook(agent, path, *, trims, log=None, ranged=False):
    event = {"session_id": os.urandom(8).hex(), "cwd": str(path.parent), "transcript_path": log and str(log)}
    if agent == "codex":
        command = f"sed -n '1,50p' '{path}'" if ranged else f"cat '{path}'"
        event |= {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    else:
        lines = path.read_text(encoding="utf-8").split("\n")[: 50 if ranged else None]
        file = {"filePath": str(path), "content": "\n".join(lines), "startLine": 1, "numLines": len(lines)}
        event |= {"hook_event_name": "PostToolUse", "tool_name": "Read" if agent == "claude" else "read"}
        event["tool_input"] = {"file_path" if agent == "claude" else "path": str(path)} | (
            {"limit": 50} if ranged else {}
        )
        event["tool_response"] = {"type": "text", "file": file} if agent == "claude" else {"text": file["content"]}
    seconds, output = timed([own_program(), "hook", agent], json.dumps(event))
    if agent == "codex" and output:
        more, output = timed(["sh", "-c", json.loads(output)["hookSpecificOutput"]["updatedInput"]["command"]])
        seconds += more
    if ("[ctxprune" in output) != trims:
        sys.exit(f"{agent}: {path} was {'not ' * trims}trimmed")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("ast_outline")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    large = args.file.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = folder
        # Every program runs from compiled modules, as it does once pip has installed it.
        os.environ |= {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        small, prose, log = (Path(folder, name) for name in ("small.py", "notes.md", "log.jsonl"))
        small.write_text("def f():\n    return 1\n" * 40)
        prose.write_text("A line of prose.\n" * 1500)
        log.write_text(json.dumps({"type": "user", "message": {"role": "user", "content": TASK}}) + "\n")
        cases = {
            ("bare Python", "bare Python"): lambda: timed([sys.executable, "-c", "pass"])[0],
            ("ast-outline", "ast-outline"): lambda: timed([args.ast_outline, str(large)])[0],
        }
        for agent in ("claude", "codex", "pi"):
            cases |= {
                (f"{agent}: trimmed, no task", "ast-outline"): lambda a=agent: hook(a, large, trims=True),
                (f"{agent}: trimmed, with a task", "ast-outline"): lambda a=agent: hook(a, large, trims=True, log=log),
                (f"{agent}: small file", "bare Python"): lambda a=agent: hook(a, small, trims=False),
                (f"{agent}: large prose", "bare Python"): lambda a=agent: hook(a, prose, trims=False),
                (f"{agent}: ranged read", "bare Python"): lambda a=agent: hook(a, large, trims=False, ranged=True),
            }
        rounds = [{name: run() for (name, _), run in cases.items()} for _ in range(1 + args.runs)][1:]
    medians = {name: statistics.median(times[name] for times in rounds) for name, _ in cases}
    for name, base in cases:
        print(f"{name:30}{medians[name] * 1000:6.0f} ms{medians[name] / medians[base]:7.2f} x {base}")


if __name__ == "__main__":
    main()
