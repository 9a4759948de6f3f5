"""Time a compaction of 200k tokens, and of ten times that, in process.

    python benchmarks/history_speed.py histories.jsonl.gz

The input is real histories end to end. Each repeat has its names changed, so that little of it is a duplicate.
Counting the same tokens once is the floor. The users' words are left out, as they alone would pass the budget.
"""

import gzip
import itertools
import json
import os
import re
import sys
import tempfile
import time

from pruner.history import compact, size

BUDGET, RUNS = 32_000, 3


def renamed(value, suffix):
    if isinstance(value, dict):
        arguments = value.get("arguments")
        changed = {"arguments": json.dumps(renamed(json.loads(arguments), suffix))} if arguments else {}
        kept = ("role", "type", "name", "tool_call_id", "id")
        return {key: each if key in kept else renamed(each, suffix) for key, each in value.items()} | changed
    if isinstance(value, list):
        return [renamed(each, suffix) for each in value]
    return re.sub(r"(?<=[a-z])(?=[A-Z_])|(?=\.(?:go|py|ts)\b)", suffix, value) if isinstance(value, str) else value


def history_of(records, tokens):
    messages, total = [{"role": "user", "content": "Carry on with the work."}], 0
    for message in (
        each for repeat in itertools.count() for record in records for each in renamed(record, "x" * repeat)
    ):
        if total >= tokens and message["role"] != "tool":
            break
        if message["role"] in ("assistant", "tool"):
            messages.append(message)
            total += size([message])
    return messages


def best(work):
    times = []
    for _ in range(RUNS):
        started = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    return min(times)


def main():
    with gzip.open(sys.argv[1], "rt") as file:
        records = [json.loads(line)["messages"] for line in file]
    records = [messages[:-1] if messages[-1].get("tool_calls") else messages for messages in records]
    print("   tokens  seconds    CPU  times the first  counting alone")
    first = None
    for tokens in (200_000, 2_000_000):
        history = history_of(records, tokens)
        wall, cpu = best(lambda history=history: compact(history, BUDGET))
        first = first or wall
        floor = best(lambda history=history: size(history))[0]
        print(f"{size(history):9,}  {wall:7.2f}  {cpu:5.2f}  {wall / first:15.1f}  {floor:14.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        main()
