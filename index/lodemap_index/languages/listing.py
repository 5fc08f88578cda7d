"""What a language can list for completion, where module lookup only answers for one name.

A language that can list more than this has a module `listing` with its `LISTING`, imported late.
"""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from lodemap_index.languages.installed import Installed
from lodemap_index.languages.spec import PACKAGE, Modules, is_library
from lodemap_index.lowering.packages import Packages


class Listing:
    def __init__(self, modules: Modules, installed: Installed) -> None:
        self.modules, self.installed = modules, installed

    def children(self, module: str) -> Iterable[str]:
        """What `module.name` may name, beside what the module's files declare."""
        if not isinstance(self.modules, Packages) or is_library(module):
            return ()
        package = module.removeprefix(PACKAGE).partition("@")[0]
        inner = (each.rpartition(".") for each in self.modules.known if each)
        return [name for above, _, name in inner if above == package]

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        """As `Modules.parts`, for a library's package too."""
        return (self.installed if is_library(package) else self.modules).parts(package)

    def standard_names(self) -> Iterable[str]:
        """Those that need no import."""
        return ()

    def keywords_after(self, text: bytes) -> Iterable[str]:
        """Those that may follow the dot with which a text ends."""
        return ()

    def importable_names(self) -> Iterable[str]:
        """Those that `SpellingRules.standard_imports` knows."""
        return ()

    def specifier_before(self, text: bytes, cursor: int) -> tuple[str, int] | None:
        """In an import's module: its finished steps, and where the one at the cursor starts."""
        return None

    def steps(self, importer: str, written: str) -> Iterable[str]:
        """What may follow the finished steps of a specifier."""
        return ()

    def entries(self, folder: str) -> Iterator[str]:
        """The files of a folder, ours or a library's, and its folders with a `/` at the end."""
        if is_library(folder):
            if self.installed.root_of(f"{folder}/_") is None:
                return  # A repository's manifest may name any folder.
            yield from self.installed.disk.files(folder)
            yield from (f"{name}/" for name in self.installed.disk.folders(folder))
            return
        start = posixpath.join(folder, "")
        inside = (p[len(start) :] for p in self.modules.tree.paths if p.startswith(start))
        yield from dict.fromkeys("".join(path.partition("/")[:2]) for path in inside)


def line_before(text: bytes, cursor: int) -> bytes:
    return text[text.rfind(b"\n", 0, cursor) + 1 : cursor]
