"""Tell the package of a path from the source root that it lies in, such as `src/main/java`."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.java import LANGUAGE

_CONVENTIONAL = re.compile(r"((?:.*/)?src/[^/]+/java[\w-]*)(?:/|\Z)")
_RESOURCES = re.compile(r"(?:\A|/)src/[^/]+/resources/")
_SOURCE_SET = re.compile(r"(?:(.*)/)?src/([^/]+)/[^/]+")
_TESTS = re.compile(r"(?i:.*test.*)|it|jmh")
_USUAL_ENDINGS = ("src", "java")


def module_of(root: str) -> str:
    found = _SOURCE_SET.fullmatch(root)
    return (found[1] or "") if found else posixpath.dirname(root)


def is_for_tests(root: str) -> bool:
    found = _SOURCE_SET.fullmatch(root)
    return bool(_TESTS.fullmatch(found[2] if found else posixpath.basename(root)))


def is_resource(path: str) -> bool:
    """Such a file is not compiled, whatever its name."""
    return bool(_RESOURCES.search(path)) and not _CONVENTIONAL.match(path)


def root_of(path: str, package: str) -> str:
    """A file whose folders do not spell its package is taken to lie at a root of its own."""
    folder = posixpath.dirname(path)
    if found := _CONVENTIONAL.match(folder):
        return found[1]
    above = _above(folder, package)
    return folder if above is None else above


class SourceRoots:
    def __init__(self, packages: Mapping[str, str], moves: Mapping[str, str]) -> None:
        """Given the package of each source file, and the new paths of those that move."""
        self._packages, self._moves = packages, moves
        self._roots = {path: root_of(path, package) for path, package in packages.items()}
        self._staying = {root for path, root in self._roots.items() if path not in moves}
        self._beside: dict[str, Counter[str]] = {}
        for path, package in packages.items():
            if path not in moves and not path.endswith("module-info.java"):
                self._beside.setdefault(posixpath.dirname(path), Counter())[package] += 1

    def package_for(self, source: str, destination: str) -> str:
        """The package that code of one file gets in another."""
        folder, own = posixpath.dirname(destination), self._packages[source]
        if folder == posixpath.dirname(source):
            return own
        if folder in self._beside:
            return self._beside[folder].most_common(1)[0][0]
        if found := _CONVENTIONAL.match(folder):
            return _package_below(found[1], folder)
        old, new = self._roots[source], _above(folder, own)
        if new is not None and old not in self._staying and self._is_another_root(old, new):
            return own
        roots = [root for root in {*self._staying, old} if _holds(root, folder)]
        if roots:
            return _package_below(max(roots, key=len), folder)
        if new is not None or _above(posixpath.dirname(source), own) is None:
            return own
        raise Refusal(
            f"{quoted(destination)} is in no source root, so its package cannot be told;"
            f" choose a path under {old}/"
        )

    @staticmethod
    def _is_another_root(old: str, new: str) -> bool:
        """From `src/shop` to `src/org/shop` is a change of package, and to `lib/shop` of root."""
        return not _holds(old, new) or posixpath.basename(new) in _USUAL_ENDINGS


def _holds(root: str, folder: str) -> bool:
    return not root or f"{folder}/".startswith(f"{root}/")


def _above(folder: str, package: str) -> str | None:
    """The folder from which a package's name leads to another."""
    ending = "/" + package.replace(".", "/") if package else ""
    return f"/{folder}".removesuffix(ending)[1:] if f"/{folder}".endswith(ending) else None


def _package_below(root: str, folder: str) -> str:
    steps, rules = folder[len(root) :].strip("/").split("/"), LANGUAGE.edit_rules
    for step in filter(None, steps):
        if not rules.name.fullmatch(step) or step in rules.reserved:
            raise Refusal(
                f"{quoted(step)} cannot be part of a package's name; choose a folder whose name is"
                " a Java identifier"
            )
    return ".".join(steps)
