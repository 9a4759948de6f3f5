"""Plot recall against budget for ctxprune, aider and probe, with the black-box judge's own scoring.

    python -m benchmarks.recall_plot --bench DIR --clones DIR --peers DIR --work DIR docs/images/recall.svg

`--bench` holds `tasks.jsonl.gz`, `context_recall.py` and `aider_map.py`. Results are kept in `--work`, one file a tool.
"""

import argparse
import json
import os
import re
import runpy
import subprocess
from pathlib import Path
from statistics import mean

import matplotlib.pyplot as plt
import tiktoken

from benchmarks.peers import CTXPRUNE, environment, leave_the_network
from benchmarks.ranking.snapshots import read_tasks

BUDGETS = (4000, 8000, 16000, 32000)
TOOLS = {"ctxprune": "#1f6feb", "probe": "#d97706", "aider": "#6b7280"}
TITLES = {"shown": "Every edited line is in the output", "named": "Every edited function is at least named"}


def command(tool: str, task: Path, budget: int, args: argparse.Namespace) -> list[object]:
    if tool == "aider":
        return [args.peers / "aider/bin/python", args.bench / "aider_map.py", task, budget]
    if tool == "probe":  # it takes a search query, so it gets the first line's words
        words = " ".join(re.findall(r"\w+", task.read_text().partition("\n")[0]))
        return [args.peers / "probe/probe", "search", words, ".", "--max-tokens", budget]
    return [CTXPRUNE, ".", "--budget", budget, "--task-file", task]


def measure(tool: str, args: argparse.Namespace) -> list[dict[str, int]]:
    judge, env = runpy.run_path(str(args.bench / "context_recall.py")), environment(args.work)
    os.environ["TIKTOKEN_CACHE_DIR"] = env["TIKTOKEN_CACHE_DIR"]
    encoding, rows = tiktoken.get_encoding("o200k_base"), []
    for task in sorted(read_tasks(args.bench / "tasks.jsonl.gz"), key=lambda task: task["id"])[:: args.every]:
        tree, task_file = judge["check_out"](task, args.clones, args.work / tool), args.work / f"{tool}.txt"
        task_file.write_text(task["task"], encoding="utf-8")
        for budget in BUDGETS:
            words = [str(word) for word in command(tool, task_file, budget, args)]
            done = subprocess.run(words, cwd=tree, env=env, capture_output=True, stdin=subprocess.DEVNULL, check=False)
            output = done.stdout.decode(errors="replace").replace(f"{tree}/", "")
            tokens = encoding.encode_ordinary(output)
            row = {"budget": budget, "over": len(tokens) > budget, "failed": done.returncode != 0}
            rows.append(row | judge["score"](task, tree, encoding.decode(tokens[:budget])))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("image", type=Path)
    for folder in ("--bench", "--clones", "--peers", "--work"):
        parser.add_argument(folder, type=Path, required=True)
    parser.add_argument("--every", type=int, default=20, help="take every Nth task")
    args = parser.parse_args()
    leave_the_network()

    args.work.mkdir(parents=True, exist_ok=True)
    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True, layout="constrained")
    for tool, colour in reversed(TOOLS.items()):
        if not (saved := args.work / f"{tool}.json").exists():
            saved.write_text(json.dumps(measure(tool, args)))
        rows = json.loads(saved.read_text())
        for panel, (name, title) in zip(panels, TITLES.items(), strict=True):
            shares = [mean(row[name] for row in rows if row["budget"] == budget) for budget in BUDGETS]
            print(tool, name, [round(share, 2) for share in shares])
            panel.plot([f"{budget // 1000}k" for budget in BUDGETS], shares, "o-", color=colour, label=tool)
            panel.set(title=title, xlabel="budget, in tokens", ylim=(-0.03, 1))
            panel.grid(axis="y", alpha=0.3, visible=True)
        print(tool, "over budget:", sum(row["over"] for row in rows), "failed:", sum(row["failed"] for row in rows))
    panels[0].set_ylabel(f"share of {len(rows) // len(BUDGETS)} real fixes")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", reverse=True, frameon=False)
    figure.savefig(args.image, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
