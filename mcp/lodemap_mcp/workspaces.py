"""Choose the workspace of a call. This imports no SDK, so indexing can start while that loads."""

import contextlib
import os
import threading
from collections.abc import Sequence

from lodemap_base.errors import Cancelled, Refusal
from lodemap_base.filesystem import real_path
from lodemap_index.api import git, roots
from lodemap_server.client.client import Client


class Workspaces:
    def __init__(self, flag: str | None) -> None:
        self._flag = flag
        self._clients: dict[str, Client] = {}
        self._own: str | Refusal | None = None
        self._offered: Sequence[str] = []
        self._is_guess = False
        """Whether the root is only where the server was started."""

    @property
    def wants_client_roots(self) -> bool:
        return self._own is None and self._flag is None

    def warm_up(self) -> None:
        """Start the likeliest daemon, unless the folder may be only where the host runs."""
        with contextlib.suppress(Refusal):
            root = self._choose([])
            if not self._is_guess or roots.is_project(root):
                threading.Thread(target=_connect, args=(self._client(root),), daemon=True).start()

    def settle(self, offered: Sequence[str]) -> None:
        self._offered = offered
        try:
            self._own = self._choose(offered)
        except Refusal as refusal:
            self._own = refusal

    def unsettle(self) -> None:
        self._own = None

    def client(self, given: str | None, arguments: object) -> Client:
        if not isinstance(self._own, str):  # The folder may have become a project since.
            self.settle(self._offered)
        root = self._named(given) if given else self._default(arguments)
        return self._client(roots.selected_worktree(root, arguments, is_given=bool(given)))

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _named(self, given: str) -> str:
        own = self._own
        is_full = os.path.isabs(os.path.expanduser(given))
        if isinstance(own, str):
            is_elsewhere = is_full and not roots.is_inside(own, roots.checked(given))
            if not (is_elsewhere and self._may_be_the_hosts(own)):
                return roots.named_worktree(own, given)
        elif not is_full:
            raise Refusal(f"root {given} is relative, and this server has no root; give it in full")
        return roots.around(roots.checked(given))

    def _default(self, arguments: object) -> str:
        if isinstance(own := self._own, str) and not self._may_be_the_hosts(own):
            return own
        paths = [real_path(path) for path in roots.absolute_paths(arguments)]
        if isinstance(own, str) and any(roots.is_inside(own, path) for path in paths):
            return own
        tops = set(map(roots.project_holding, paths))
        if len(tops) == 1 and (top := tops.pop()) is not None:
            return roots.checked(top)
        if isinstance(own, str):
            return own
        raise Refusal(str(own))

    def _may_be_the_hosts(self, root: str) -> bool:
        """With no repository, the folder that the server started in may be nobody's project."""
        return self._is_guess and git.top_folder(root) is None

    def _choose(self, offered: Sequence[str]) -> str:
        self._is_guess = False
        if self._flag is not None:
            return roots.checked(self._flag)
        for folder in filter(None, [*offered, os.environ.get("CLAUDE_PROJECT_DIR")]):
            with contextlib.suppress(Refusal):
                return roots.checked(folder)
        self._is_guess = True
        return roots.started_in()

    def _client(self, root: str) -> Client:
        if root not in self._clients:
            self._clients[root] = Client(root)
        return self._clients[root]


def _connect(client: Client) -> None:
    with contextlib.suppress(Refusal, Cancelled):
        client.synchronise()
