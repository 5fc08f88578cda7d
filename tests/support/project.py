"""A scratch workspace, and questions put to it."""

import json
import os
import subprocess
import textwrap

import msgspec
import pytest

from lodemap_base.errors import Refusal
from lodemap_server.api.arguments import request_from
from lodemap_server.api.style import Style
from lodemap_server.client.client import Client
from lodemap_server.handlers.dispatch import OPERATIONS
from tests.support.processes import require


class Project:
    """Its questions go to a server in this process, unless `use_daemon` is called first."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self._client = None

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                content if isinstance(content, bytes) else textwrap.dedent(content).encode()
            )
        return self

    def git(self, *arguments, folder="."):
        require("git")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "protocol.file.allow=always", *arguments]
        done = subprocess.run(command, cwd=self.root / folder, capture_output=True, check=True)
        return os.fsdecode(done.stdout)

    def commit(self):
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self

    def use_daemon(self):
        self._client = Client(str(self.root))
        return self

    @property
    def client(self):
        if self._client is None:
            self._client = Client(str(self.root))
            # `mock.patch.dict` would empty the environment for a moment, under the new indexer.
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("LODEMAP_DAEMON", "off")
                self._client.synchronise()
        return self._client

    def answer(self, tool, /, **arguments):
        operation = OPERATIONS[tool]
        return self.client.call(operation, request_from(operation.request, arguments))

    def ask(self, tool, /, **arguments):
        return OPERATIONS[tool].text(self.answer(tool, **arguments), Style())

    def data(self, tool, /, **arguments):
        return json.loads(msgspec.json.encode(self.answer(tool, **arguments)))

    def refusal(self, tool, /, **arguments):
        with pytest.raises(Refusal) as raised:
            self.answer(tool, **arguments)
        return str(raised.value)

    def files(self):
        entries = self.answer("outline", depth=99, limit=9999).entries
        return {entry.path for entry in entries if not entry.path.endswith("/")}

    def names(self):
        return {
            hit.name for hit in self.answer("search", query="*", mode="symbol", limit=9999).hits
        }

    def uses(self, target, **arguments):
        return [
            f"{u.path}:{u.line}"
            for u in self.answer("references", target=target, **arguments).references
        ]

    def run(self, *arguments, cwd=".", **env):
        return subprocess.run(
            ["lodemap", *arguments],
            cwd=self.root / cwd,
            env=os.environ | env,
            capture_output=True,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
        )

    def close(self):
        if self._client is not None:
            self._client.close()
        self._client = None
