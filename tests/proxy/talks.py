"""Agent loops on the official SDKs, and a scripted model that keeps them reading files."""

import functools
import itertools
import json
import random

import anthropic
import ollama
import openai

from tests.clients.streams import Call, Reply

RULE = "Never touch the database schema, and answer in Français."
KEY = "sk-made-up-0123456789"
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOL = {"name": "read_file", "description": "Read a file."}


def source(path, functions=12):
    """About 45 tokens a function."""
    pick = random.Random(path)
    return "".join(
        f"def step_{n}_{pick.randrange(999)}(order, limit):\n"
        f"    total = sum(line.price for line in order.lines if line.kind == {pick.randrange(99)})\n"
        f"    return min(total * {pick.randrange(9)}, limit)\n\n\n"
        for n in range(functions)
    )


def reader(make_call=lambda path: Call("read_file", {"path": path}), pause_every=5):
    """A model that thinks and reads one or two files, and now and then hands the turn back."""
    serial = itertools.count(1)

    def reply(_request):
        n = next(serial)
        if n % pause_every == 0:
            return Reply(f"That is part {n} understood.", thinking=f"Part {n} is done.")
        calls = tuple(make_call(f"src/part_{n}_{at}.py") for at in range(1 + (n % 4 == 0)))
        return Reply(f"Reading part {n}.", calls, thinking=f"Part {n} comes next.")

    return reply


class Talk:
    """`step` makes one model call, and adds the tool results or the user's next words."""

    def __init__(self, url, opening=RULE, **extra):
        self.url, self.extra = url, extra
        self.messages = [{"role": "user", "content": f"Review the billing code. {opening}"}]

    def run(self, steps):
        for _ in range(steps):
            if not self.step():
                self.messages.append({"role": "user", "content": f"Go on ({len(self.messages)})."})
        return self


class AnthropicTalk(Talk):
    path = "/v1/messages"

    def body(self):
        """With breakpoints where Claude Code has them, and a fourth on the first message."""
        messages, mark = json.loads(json.dumps(self.messages)), {"cache_control": {"type": "ephemeral"}}
        for message in (messages[0], messages[-1]):
            if isinstance(message["content"], str):
                message["content"] = [{"type": "text", "text": message["content"]}]
            message["content"][-1] |= mark
        system = [{"type": "text", "text": text} | mark for text in ("You are an agent.", "Be careful.")]
        fixed = {"model": "claude-opus-5-5", "max_tokens": 500, "system": system, "thinking": {"type": "adaptive"}}
        return fixed | {"tools": [TOOL | {"input_schema": SCHEMA}], "messages": messages} | self.extra

    def step(self):
        client = _client(anthropic.Anthropic, self.url)
        with client.messages.stream(**self.body()) as stream:
            content = stream.get_final_message().content
        self.messages.append({"role": "assistant", "content": [block.to_dict(exclude_none=True) for block in content]})
        calls = [block for block in content if block.type == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": source(c.input["path"])} for c in calls]
        self.messages += [{"role": "user", "content": results}] if results else []
        return bool(calls)


class ChatTalk(Talk):
    path = "/v1/chat/completions"

    def body(self):
        tools = [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}]
        messages = [{"role": "system", "content": "You are an agent."}, *self.messages]
        return {"model": "gpt-5.5", "tools": tools, "messages": messages} | self.extra

    def step(self):
        stream = _client(openai.OpenAI, f"{self.url}/v1").chat.completions.create(**self.body(), stream=True)
        delta = list(stream)[0].choices[0].delta  # noqa: RUF015
        calls = [call.model_dump(exclude={"index"}) for call in delta.tool_calls or []]
        self.messages.append({"role": "assistant", "content": delta.content} | ({"tool_calls": calls} if calls else {}))
        for call in calls:
            text = source(json.loads(call["function"]["arguments"])["path"])
            self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
        return bool(calls)


class ResponsesTalk(Talk):
    path = "/v1/responses"

    def body(self):
        fixed = {"model": "gpt-5.5", "instructions": "You are an agent.", "store": False}
        tools = [TOOL | {"type": "function", "parameters": SCHEMA}]
        return fixed | {"tools": tools, "input": self.messages} | self.extra

    def step(self):
        stream = _client(openai.OpenAI, f"{self.url}/v1").responses.create(**self.body(), stream=True)
        output = list(stream)[-1].response.output
        self.messages += [item.to_dict(exclude_none=True) for item in output]
        calls = [item for item in output if item.type == "function_call"]
        for call in calls:
            text = source(json.loads(call.arguments)["path"])
            self.messages.append({"type": "function_call_output", "call_id": call.call_id, "output": text})
        return bool(calls)


class OllamaTalk(Talk):
    path = "/api/chat"

    def body(self):
        return ChatTalk.body(self) | {"model": "qwen3"}

    def step(self):
        message = list(_client(ollama.Client, self.url).chat(**self.body(), stream=True))[0].message  # noqa: RUF015
        self.messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls or []:
            text = source(call.function.arguments["path"])
            self.messages.append({"role": "tool", "tool_name": call.function.name, "content": text})
        return bool(message.tool_calls)


@functools.cache
def _client(sdk, url):
    return sdk(url) if sdk is ollama.Client else sdk(base_url=url, api_key=KEY, max_retries=0)


TALKS = (AnthropicTalk, ChatTalk, ResponsesTalk, OllamaTalk)
