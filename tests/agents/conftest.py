"""Stand-ins for the three clients: they send the hook the events that the real ones were seen to send."""

import json
import os
import subprocess

import pytest

from tests.agents.sample import SOURCE

posix_only = pytest.mark.skipif(os.name != "posix", reason="Codex's reads are rewritten for POSIX shells")


class Agent:
    def __init__(self, ctxprune, folder):
        self.ctxprune, self.folder = ctxprune, folder
        self.log = folder / "log.jsonl"
        self.fields = {"session_id": "one", "cwd": str(folder), "transcript_path": str(self.log)}

    def send(self, event, *options, **fields):
        payload = {"hook_event_name": event, "tool_use_id": os.urandom(4).hex()} | self.fields | fields
        done = self.ctxprune("hook", self.name, *options, stdin=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}

    def say(self, text):
        with self.log.open("a", encoding="utf-8") as log:
            print(json.dumps({"role": "user", "content": text}), file=log)

    def refusal(self, tool, **arguments):
        answer = self.send("PreToolUse", tool_name=tool, tool_input=arguments)
        assert answer.get("permissionDecision", "deny") == "deny"
        return answer.get("permissionDecisionReason")

    def shell(self, command):
        return self.refusal("Bash", command=command)

    def page(self, name, first, last):
        text = (self.folder / name).read_bytes().decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return text.split("\n")[(first or 1) - 1 : last], {"offset": first, "limit": last - first + 1} if first else {}


class Claude(Agent):
    name = "claude"

    def read(self, name, first=None, last=None, *, unchanged=False, page_lines=None):
        lines, range_ = self.page(name, first, last)
        lines, path = lines[:page_lines], str(self.folder / name)
        file = {"filePath": path, "content": "\n".join(lines), "startLine": first or 1, "numLines": len(lines)}
        given = {"type": "file_unchanged", "file": {"filePath": path}} if unchanged else {"type": "text", "file": file}
        answer = self.send(
            "PostToolUse", tool_name="Read", tool_input={"file_path": path} | range_, tool_response=given
        )
        file = answer.get("updatedToolOutput", given)["file"]
        return file["cells"][0]["source"] if "cells" in file else file.get("content", "unchanged")

    def write(self, name, text):
        return self.refusal("Write", file_path=str(self.folder / name), content=text)

    def edit(self, name, old, new):
        return self.refusal("Edit", file_path=str(self.folder / name), old_string=old, new_string=new)


class Codex(Agent):
    name = "codex"

    def rewritten(self, command):
        answer = self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})
        return answer.get("updatedInput", {}).get("command")

    def run(self, command):
        done = subprocess.run(["sh", "-c", command], cwd=self.folder, capture_output=True, check=True)
        return done.stdout.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def read(self, name, first=None, last=None):
        command = f"sed -n '{first},{last}p' '{name}'" if first else f"cat '{name}'"
        return self.run(self.rewritten(command) or command)

    def patch(self, *lines):
        return self.refusal("apply_patch", command="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))

    def write(self, name, text):
        return self.patch(f"*** Add File: {name}", *(f"+{line}" for line in text.split("\n")))

    def edit(self, name, old, new):
        return self.patch(f"*** Update File: {name}", "@@", f"-{old}", *(f"+{line}" for line in new.split("\n")))


class Pi(Agent):
    name = "pi"

    def read(self, name, first=None, last=None, *, page_lines=None):
        lines, range_ = self.page(name, first, last)
        text = "\n".join(lines[:page_lines]) + ("\n\n[Use offset to continue.]" if page_lines else "")
        response = {"text": text, "page_lines": page_lines}
        answer = self.send("PostToolUse", tool_name="read", tool_input={"path": name} | range_, tool_response=response)
        return answer.get("updatedToolOutput", text)

    def write(self, name, text):
        return self.refusal("write", path=name, content=text)

    def edit(self, name, old, new):
        return self.refusal("edit", path=name, edits=[{"oldText": old, "newText": new}])

    def shell(self, command):
        return self.refusal("bash", command=command)


@pytest.fixture
def make_agent(ctxprune, tree):
    kinds = {kind.name: kind for kind in (Claude, Codex, Pi)}
    return lambda name: kinds[name](ctxprune, tree({"shop.py": SOURCE}))


@pytest.fixture(params=["claude", pytest.param("codex", marks=posix_only), "pi"])
def agent(request, make_agent):
    return make_agent(request.param)


@pytest.fixture
def claude(make_agent):
    return make_agent("claude")


@pytest.fixture(params=[pytest.param("codex", marks=posix_only)])
def codex(request, make_agent):
    return make_agent(request.param)
