"""What a language knows of the libraries that are installed for it.

A library's file is known by its absolute path, with forward slashes, which no file of the
workspace has. Each language finds its own in `languages/NAME/installed.py`, by looking at folders
and manifests through a `Disk`. Nothing is run.
"""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Final, NamedTuple, Protocol, TypeVar

from lodemap_index.languages.spec import FileTree, Language, Modules, is_library

T = TypeVar("T")

MOST_FILES: Final = 20_000
"""Of one library that is searched."""


class Library(NamedTuple):
    name: str
    version: str
    places: tuple[str, ...] = ()
    """The folders and files that hold its source."""
    is_standard: bool = False


class Archive(Protocol):
    """A zip file. A member is known by its path under `unpacked`, and is put there when read."""

    @property
    def path(self) -> str: ...

    @property
    def unpacked(self) -> str:
        """A folder of lodemap's cache, which is named after the archive and its stamp."""

    @property
    def folders(self) -> Collection[str]:
        """Those that hold files. A damaged archive has none, and is complained of."""

    def files(self, folder: str) -> Collection[str]: ...


class Disk(Protocol):
    """What lies outside the index. Each look is remembered, and a change to its result noticed."""

    @property
    def root(self) -> str:
        """The workspace's real path."""

    @property
    def user_home(self) -> str: ...

    @property
    def environ(self) -> Mapping[str, str]: ...

    @property
    def named(self) -> Sequence[str]:
        """The environments that the settings name."""

    def is_file(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def files(self, folder: str) -> Collection[str]:
        """The names of the files in a folder, in order."""

    def folders(self, folder: str) -> Collection[str]: ...

    def real(self, path: str) -> str: ...

    def manifest(self, path: str) -> str:
        """The text of a small file, or none. It may be anyone's, so none of it may be shown."""

    def published(self, path: str) -> str:
        """As `manifest`, for a file that stays the same once it is there."""

    def archive(self, path: str) -> Archive | None:
        """None if there is no such file. Nothing of it is read yet."""

    def unpacked_root(self, path: str) -> str:
        """The `unpacked` of the archive that a path would be in; empty for other paths."""

    def summary(self, path: str, of_text: Callable[[str], T]) -> T:
        """What a function makes of `manifest(path)`, where the text is too much to keep."""

    def program(self, name: str) -> str:
        """Where PATH has a program, or nothing."""

    def never_changes(self, folder: str) -> None:
        """Spare the checks for a folder that is named after its contents, as in Go's cache."""

    def complain(self, path: str, cause: str) -> None:
        """Have `status`, `doctor` and answers name something that is skipped."""


class Installed(Modules):
    """Module lookup among libraries: for their own imports, and for those of ours that leave.

    This one finds nothing. An instance outlasts edits, so of the tree it may go only by the
    language's manifests. A library never leads back into the workspace.
    """

    leads_to_source = False
    """Whether a definition is better shown in its implementation than in its stub."""

    dialect = ""
    """That of its files, if they are lowered otherwise than ours."""

    def __init__(self, tree: FileTree, language: Language, disk: Disk) -> None:
        super().__init__(tree, language)
        self.disk = disk

    def root_of(self, path: str) -> str | None:
        """The folder of real packages that a path lies in. No other path is ever read out."""
        return None

    def library_of(self, path: str) -> Library | None:
        """For a path that has a root, or a package of such files."""
        return None

    def inner_path(self, path: str) -> str:
        """A file's path as far as it tells its module's name."""
        return path.removeprefix(f"{self.root_of(path)}/")

    def is_standard(self, path: str) -> bool:
        return bool((library := self.library_of(path)) and library.is_standard)

    def libraries(self) -> Sequence[Library]:
        """All that the workspace's projects have."""
        return ()

    def dependents(self) -> Sequence[Library]:
        """Those that require one of the workspace's projects, as its plug-ins do."""
        return ()

    def library_named(self, name: str) -> Library | None:
        return next((each for each in self.libraries() if each.name == name), None)

    def environments(self) -> Sequence[str]:
        """For `status`: each place where libraries were found, in a few words."""
        return ()

    def advice(self) -> str:
        """For `doctor`: what to install, where the workspace's manifests ask for more."""
        return ""

    def package_of(self, specifier: str) -> str:
        """The name under which an import's package would be installed; empty if there is none."""
        return ""

    def needs_no_import(self, name: str) -> bool:
        """Whether a bare name is a package's, which a manifest has put in scope."""
        return False

    def rest_of(self, package: str) -> str | None:
        """The libraries' part of one of the workspace's packages, where they can add to it."""
        return None

    def parts_for(self, package: str, name: str) -> tuple[str, Collection[str]]:
        """As `parts`, less the files that are known without reading them to lack a name."""
        return self.parts(package)

    def standard(self, name: str) -> Sequence[str]:
        """The modules that may declare a name which needs no import."""
        return ()

    def home_of(self, name: str) -> Sequence[str]:
        """The modules that declare what a name of the prelude stands for."""
        return self.standard(name)

    def readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        """The modules that a dotted name may start with, each with the names that are left."""
        return iter(())

    def loose_readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        """As `readings`, for a name that is cut short and that our own imports do not explain."""
        return iter(())

    def implementation(self, path: str) -> str | None:
        """The source that a stub describes, or the file that introduces a package."""
        return None

    def extenders(self, path: str, name: str) -> Sequence[str]:
        """The files that may add members to a type of some name that a file declares."""
        return (path,)

    def implementers(self, path: str, trait: str, name: str) -> Sequence[str]:
        """The files of a file's library that may implement a trait for a type, or else for any."""
        return ()

    def sources(self, library: Library) -> list[str]:
        """A library's files, at most one more than `MOST_FILES`."""
        endings = tuple(ending for each in self.language.dialects.values() for ending in each)
        found = [place for place in library.places if self.disk.is_file(place)]
        pending, seen = list(library.places), set()
        while pending and len(found) <= MOST_FILES:
            if (real := self.disk.real(folder := pending.pop())) not in seen:
                seen.add(real)
                found += [f"{folder}/{n}" for n in self.disk.files(folder) if n.endswith(endings)]
                inner = [f"{folder}/{n}" for n in self.disk.folders(folder) if self.is_walked(n)]
                pending += [each for each in inner if self._stays_inside(each, real)]
        return sorted(found)

    def is_walked(self, name: str) -> bool:
        """Whether a folder inside a library holds that library's own source."""
        return not name.startswith(".")

    def _stays_inside(self, folder: str, parent: str) -> bool:
        return is_within(parent, self.disk.real(folder))

    def absolute(self, path: str) -> str:
        """Of a path of the workspace; a library's is so already."""
        return posixpath.normpath(path if is_library(path) else f"{self.disk.root}/{path}")


def is_within(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
