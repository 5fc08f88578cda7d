"""What Maven and Gradle share: the way from a class and a method to a test's id."""

import posixpath
import re
from collections import defaultdict

from lodemap_verify import ids
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners import variants

_SOURCES = ".java", ".kt", ".scala", ".groovy"
_METHOD = re.compile(r"(?s)(.+?)(?:[({][\w\s.,$\[\]<>?]*[)}])? ?(?:\[(.*)\])?")
_FRAME = re.compile(r"(?m)^\s*at (?:\S*/)?([\w.$]+)\.[^.(\n]+\(([^:()\n]+):(\d+)\)")


class Sources:
    def __init__(self, directory: ProjectDir) -> None:
        self._read = directory.read
        self._named: dict[str, list[str]] = defaultdict(list)
        for path in directory.files:
            if path.endswith(_SOURCES):
                self._named[posixpath.basename(path).rpartition(".")[0]].append(path)
        self._files: dict[tuple[str, str, str], str] = {}

    def test(self, owner: str, title: str, near: str) -> str:
        """For `a.CartTest$Inner` and `sums(int)[2]`. `near` is the likeliest start of its path."""
        qualified, *nested = owner.split("$")
        package, _, name = qualified.rpartition(".")
        parts = _METHOD.fullmatch(title)
        method, variant = parts.groups() if parts else (title, None)
        test = ids.made_of(self._file(package, name, near) or qualified, name, *nested, method)
        return test if variant is None else variants.of(test, variant)

    def places(self, stack: str, near: str) -> list[str]:
        """A frame has a file's name alone, which a library's file may have too."""
        found = []
        for owner, file, line in _FRAME.findall(stack[:50_000]):
            paths = self._named.get(file.rpartition(".")[0], [])
            if path := self._in_package(paths, owner.rpartition(".")[0], near):
                found.append(f"{path}:{line}")
        return found

    def _file(self, package: str, name: str, near: str) -> str:
        if (key := (package, name, near)) not in self._files:
            # A file may have several classes, and another name than any of them.
            declares = re.compile(rf"\b(class|object)\s+{re.escape(name)}\b").search
            others = (p for paths in self._named.values() for p in paths if "test" in p.lower())
            self._files[key] = self._in_package(
                self._named.get(name, []), package, near
            ) or self._in_package([p for p in others if declares(self._read(p))], package, near)
        return self._files[key]

    def _in_package(self, paths: list[str], package: str, near: str) -> str:
        fitting = [path for path in paths if package_of(self._read(path)) == package]
        return max(fitting, key=lambda path: len(posixpath.commonprefix([path, near])), default="")


def package_of(text: str) -> str:
    return ".".join(re.findall(r"(?m)^[ \t]*package\s+([\w.`]+)", text)).replace("`", "")
