"""A snapshot as rules read it: each answer is noted as an input of what is being worked out."""

from collections.abc import Sequence

from lodemap_index.db.snapshot import Snapshot
from lodemap_index.files.text.source import Source
from lodemap_index.files.text.words import needle
from lodemap_index.languages.spec import Language
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.inputs import Input


class WatchedSnapshot:
    def __init__(self, snapshot: Snapshot, reader: Context) -> None:
        self._snapshot, self._read, self._memo = snapshot, reader.read, reader.memo

    def has(self, path: str) -> bool:
        self._read(Input.EXISTENCE, path)
        return path in self._snapshot.entries

    def language(self, path: str) -> Language | None:
        """Of a file that is known to be there. What told of it is dropped if this changes."""
        return self._snapshot.language(path)

    def source(self, path: str) -> Source:
        self._read(Input.TEXT, path)
        return self._snapshot.source(path)

    def digest(self, path: str) -> bytes:
        self._read(Input.TEXT, path)
        return self._snapshot.digest(path)

    def vocabulary(self, path: str) -> bytes:
        self._read(Input.TEXT, path)
        return self._snapshot.vocabulary(path)

    @property
    def code(self) -> list[str]:
        self._read(Input.CODE_FILES)
        return self._snapshot.code

    @property
    def not_code(self) -> list[str]:
        self._read(Input.OTHER_FILES)
        return self._snapshot.not_code

    @property
    def xml_files(self) -> list[str]:
        self._read_all_paths()
        return self._snapshot.xml_files

    @property
    def ordered(self) -> list[str]:
        self._read_all_paths()
        return self._snapshot.ordered

    def has_file_like(self, pattern: str) -> bool:
        self._read_all_paths()
        return self._snapshot.has_file_like(pattern)

    def dialects(self) -> list[str]:
        entries = self._snapshot.entries
        return sorted({entries[path].dialect for path in self.code})

    def mentioning(self, name: str) -> Sequence[str]:
        """The code files that may mention a name."""
        self._read(Input.CODE_WITH_WORD, needle(name))
        return self._snapshot.mentioning(name)

    def others_having(self, word: bytes) -> Sequence[str]:
        """The files that are no program, and whose vocabulary holds a needle or a piece of one."""
        self._read(Input.OTHERS_WITH_WORD, word)
        snapshot, known = self._snapshot, self._memo.other_shortlists
        if word not in known:
            known[word] = [path for path, words in snapshot.other_vocabularies if word in words]
        return known[word]

    def code_having(self, *pieces: bytes) -> list[str]:
        """The code files whose vocabulary holds one of some pieces of words."""
        self._read(Input.VOCABULARIES)
        entries, paths = self._snapshot.entries, self.code
        return sorted({p for piece in pieces for p in paths if piece in entries[p].vocabulary})

    def _read_all_paths(self) -> None:
        self._read(Input.CODE_FILES)
        self._read(Input.OTHER_FILES)
