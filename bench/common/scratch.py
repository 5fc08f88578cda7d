"""A throwaway workspace with a lodemap home of its own."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.common.corpus import copy_root
from bench.common.mcp_client import Client


@dataclass(frozen=True)
class Scratch:
    """Runs the `lodemap` found on PATH in `root`."""

    root: Path
    env: dict[str, str]

    def run(
        self, *arguments: str, stdin: str = "", timeout: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["lodemap", *arguments],
            cwd=self.root,
            env=self.env,
            input=stdin,
            timeout=timeout,
            capture_output=True,
            text=True,
            check=False,
        )

    def output(self, *arguments: str) -> str:
        """Of a command that has to succeed."""
        if (done := self.run(*arguments)).returncode:
            raise RuntimeError(f"lodemap {' '.join(arguments)}: {done.stderr.strip()}")
        return done.stdout

    def index(self, *arguments: str) -> None:
        """Wait until the index is complete."""
        self.output("index", *arguments)

    def git(self, *arguments: str) -> None:
        author = "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"
        # Thousands of new objects would have git pack them in the background, while we time.
        command = ["git", *author, "-c", "gc.auto=0", *arguments]
        subprocess.run(command, cwd=self.root, check=True, capture_output=True)

    def commit(self) -> None:
        """Make the workspace a repository with one commit."""
        for command in ["init"], ["add", "."], ["commit", "-m", "The corpus"]:
            self.git(*command)

    def mcp(self, *arguments: str) -> Client:
        """The root is named, since an empty workspace would not be taken for a project."""
        command = ["lodemap", "mcp", "--root", str(self.root), *arguments]
        return Client(command, self.root, self.env)


@contextmanager
def scratch(corpus: str | None = None, folder: str = ".") -> Iterator[Scratch]:
    """An empty workspace, or a copy of a corpus's folder; its daemon is stopped afterwards."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as top:
        root = Path(top, "workspace").resolve()
        if corpus:
            copy_root(corpus, folder, root)
        else:
            root.mkdir()
        space = Scratch(root, {**os.environ, "LODEMAP_HOME": str(Path(top, "home"))})
        space.env.pop("CLAUDE_PROJECT_DIR", None)  # It would name another root.
        try:
            yield space
        finally:
            space.run("daemon", "stop")
