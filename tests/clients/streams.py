"""One scripted model reply, written as the event stream of each API."""

import itertools
import json
from dataclasses import dataclass, field

_serial = itertools.count(1)


def _new_id(prefix):
    return f"{prefix}_{next(_serial):06d}"


@dataclass(frozen=True)
class Call:
    """A tool call. Arguments given as a string make a Responses custom tool call."""

    name: str
    arguments: dict | str
    id: str = field(default_factory=lambda: _new_id("call"))


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[Call, ...] = ()
    thinking: str = ""
    signature: str = "c2lnbmVk"
    input_tokens: int = 100  # a high figure makes a client compact


def _events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def anthropic_stream(reply, model):
    blocks = []
    if reply.thinking:
        thought = {"type": "thinking_delta", "thinking": reply.thinking}
        signature = {"type": "signature_delta", "signature": reply.signature}
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [thought, signature]))
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]))
    for call in reply.calls:
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        blocks.append(({"type": "tool_use", "id": call.id, "name": call.name, "input": {}}, [arguments]))
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 10}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": model, "content": []}
    events = [{"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
    return _events([*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}])


def responses_stream(reply, model):
    items = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        items.append({"type": "reasoning", "summary": summary, "encrypted_content": reply.signature})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        items.append({"type": "message", "role": "assistant", "status": "completed", "content": content})
    for call in reply.calls:
        named = {"call_id": call.id, "name": call.name, "status": "completed"}
        if isinstance(call.arguments, str):
            items.append({"type": "custom_tool_call", "input": call.arguments} | named)
        else:
            items.append({"type": "function_call", "arguments": json.dumps(call.arguments)} | named)
    prefixes = {"reasoning": "rs", "message": "msg", "function_call": "fc", "custom_tool_call": "ctc"}
    items = [item | {"id": _new_id(prefixes[item["type"]])} for item in items]
    response = {"id": _new_id("resp"), "object": "response", "model": model}
    events = [{"type": "response.created", "response": response | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(items):
        events += [
            {"type": f"response.output_item.{end}", "output_index": index, "item": item} for end in ("added", "done")
        ]
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 10, "total_tokens": reply.input_tokens + 10}
    done = response | {"status": "completed", "output": items, "usage": usage}
    return _events([*events, {"type": "response.completed", "response": done}])


def chat_stream(reply, model):
    delta = {"role": "assistant", "content": reply.text}
    if reply.calls:
        functions = [(call.id, {"name": call.name, "arguments": json.dumps(call.arguments)}) for call in reply.calls]
        delta["tool_calls"] = [
            {"index": index, "id": id_, "type": "function", "function": function}
            for index, (id_, function) in enumerate(functions)
        ]
    usage = {"prompt_tokens": reply.input_tokens, "completion_tokens": 10, "total_tokens": reply.input_tokens + 10}
    head = {"id": _new_id("chatcmpl"), "object": "chat.completion.chunk", "created": 0, "model": model}
    chunks = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if reply.calls else "stop"}]},
        {"choices": [], "usage": usage},
    ]
    return ("".join(f"data: {json.dumps(head | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n").encode()


STREAMS = {"/messages": anthropic_stream, "/responses": responses_stream, "/chat/completions": chat_stream}
