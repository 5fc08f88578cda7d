"""The places where Maven and Gradle keep what they have downloaded."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.installed import Archive, Disk

_PLAIN = re.compile(r"\w[\w.+~-]{0,200}")
_GRADLE_FILES = "caches/modules-2/files-2.1"


class Coordinates(NamedTuple):
    group: str
    artifact: str
    version: str

    def __str__(self) -> str:
        return ":".join(self)

    @property
    def is_plain(self) -> bool:
        """Whether each part can be a folder's name. They come from a stranger's files."""
        return all(_PLAIN.fullmatch(part) and ".." not in part for part in self)


class Repositories:
    """An artifact is the same wherever it lies, so both tools' stores serve either's projects."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        gradle_home = disk.environ.get("GRADLE_USER_HOME") or f"{disk.user_home}/.gradle"
        named = [place for place in disk.named if not disk.is_file(f"{place}/release")]
        homes = [_normal(f"{home}/{_GRADLE_FILES}") for home in (*named, gradle_home)]
        self.gradle = list(filter(disk.is_folder, homes))
        named = [place for place in named if _normal(f"{place}/{_GRADLE_FILES}") not in self.gradle]
        self.maven = list(filter(disk.is_folder, map(_normal, (*named, _maven_repository(disk)))))

    def pom(self, of: Coordinates) -> str:
        is_lasting = not of.version.endswith("SNAPSHOT")
        read = self._disk.published if is_lasting else self._disk.manifest
        return next(filter(None, map(read, self._places(of, ".pom"))), "")

    def sources(self, of: Coordinates, classifier: str = "") -> Archive | None:
        # Other classifiers, such as a platform's, share the sources of the main jar.
        endings = {"tests": "-test-sources.jar", "test-fixtures": "-test-fixtures-sources.jar"}
        return self._archive(of, endings.get(classifier, "-sources.jar"))

    def binary(self, of: Coordinates, classifier: str = "") -> Archive | None:
        is_plain = _PLAIN.fullmatch(classifier)
        return self._archive(of, f"-{classifier}.jar" if is_plain else ".jar")

    def versions(self, group: str, artifact: str) -> list[str]:
        """Those whose jar is here or, where none has one, whose pom is."""
        if not Coordinates(group, artifact, "0").is_plain:
            return []
        folders = [f"{top}/{group.replace('.', '/')}/{artifact}" for top in self.maven]
        folders += [f"{top}/{group}/{artifact}" for top in self.gradle]
        names = sorted({name for folder in folders for name in self._disk.folders(folder)})
        found = [Coordinates(group, artifact, name) for name in names]
        whole = [each for each in found if self.sources(each) or self.binary(each)]
        return [each.version for each in whole or filter(self.pom, found)]

    def _archive(self, of: Coordinates, ending: str) -> Archive | None:
        return next(filter(None, map(self._disk.archive, self._places(of, ending))), None)

    def _places(self, of: Coordinates, ending: str) -> Iterator[str]:
        if not of.is_plain:
            return
        disk, (group, artifact, version) = self._disk, of
        name = f"{artifact}-{version}{ending}"
        for top in self.maven:
            yield f"{top}/{group.replace('.', '/')}/{artifact}/{version}/{name}"
        for top in self.gradle:
            folder = f"{top}/{group}/{artifact}/{version}"
            yield from (f"{folder}/{digest}/{name}" for digest in disk.folders(folder))


def _maven_repository(disk: Disk) -> str:
    """By the user's settings alone: a repository cannot name a folder outside itself."""
    options = " ".join(disk.environ.get(name, "") for name in ("MAVEN_ARGS", "MAVEN_OPTS"))
    settings = re.sub(r"(?s)<!--.*?-->", "", disk.manifest(f"{disk.user_home}/.m2/settings.xml"))
    found = re.search(r"""-Dmaven\.repo\.local=["']?([^\s"']+)""", options) or re.search(
        r"<localRepository>([^<]+)<", settings
    )
    named = found[1].strip() if found else "~/.m2/repository"
    named = re.sub(r"^~|\$\{user\.home\}", lambda _: disk.user_home, named)
    return re.sub(r"\$\{env\.(\w+)\}", lambda name: disk.environ.get(name[1], ""), named)


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
