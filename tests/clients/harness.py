"""Run a real agent client in isolation: empty environment, scratch home, made-up keys, only loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.streams import Call

CLIENTS = os.environ.get("CTXPRUNE_CLIENTS")
needs_clients = pytest.mark.skipif(not CLIENTS, reason="opt-in: see tests/clients/run")


class Client:
    """A client whose model is at `url` (no /v1), with `home` and `project` folders under `folder`."""

    name = ""

    def __init__(self, folder, url):
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            pytest.fail("real clients run only where there is no network: use tests/clients/run")
        self.url = url
        self.home, self.project, scratch = folder / "home", folder / "project", folder / "tmp"
        for path in (self.home, self.project, scratch):
            path.mkdir(parents=True, exist_ok=True)
        programs = [Path(CLIENTS).resolve() / "node_modules/.bin", Path(sys.executable).parent]
        programs += [Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
        self.program = programs[0] / self.name
        self.env = {"PATH": os.pathsep.join(map(str, programs)), "HOME": str(self.home), "TMPDIR": str(scratch)}
        self.env["LANG"] = "C.UTF-8"
        self.configure()

    def configure(self):
        raise NotImplementedError

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def execute(self, *command, check=True):
        """Run any program in the client's project and environment."""
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input="", capture_output=True, text=True, timeout=180
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done


class Claude(Client):
    name = "claude"

    def configure(self):
        self.env |= {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "sk-ant-fake"}
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
        self.env |= dict.fromkeys(quiet, "1")

    def run(self, prompt, *options, resume=False, check=True):
        allowed = ["--allowedTools", "Read,Edit,Write,Bash,mcp__ctxprune", "--permission-mode", "acceptEdits"]
        return self.execute(self.program, "-p", prompt, *allowed, *["--continue"] * resume, *options, check=check)

    def read(self, path, first=None, last=None):
        lines = {"offset": first, "limit": last - first + 1} if first else {}
        return Call("Read", {"file_path": str(path)} | lines)

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def overwrite(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def shell(self, command):
        return Call("Bash", {"command": command})


class Codex(Client):
    """Calls are in code mode, which the default model uses."""

    name = "codex"

    def configure(self):
        self.env["MOCK_KEY"] = "sk-fake"
        settings = f"""\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
plugins = false
apps = false

[model_providers.mock]
name = "mock"
base_url = "{self.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
        self.write(".codex/config.toml", settings)

    def run(self, prompt, *options, resume=False, check=True, sandbox="workspace-write"):
        # The only hooks in this scratch home are the test's own.
        fixed = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", sandbox]
        again = ["resume", "--last"] if resume else []
        return self.execute(self.program, "exec", *fixed, *options, *again, prompt, check=check)

    def script(self, tool, arguments):
        return Call("exec", f"const r = await tools.{tool}({json.dumps(arguments)}); text(r.output ?? r);")

    def shell(self, command, **more):
        return self.script("exec_command", {"cmd": command} | more)

    def read(self, path, first=None, last=None):
        return self.shell(f"sed -n '{first},{last}p' {path}" if first else f"cat {path}")

    def patch(self, header, lines):
        return self.script("apply_patch", "\n".join(["*** Begin Patch", header, *lines, "*** End Patch"]))

    def edit(self, path, old, new):
        changes = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        return self.patch(f"*** Update File: {path}", ["@@", *changes])

    def overwrite(self, path, text):
        return self.patch(f"*** Add File: {path}", [f"+{line}" for line in text.splitlines()])


class Pi(Client):
    name = "pi"
    model = ("--provider", "anthropic", "--model", "claude-opus-5-5")

    def configure(self):
        self.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
        self.env |= {"ANTHROPIC_API_KEY": "sk-ant-fake", "OPENAI_API_KEY": "sk-fake"}
        local = {"baseUrl": f"{self.url}/v1", "api": "openai-completions", "apiKey": "x", "models": [{"id": "m"}]}
        providers = {"anthropic": {"baseUrl": self.url}, "openai": {"baseUrl": f"{self.url}/v1"}, "local": local}
        self.write(".pi/agent/models.json", json.dumps({"providers": providers}))

    def run(self, prompt, *options, resume=False, check=True):
        return self.execute(self.program, "-p", *self.model, *["--continue"] * resume, *options, prompt, check=check)

    def read(self, path, first=None, last=None):
        lines = {"offset": first, "limit": last - first + 1} if first else {}
        return Call("read", {"path": str(path)} | lines)

    def edit(self, path, old, new):
        return Call("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})

    def overwrite(self, path, text):
        return Call("write", {"path": str(path), "content": text})

    def shell(self, command):
        return Call("bash", {"command": command})
