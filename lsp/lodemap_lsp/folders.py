"""The editor's workspace folders, each with a client of its own."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_base.errors import Refusal
from lodemap_base.filesystem import real_path
from lodemap_index.api import git, roots
from lodemap_index.api.text import Columns
from lodemap_server.client import uris
from lodemap_server.client.client import Client


@dataclass(eq=False)
class Folder:
    spelling: str
    """The folder as the editor names it, which may be through a link."""
    client: Client
    _uris: dict[str, str] = field(default_factory=dict)

    def uri(self, path: str) -> str:
        if path not in self._uris:
            self._uris[path] = uris.from_path(os.path.join(self.spelling, path))
        return self._uris[path]

    def has_shown(self, path: str) -> bool:
        """Whether an answer has led to a file outside the folder, which is then a library's."""
        return path.replace(os.sep, "/") in self._uris


class OpenDocument(NamedTuple):
    folder: Folder
    path: str


class Folders:
    def __init__(self) -> None:
        self.columns: Columns = "utf-16"
        self.caller = ""
        self.all: list[Folder] = []
        self.follows_files = False
        """Whether a file brings its own repository, as the editor has named no usable folder."""
        self._open: dict[str, str] = {}
        """The real path of each open document, which takes a look at every folder above it."""

    def add(self, path: str) -> Folder:
        root = roots.checked(path)
        known = next((folder for folder in self.all if folder.client.root == root), None)
        if known is None:
            known = Folder(os.path.abspath(path), Client(root, self.columns, is_editor=True))
            known.client.caller = self.caller
            self.all.append(known)
        return known

    def remove(self, path: str) -> None:
        for folder in [f for f in self.all if f.client.root == real_path(path)]:
            self.all.remove(folder)
            self._open.clear()
            folder.client.close()

    def around(self, uri: str) -> Folder | None:
        """The folder with this URI, else the innermost one that holds it."""
        real = real_path(path) if (path := uris.to_path(uri)) else None
        same = (folder for folder in self.all if folder.client.root == real)
        return next(same, None) or next((each.folder for each in self.holding(uri)), None)

    def note_text(self, uri: str, is_open: bool) -> None:
        """Requests go to the file that a document's text went to."""
        self._open.pop(uri, None)
        if is_open and (real := self._located(uri)) is not None:
            self._open[uri] = real

    def holding(self, uri: str) -> list[OpenDocument]:
        """A file in each folder that holds it, the innermost first."""
        if (real := self._open.get(uri) or self._located(uri)) is None:
            return []
        holders = [
            f for f in self.all if real != f.client.root and roots.is_inside(f.client.root, real)
        ]
        return [
            OpenDocument(folder, real[len(folder.client.root) + 1 :].replace(os.sep, "/"))
            for folder in sorted(holders, key=lambda folder: -len(folder.client.root))
        ]

    def readable(self, uri: str) -> OpenDocument | None:
        """Also a file outside every folder, which the server reads only if it is a library's."""
        if held := self.holding(uri):
            return held[0]
        path = uris.to_path(uri)
        if path is None or not self.all:
            return None
        return OpenDocument(next((f for f in self.all if f.has_shown(path)), self.all[0]), path)

    def _located(self, uri: str) -> str | None:
        if (path := uris.to_path(uri)) is None:
            return None
        real = real_path(path)
        if not any(folder.has_shown(path) for folder in self.all):
            self._adopt(real)
        return real

    def _adopt(self, path: str) -> None:
        """Open the workspace of a file that no folder's index would cover."""
        top = git.top_folder(os.path.dirname(path))
        is_held = any(roots.is_inside(folder.client.root, path) for folder in self.all)
        try:
            if not is_held and self.follows_files:
                self.add(roots.around(os.path.dirname(path)))
            elif (
                top
                and git.is_linked_worktree(top)
                and any(roots.is_inside(f.client.root, top) for f in self.all)
            ):
                self.add(top)
        except Refusal:
            return
