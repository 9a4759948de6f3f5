"""The real `ctxprune proxy`, as a process with a home of its own."""

import http.client
import json
import os
import re
import subprocess
import sys


class Proxy:
    def __init__(self, home, upstream, *options):
        home.mkdir(parents=True, exist_ok=True)
        self.home, self.port = home, 0
        homes = ("HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
        self._env = os.environ | dict.fromkeys(homes, str(home))
        self._options = ["--upstream", upstream, *map(str, options)]

    def __enter__(self):
        """Entering again restarts it on the same port."""
        command = [sys.executable, "-m", "pruner", "proxy", "--port", str(self.port), *self._options]
        with open(self.home / "log", "ab") as log:
            self.process = subprocess.Popen(
                command, env=self._env, stdout=subprocess.PIPE, stderr=log, encoding="utf-8"
            )
        self.settings = ""
        while "OLLAMA_HOST" not in self.settings:
            line = self.process.stdout.readline()
            assert line, self.log
            self.settings += line
        self.url = re.search(r"http://127\.0\.0\.1:\d+", self.settings)[0]
        self.port = int(self.url.rpartition(":")[2])
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def restart(self):
        self.__exit__()
        self.__enter__()

    @property
    def log(self):
        return (self.home / "log").read_text(encoding="utf-8")

    def run(self, *arguments):
        """Another ctxprune command, in the same home."""
        command = [sys.executable, "-m", "pruner", *arguments]
        return subprocess.run(command, env=self._env, capture_output=True, encoding="utf-8", check=True).stdout

    def stats(self, *options):
        return json.loads(self.run("stats", "--format", "json", *options))

    def open(self, path, body=None, headers=None, method="POST"):
        """The response, unread. Closing it hangs up."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(method, path, data, {"Connection": "close"} | (headers or {}))
        return connection.getresponse()

    def post(self, path, body=None, headers=None, method="POST"):
        with self.open(path, body, headers, method) as response:
            return response.status, response.read()
