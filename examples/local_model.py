"""Hold a conversation ten times a local model's window, through `ctxprune proxy`.

    llama-server -m MODEL.gguf -c 4096 --port 8080
    python examples/local_model.py http://127.0.0.1:8080

The script pages through Python's asyncio package as an agent would, and sends the whole history every time.
"""

import argparse
import json
import re
import subprocess
import sys
import sysconfig
import urllib.error
import urllib.request
from pathlib import Path

from pruner.tokens import load

RULE = "Answer in one short sentence, and never suggest a new dependency."
PAGE_LINES = 50


def pages():
    for path in sorted(Path(sysconfig.get_path("stdlib"), "asyncio").glob("*.py")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for start in range(0, len(lines), PAGE_LINES):
            command = f"sed -n '{start + 1},{start + PAGE_LINES}p' {path.parent.name}/{path.name}"
            yield command, "\n".join(lines[start : start + PAGE_LINES])


def ask(url, model, messages, max_tokens):
    body = json.dumps({"model": model, "messages": messages, "max_tokens": max_tokens}).encode()
    request = urllib.request.Request(f"{url}/v1/chat/completions", body, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request) as response:
            answer = json.load(response)
    except urllib.error.HTTPError as error:
        sys.exit(f"{error.code}: {error.read().decode()}")
    return answer["choices"][0]["message"]["content"], answer["usage"]["prompt_tokens"]


def converse(url, options):
    messages = [{"role": "user", "content": f"Read these modules and say what each part does. {RULE}"}]
    said, total = "I will start reading.", 0
    for turn, (command, text) in enumerate(pages(), 1):
        function = {"name": "shell", "arguments": json.dumps({"command": command})}
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": said, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
        total += load().count(said + command + text)
        said, prompt_tokens = ask(url, options.model, messages, options.max_tokens)
        print(f"turn {turn:3}: history {total:6,} tokens, prompt {prompt_tokens:5,}: {said!a}", flush=True)
        if total >= options.tokens:
            break


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server", help="a llama.cpp or Ollama server's URL")
    parser.add_argument("--model", default="local", help="Ollama needs the model's name")
    parser.add_argument("--tokens", type=int, default=41_000, help="how long the conversation grows")
    parser.add_argument("--max-tokens", type=int, default=24, help="the length of each reply")
    options = parser.parse_args()
    command = [sys.executable, "-m", "pruner", "proxy", "--upstream", options.server, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as proxy:
        try:
            address = re.search(r"http://\S+", proxy.stdout.readline())
            if not address:
                sys.exit("the proxy did not start")
            converse(address[0], options)
        finally:
            proxy.terminate()


if __name__ == "__main__":
    main()
