"""Where the workspace's files are, before and after some of them move."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from lodemap_index.db.snapshot import Snapshot
from lodemap_index.languages.spec import Language
from lodemap_index.languages.typescript import LANGUAGE
from lodemap_index.languages.typescript.file_lookup import FileLookup
from lodemap_index.lowering.manifests import upwards


class Layout:
    """A `FileTree` that also has the files which are not indexed, such as images."""

    def __init__(
        self,
        snapshot: Snapshot,
        moves: Mapping[str, str] = {},
        texts: Mapping[str, bytes] = {},
        created: Collection[str] = (),
    ) -> None:
        """The texts are under the old paths."""
        self._snapshot, self._moves, self._texts = snapshot, moves, texts
        self._origins = {new: old for old, new in moves.items()}
        skipped = [path for path in snapshot.skipped if not path.endswith("/")]
        self.name = snapshot.name
        self.paths = {*snapshot.entries, *skipped, *created} - {*moves} | {*self._origins}

    @cached_property
    def lookup(self) -> FileLookup:
        return FileLookup(self, LANGUAGE)

    @cached_property
    def folders(self) -> set[str]:
        return {up for folder in set(map(posixpath.dirname, self.paths)) for up in upwards(folder)}

    def text(self, path: str) -> str:
        origin = self._origins.get(path, path)
        if origin in self._texts:
            return self._texts[origin].decode()
        return self._snapshot.text(origin) if origin in self._snapshot.entries else ""

    def files(self, language: Language) -> Mapping[str, tuple[str, ...]]:
        return {self._moves.get(path, path): () for path in self._snapshot.files(language)}

    def peers(self, language: Language) -> Sequence[Language]:
        return ()


class Relocation:
    """Where a path goes, be it that of a file, of a folder, or of something yet to be built."""

    def __init__(self, before: Layout, files: Mapping[str, str]) -> None:
        self.files = files
        self._folders = _moved_folders(before, files)

    def __call__(self, path: str) -> str:
        if path in self.files:
            return self.files[path]
        moved = next((up for up in upwards(path) if up in self._folders), None)
        return path if moved is None else self._folders[moved] + path[len(moved) :]

    def changes_folder(self, path: str) -> bool:
        return posixpath.dirname(self(path)) != posixpath.dirname(path)


def relative(folder: str, path: str) -> str:
    """From a folder to a path, which may lie above the root. There is no `./` before it."""
    start, end = (steps.split("/") if steps else [] for steps in (folder, path))
    while start and end and start[0] == end[0]:
        start, end = start[1:], end[1:]
    return "/".join([".."] * len(start) + end) or "."


def dotted(path: str) -> str:
    return path if path.partition("/")[0] in (".", "..") else f"./{path}"


def written_like(model: str, path: str) -> str:
    """A relative path, with the `./` and the last slash of another."""
    path = dotted(path) if model.startswith(("./", "../")) else path
    return f"{path}/" if model.endswith("/") else path


def _moved_folders(before: Layout, files: Mapping[str, str]) -> dict[str, str]:
    """Those whose files all go, as they are, to a folder that is new."""
    found = {}
    for old, new in files.items():
        while posixpath.basename(old) == posixpath.basename(new):
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            if not old or new in before.folders or new.startswith(f"{old}/"):
                break
            found[old] = new
    for path in before.paths | files.keys() if found else ():
        for up in upwards(posixpath.dirname(path)):
            if up in found and files.get(path) != found[up] + path[len(up) :]:
                del found[up]
    return found
