"""Find the JDK that a project is built with, and its `src.zip`."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.installed import Archive, Disk
from lodemap_index.languages.java.versions import order

_USUAL_FOLDERS = (
    "~/.sdkman/candidates/java",
    "~/.jdks",
    "~/.gradle/jdks",
    "~/.asdf/installs/java",
    "~/.local/share/mise/installs/java",
    "~/Library/Java/JavaVirtualMachines",
    "/Library/Java/JavaVirtualMachines",
    "/usr/lib/jvm",
    "/usr/lib64/jvm",
    "/usr/java",
    "/opt/java",
)
_HOMEBREW = ("/opt/homebrew/opt/openjdk", "/usr/local/opt/openjdk")
_WINDOWS_VENDORS = ("Java", "Eclipse Adoptium", "Microsoft", "Amazon Corretto", "Zulu")


class Jdk(NamedTuple):
    home: str
    version: str
    sources: Archive | None

    @property
    def release(self) -> int:
        return release_of(self.version)


def release_of(version: str) -> int:
    """8 for `1.8.0_402`, and 17 for `17.0.2`; 0 if it is no version."""
    found = re.match(r"(?:1\.)?([0-9]{1,3})", version)
    return int(found[1]) if found else 0


def jdk_at(disk: Disk, folder: str) -> Jdk | None:
    folder = posixpath.normpath(folder.replace("\\", "/"))
    for home in folder, f"{folder}/Contents/Home", f"{folder}/libexec/openjdk.jdk/Contents/Home":
        if found := re.search(
            r'(?m)^JAVA_VERSION="([0-9][\w.+-]*)"', disk.manifest(f"{home}/release")
        ):
            sources = disk.archive(f"{home}/lib/src.zip") or disk.archive(f"{home}/src.zip")
            return Jdk(home, found[1], sources)
    return None


def find_jdk(disk: Disk, wanted: int) -> Jdk | None:
    """The first that is new enough. Only a JDK of the same release may lend it sources."""
    if named := next(filter(None, (jdk_at(disk, place) for place in disk.named)), None):
        return named
    chosen = next((jdk for jdk in _installed(disk) if jdk.release >= wanted), None)
    chosen = chosen or next(_installed(disk), None)
    if chosen is None or chosen.sources is not None:
        return chosen
    alike = (jdk for jdk in _installed(disk) if jdk.release == chosen.release and jdk.sources)
    return next(alike, chosen)


def _installed(disk: Disk) -> Iterator[Jdk]:
    """JAVA_HOME's, that on PATH, and then the others from the newest down."""
    if (home := disk.environ.get("JAVA_HOME")) and (found := jdk_at(disk, home)):
        yield found
    for program in filter(None, map(disk.program, ("javac", "java"))):
        home = posixpath.dirname(posixpath.dirname(disk.real(program))).removesuffix("/jre")
        if found := jdk_at(disk, home):
            yield found
    folders = [re.sub("^~", lambda _: disk.user_home, folder) for folder in _USUAL_FOLDERS]
    if programs := disk.environ.get("PROGRAMFILES"):
        folders += [f"{programs}/{vendor}" for vendor in _WINDOWS_VENDORS]
    homes = [f"{folder}/{name}" for folder in folders for name in disk.folders(folder)]
    others = filter(None, (jdk_at(disk, disk.real(home)) for home in (*homes, *_HOMEBREW)))
    yield from sorted(others, key=lambda jdk: order(jdk.version), reverse=True)
