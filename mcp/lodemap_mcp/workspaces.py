"""Choose the workspace of a call. This imports no SDK, so indexing can start while that loads."""

import contextlib
import os
import threading
from collections.abc import Sequence

from lodemap_index.discovery import roots
from lodemap_index.errors import Cancelled, Refusal
from lodemap_server.client import Client


class Workspaces:
    def __init__(self, flag: str | None) -> None:
        self._flag = flag
        self._clients: dict[str, Client] = {}
        self._own: str | Refusal | None = None

    @property
    def wants_client_roots(self) -> bool:
        return self._own is None and self._flag is None

    def warm_up(self) -> None:
        """Start the likeliest daemon, unless the folder may be only where the host runs."""
        with contextlib.suppress(Refusal):
            root = self._choose([])
            if self._flag or os.environ.get("CLAUDE_PROJECT_DIR") or roots.is_project(root):
                threading.Thread(target=_connect, args=(self._client(root),), daemon=True).start()

    def settle(self, offered: Sequence[str]) -> None:
        try:
            self._own = self._choose(offered)
        except Refusal as refusal:
            self._own = refusal

    def unsettle(self) -> None:
        self._own = None

    def client(self, given: str | None) -> Client:
        if self._own is None:
            self.settle([])
        if isinstance(self._own, str):
            return self._client(roots.worktree_of(self._own, given) if given else self._own)
        if given:
            if not os.path.isabs(os.path.expanduser(given)):
                raise Refusal(
                    f"root {given} is relative, and this server has no root; give it in full"
                )
            return self._client(roots.around(roots.checked(given)))
        raise Refusal(str(self._own))

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _choose(self, offered: Sequence[str]) -> str:
        if self._flag is not None:
            return roots.checked(self._flag)
        for folder in filter(None, [*offered, os.environ.get("CLAUDE_PROJECT_DIR")]):
            with contextlib.suppress(Refusal):
                return roots.checked(folder)
        return roots.current()

    def _client(self, root: str) -> Client:
        if root not in self._clients:
            self._clients[root] = Client(root)
        return self._clients[root]


def _connect(client: Client) -> None:
    with contextlib.suppress(Refusal, Cancelled):
        client.synchronise()
