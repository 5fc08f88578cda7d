"""The libraries that a workspace has installed, and what has been worked out about them.

Snapshots share one `Libraries` until a manifest that was read, a setting or something on the disk
changes. A file is read when a name leads into it, and only if it is source code of a real package.
"""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module

from lodemap_index.db.text_cache import TextCache
from lodemap_index.files.library_disk import LibraryDisk, real_path
from lodemap_index.files.reading import Entry, describe
from lodemap_index.files.secrets import has_secret_name
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.languages.installed import Installed, is_within
from lodemap_index.languages.registry import BY_DIALECT, dialect_of
from lodemap_index.languages.spec import PACKAGE, FileTree, Language
from lodemap_index.resolve.memo import Memo

LARGEST_FILE = 8_000_000
_HEAVIEST_MEMO = 120_000_000


class _Manifests:
    """The newest files, and which of them have been read."""

    def __init__(self, tree: FileTree) -> None:
        self.tree, self.name = tree, tree.name
        self.read: set[str] = set()

    @property
    def paths(self) -> Collection[str]:
        return self.tree.paths

    def text(self, path: str) -> str:
        self.read.add(path)
        return self.tree.text(path)

    def peers(self, language: Language) -> Sequence[Language]:
        return self.tree.peers(language)

    def files(self, language: Language) -> Mapping[str, tuple[str, ...]]:
        return self.tree.files(language)


class Libraries:
    """With no tree, it has none: the settings turn them off."""

    def __init__(
        self,
        tree: FileTree | None = None,
        disk: LibraryDisk | None = None,
        texts: TextCache | None = None,
    ) -> None:
        self._tree, self._texts = _Manifests(tree or _NO_FILES), texts
        self._disk = disk or LibraryDisk("", "", ())
        self._installed: dict[Language, Installed] = {}
        self._entries: dict[str, Entry | None] = {}
        self._memo = Memo()
        self.root, self.problems = self._disk.root, self._disk.problems
        self.is_on = tree is not None

    @property
    def memo(self) -> Memo:
        if self._memo.weight + self._memo.facts_weight > _HEAVIEST_MEMO:
            heavy, self._memo = self._memo, Memo()
            heavy.drop_decoded_pages()
        return self._memo

    @property
    def read(self) -> list[Entry]:
        return [entry for entry in list(self._entries.values()) if entry is not None]

    def is_current(self) -> bool:
        return self._disk.is_current()

    def outlasts(self, edited: Collection[str], later: FileTree) -> bool:
        """Whether none of some edited files has been read. From now on, the later ones are."""
        self._tree.tree = later
        return self._tree.read.isdisjoint(edited)

    def installed(self, language: Language) -> Installed:
        if (known := self._installed.get(language)) is None:
            kind = Installed
            if self.is_on and language.installed:
                kind = getattr(import_module(f"{language.package}.installed"), language.installed)
            made = kind(self._tree, language, self._disk)
            known = self._installed.setdefault(language, made)
        return known

    def entry(self, path: str) -> Entry | None:
        if path not in self._entries:
            is_allowed = not path.startswith(PACKAGE) and self._may_be_read(path)
            if is_allowed and not self._disk.unpacked_root(path):
                found = self._disk.look(self._read, path)
            else:  # What is in an archive changes only with that.
                found = self._read(path) if is_allowed else None
            self._entries.setdefault(path, found)
        return self._entries[path]

    def _may_be_read(self, path: str) -> bool:
        language = _language_of(path)
        if language is None or path != posixpath.normpath(path) or "\0" in path:
            return False
        if (root := self.installed(language).root_of(path)) is None:
            return False
        real = real_path(path)
        # The links in the repository are a stranger's. Elsewhere they are an installer's.
        if is_within(self._disk.repository, root) and not is_within(root, real):
            self._disk.complain(path, "it is a link that leads out of its package")
            return False
        return _language_of(real) is language and not has_secret_name("", real)

    def _read(self, path: str) -> Entry | None:
        try:
            data = self._disk.contents(path, LARGEST_FILE)
            text = None if data is None else decode(data)
        except (OSError, NotText):
            return None
        if text is None:
            self._disk.complain(path, f"it is over {LARGEST_FILE} bytes")
            return None
        dialect = dialect_of(path, text)
        own = self.installed(BY_DIALECT[dialect]).dialect if dialect else ""
        entry = describe(text, own or dialect)
        if self._texts is not None:
            self._texts.keep(entry, text)
        return entry


def _language_of(path: str) -> Language | None:
    return BY_DIALECT.get(dialect_of(path, b""))


class _NoFiles:
    name, paths = "", ()

    def text(self, path: str) -> str:
        return ""

    def peers(self, language: Language) -> tuple[Language, ...]:
        return ()

    def files(self, language: Language) -> dict[str, tuple[str, ...]]:
        return {}


_NO_FILES: FileTree = _NoFiles()
