"""Made-up conversations, written once and given in each API's format."""

import json
import random

from tests.proxy.rules import check_anthropic, check_chat, check_ollama, check_responses

FORMATS = ["openai", "anthropic", "responses", "ollama"]
SYSTEM = "You are a careful engineer."
TASK = "Make the invoice totals round half to even."
WORDS = ["total", "price", "invoice", "ledger", "amount", "rate", "tax", "entry", "batch", "account", "cents", "line"]


def module(name, functions=12):
    pick = random.Random(name)
    lines = []
    for number in range(functions):
        lines.append(f"def {name}_{WORDS[number % 12]}_{number}(order, rate={number}):")
        for _ in range(8):
            a, b, c = pick.sample(WORDS, 3)
            lines.append(f"    {a} = order.{b}s[{pick.randrange(999)}] * rate + order.{c}s[{pick.randrange(999)}]")
        lines += [f"    return round(order.total, {number})", ""]
    return "\n".join(lines)


def numbered(text, start=1):
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(text.split("\n"), start))


def log(lines, start=0):
    return "\n".join(
        f"2026-05-01 09:{n % 60:02}:07 INFO job {n} done in {n * 7 % 90} ms" for n in range(start, start + lines)
    )


def user(text):
    return ("user", text, [])


def reply(text, *calls):
    """Each call is (tool, arguments, result)."""
    return ("assistant", text, list(calls))


def read(name, text="Reading on."):
    return reply(text, ("Read", {"file_path": f"src/{name}.py"}, numbered(module(name))))


def shell(command, output, text=""):
    return reply(text, ("Bash", {"command": command}, output))


def edit(path, old, new, text="Editing."):
    return reply(text, ("Edit", {"file_path": path, "old_string": old, "new_string": new}, "The file was updated."))


def work(rounds, start=0):
    turns = []
    for number in range(start, start + rounds):
        name = f"part{number}"
        turns.append(read(name))
        turns.append(
            edit(f"src/{name}.py", "    return round(order.total, 3)", f"    return half_even(order, {number})")
        )
        turns.append(
            reply(
                f"Checking part {number} from both sides, with the tests and with a search of the tree.",
                ("Bash", {"command": f"pytest tests/test_{name}.py"}, log(30, number) + "\n12 passed"),
                ("Grep", {"pattern": "half_even"}, f"src/{name}.py:43:    return half_even(order, {number})"),
            )
        )
    return turns


def messages(turns, format="openai", tag="a"):
    write = {"openai": _openai, "anthropic": _anthropic, "responses": _responses, "ollama": _ollama}[format]
    found = []
    for at, (role, text, calls) in enumerate(turns):
        named = [(f"call_{tag}{at}_{index}", *call) for index, call in enumerate(calls)]
        found += write(text, named, f"{tag}{at}") if role == "assistant" else [{"role": role, "content": text}]
    return found


def body(turns, format="openai"):
    turns = [user(TASK), *turns]
    if format == "anthropic":
        return {"model": "m", "system": SYSTEM, "messages": messages(turns, format)}
    if format == "responses":
        return {"model": "m", "instructions": SYSTEM, "input": messages(turns, format)}
    return {"model": "m", "messages": messages([("system", SYSTEM, []), *turns], format)}


def chat(turns):
    return body(turns)["messages"]


def items(request):
    return request.get("messages") or request["input"]


def text_of(value):
    """Every string in a history."""
    if isinstance(value, dict | list):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def summary_of(history):
    (found,) = (
        text
        for message in history
        if (text := text_of(message.get("content")).removeprefix("input_text\n")).startswith("[Summary")
    )
    return found


def section(summary, heading):
    return summary.partition(f"\n## {heading}")[2].partition("\n## ")[0]


def assert_valid(request, format, original):
    if format == "responses":
        replies = {}
        for item in original["input"]:
            if "id" in item:
                replies.setdefault(item["id"].split("_")[1], []).append(item)
        check_responses(request, list(replies.values()))
    else:
        {"openai": check_chat, "anthropic": check_anthropic, "ollama": check_ollama}[format](request)


def _openai(text, calls, _):
    asked = [
        {"id": id, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for id, n, a, _ in calls
    ]
    results = [{"role": "tool", "tool_call_id": id, "content": result} for id, _, _, result in calls]
    return [{"role": "assistant", "content": text} | ({"tool_calls": asked} if calls else {}), *results]


def _ollama(text, calls, _):
    asked = [{"function": {"name": name, "arguments": arguments}} for _, name, arguments, _ in calls]
    results = [{"role": "tool", "tool_name": name, "content": result} for _, name, _, result in calls]
    return [
        {"role": "assistant", "content": text, "thinking": "Hm."} | ({"tool_calls": asked} if calls else {}),
        *results,
    ]


def _anthropic(text, calls, _):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "bound to the original prefix"}]
    blocks += [{"type": "text", "text": text}] if text else []
    blocks += [{"type": "tool_use", "id": id, "name": name, "input": arguments} for id, name, arguments, _ in calls]
    results = [{"type": "tool_result", "tool_use_id": id, "content": result} for id, _, _, result in calls]
    return [{"role": "assistant", "content": blocks}, *([{"role": "user", "content": results}] if calls else [])]


def _responses(text, calls, tag):
    found = [{"type": "reasoning", "id": f"rs_{tag}", "summary": [], "encrypted_content": "x" * 120}]
    parts = [{"type": "output_text", "text": text}]
    found += [{"type": "message", "id": f"msg_{tag}", "role": "assistant", "phase": "commentary", "content": parts}]
    for id, name, arguments, _ in calls:
        found.append(
            {
                "type": "function_call",
                "id": f"fc_{tag}_{id}",
                "call_id": id,
                "name": name,
                "arguments": json.dumps(arguments),
            }
        )
    return found + [{"type": "function_call_output", "call_id": id, "output": result} for id, _, _, result in calls]
