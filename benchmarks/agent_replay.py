"""Replay the file reads of recorded agent histories through the read hook's rules.

    python benchmarks/agent_replay.py histories.jsonl.gz [--each]

Each line of the input is {"id", "messages"}, in OpenAI chat messages. The task of each read is taken
from the messages before it. A hidden line is used when a later edit replaces it, when a later call or
reply quotes it, or when its file is overwritten. Claude Code's reads are counted with today's
`N<TAB>` line numbers, which cost fewer tokens than those in older logs.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from dataclasses import dataclass, field

from pruner.agents import shell
from pruner.agents.reads import is_large_source
from pruner.agents.view import make_view
from pruner.history import size, task_of
from pruner.tokens import load

CALL_TOKENS = 60  # a further read's own call and framing
QUOTE_CHARS = 20  # shorter lines, such as `return nil`, are written without having been read
GUTTER = re.compile(r"^ *\d+[→\t]")
count = load().count


@dataclass
class Read:
    path: str
    lines: list[str]
    numbered: bool
    view: str
    gaps: tuple[tuple[int, int], ...]
    fetched: set[tuple[int, int]] = field(default_factory=set)

    def cost(self, first=1, last=None):
        page = enumerate(self.lines[first - 1 : last], first)
        return count("\n".join(f"{number}\t{line}" if self.numbered else line for number, line in page))

    def gaps_of(self, numbers):
        return {gap for gap in self.gaps if any(gap[0] <= number <= gap[1] for number in numbers)}

    def quoted(self, text):
        """The gaps that hold a line of `text` which is nowhere to be seen yet."""
        hidden = {number for gap in set(self.gaps) - self.fetched for number in range(gap[0], gap[1] + 1)}
        seen = {line.strip() for number, line in enumerate(self.lines, 1) if number not in hidden}
        wanted = {line.lstrip("+-").strip() for line in text.split("\n")} - seen
        places = {self.lines[number - 1].strip(): number for number in sorted(hidden, reverse=True)}
        return self.gaps_of([places[line] for line in wanted if len(line) >= QUOTE_CHARS and line in places])

    def replaced(self, old):
        before, found, _ = "\n".join(self.lines).partition(old)
        first = before.count("\n") + 1
        return self.gaps_of(range(first, first + old.rstrip("\n").count("\n") + 1)) if found else set()


def calls_of(message):
    for call in message.get("tool_calls") or []:
        arguments = json.loads(call["function"]["arguments"])
        yield call["id"], call["function"]["name"].lower(), arguments


def path_of(arguments):
    return arguments.get("file_path") or arguments.get("path")


def whole_read(name, arguments, result):
    """The path, the file's lines and whether they were numbered."""
    if name == "read" and not (arguments.get("offset") or arguments.get("limit")):
        lines = result.split("\n")
        if numbered := bool(GUTTER.match(result)):
            lines = [GUTTER.sub("", line) for line in lines if GUTTER.match(line)]
        return path_of(arguments), lines, numbered
    if name == "exec_command" and (found := shell.whole_read(arguments["cmd"])):
        lines = result.partition("Output:\n")[2].split("\n")
        return found[0], [GUTTER.sub("", line) for line in lines] if found[1] else lines, found[1]
    return None


def trimmed_reads(messages):
    calls = {id_: (name, arguments) for message in messages for id_, name, arguments in calls_of(message)}
    asked = set()
    for index, message in enumerate(messages):
        found = message["role"] == "tool" and whole_read(*calls[message["tool_call_id"]], message["content"])
        if not found or found[0] in asked:
            continue
        path, lines, numbered = found
        text = "\n".join(lines)
        if is_large_source(path, len(text.encode())) and (
            view := make_view(path, text, task_of(messages[:index]), "offset and limit", numbered=numbered)
        ):
            asked.add(path)
            yield index, Read(path, lines, numbered, view.text, view.unseen)


def follow(read, later):
    """Charge each later use of a hidden line, even if the agent went on to read that line anyway."""
    totals = Counter(reads=1, whole=read.cost(), view=count(read.view))
    for message in (message for message in later if message["role"] == "assistant"):
        for _, name, arguments in [("", "reply", {"text": message.get("content") or ""}), *calls_of(message)]:
            text = "\n".join(value for value in arguments.values() if isinstance(value, str))
            here = path_of(arguments) == read.path or f"File: {read.path}" in text
            needed = read.quoted(text)
            if here and (old := arguments.get("old_string") or arguments.get("oldText")):
                needed |= read.replaced(old)
            if here and name == "write":
                needed = set(read.gaps)
            needed -= read.fetched
            read.fetched |= needed
            totals["further"] += sum(CALL_TOKENS + read.cost(*gap) for gap in needed)
            if here and name in ("edit", "write", "apply_patch"):
                totals.update(edits=1, blind_edits=bool(needed))
    totals["further_whole"] = CALL_TOKENS + totals["whole"] if read.fetched else 0
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories")
    parser.add_argument("--each", action="store_true", help="print a line for each trimmed read")
    args = parser.parse_args()
    totals = Counter()
    with gzip.open(args.histories, "rt", encoding="utf-8") as file:
        for messages in (json.loads(line)["messages"] for line in file):
            reads = list(trimmed_reads(messages))
            tokens = size(messages)
            totals.update(histories=1, tokens=tokens, touched=bool(reads), touched_tokens=tokens * bool(reads))
            for index, read in reads:
                totals.update(one := follow(read, messages[index:]))
                if args.each:
                    print(read.path[-40:].ljust(40), *(f"{key} {value}" for key, value in one.items()))
    whole, saved = totals["whole"], totals["whole"] - totals["view"]
    net = saved - totals["further"]
    print(f"{totals['reads']} reads trimmed, in {totals['touched']} of {totals['histories']} histories: {whole} tokens")
    print(f"{saved / whole:6.1%} fewer tokens on those reads")
    print(f"{net / whole:6.1%} fewer, with a ranged read charged for each gap that is used later")
    print(f"{(saved - totals['further_whole']) / whole:6.1%} fewer, if that read is of the whole file instead")
    print(f"{totals['blind_edits'] / totals['edits']:6.1%} of the {totals['edits']} edits of those files needed one")
    print(f"{net / totals['touched_tokens']:6.1%} saved over the histories that have such a read")
    print(f"{net / totals['tokens']:6.1%} saved over all histories ({totals['tokens']} tokens)")


if __name__ == "__main__":
    main()
