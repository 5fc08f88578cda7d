"""What each file can see: a namespace is a package made of the files that it includes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Final

from lodemap_index.languages.c.dialects import PROSE
from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing, Modules

# A specifier is an include's `"path` or `<path`, or one of these and a namespace's dotted name.
INCLUDED: Final = "="
"""As the importer and what it includes declare it."""
AROUND: Final = "~"
"""As the files that include the importer see it, since a header need not stand alone."""
LINKED: Final = "*"
"""What any file gives the linker."""
STANDARD: Final = "std"

_COMPUTED = "?"
_TRANSPARENT = "+"
"""Marks a namespace that is inline, or that a macro opens; its names are in the one around it."""
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".m", ".mm")
_MOST_ALIKE = 4
_MOST_REMEMBERED = 500_000
"""Files, in all the views together."""
_INCLUDE = re.compile(rb'#[ \t]*(?:include|import)(?:_next)?[ \t]*(?:(["<][^">\n]+)|[A-Z])')
_NESTING = re.compile(
    PROSE + rb"|#[ \t]*define(?:\\\r?\n|[^\n])*|[{}]"
    rb"|(?:inline\s+)?namespace\s+(?P<name>\w+(?:\s*::\s*\w+)*)(?:\s+\w+(?:\([^{};]*\))?)?\s*\{"
)
_OPENING = re.compile(rb"namespace\s+(\w+)[\s\\]*\{")


def stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def scan(text: bytes) -> list[str]:
    """A text's includes and namespaces."""
    found = [path.decode(errors="replace") or _COMPUTED for path in _INCLUDE.findall(text)]
    keys = [""]
    for token in _NESTING.finditer(text) if b"namespace" in text else ():
        if token[0] == b"}":
            keys = keys[:-1] or keys
        elif token[0] == b"{":
            keys.append(keys[-1])
        elif token[0].startswith((b"#", b"inline")):
            found += [_TRANSPARENT + name.decode() for name in _OPENING.findall(token[0])]
            keys += keys[-1:] if token["name"] else []
        elif token["name"]:
            keys.append(keys[-1])
            for name in re.findall(r"\w+", token["name"].decode()):
                keys[-1] = nested(keys[-1], name)
                found.append(INCLUDED + keys[-1])
    return found


def nested(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


class Includes(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._files = tree.files(language)
        self._named: dict[str, list[str]] = defaultdict(list)
        self._declaring: dict[str, set[str]] = defaultdict(set)
        for path, entries in self._files.items():
            self._named[path.rpartition("/")[2]].append(path)
            for entry in entries:
                if entry.startswith((INCLUDED, _TRANSPARENT)):
                    self._declaring[entry].add(path)
        self._prefixes = [path for path in self._files if path.endswith(".pch")]
        self._direct: dict[str, list[str]] = {}
        self._seen: dict[tuple[str, str], Collection[str]] = {}
        self._remembered = 0

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier == STANDARD:
            return PRELUDE
        if specifier.startswith(('"', "<")):
            return next(iter(self._headers(importer, specifier)), Missing.LIBRARY)
        return f"{PACKAGE}{specifier}|{'' if specifier.startswith(LINKED) else importer}"

    def child(self, module: str, name: str) -> str | None:
        if not module.startswith((PACKAGE + INCLUDED, PACKAGE + AROUND)):
            return None
        reach, key, importer = _split(module)
        inner = nested(key, name)
        for entry, found in (INCLUDED + inner, inner), (_TRANSPARENT + name, key):
            seen = self._view(reach, importer)
            if any(path in seen for path in self._declaring.get(entry, ())):
                return f"{PACKAGE}{reach}{found}|{importer}"
        return None

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        reach, key, importer = _split(package)
        return (
            (LINKED + key, self._files) if reach == LINKED else (key, self._view(reach, importer))
        )

    def is_variant(self, path: str) -> bool:
        """Of two openings of a namespace, a header's is the one to show."""
        return path.endswith(_SOURCES)

    def may_extend(self, path: str, declared_in: str) -> bool:
        return not path.endswith(".c")

    def sees(self, path: str, other: str) -> bool:
        return any(other in self._view(reach, path) for reach in (INCLUDED, AROUND))

    def _view(self, reach: str, path: str) -> Collection[str]:
        if (known := self._seen.get((reach, path))) is None:
            if self._remembered > _MOST_REMEMBERED:
                self._seen, self._remembered = {}, 0
            known = _closure([path], self._includes) if reach == INCLUDED else self._around(path)
            self._seen[reach, path] = known
            self._remembered += len(known)
        return known

    def _around(self, path: str) -> Collection[str]:
        users = _closure([path], lambda header: self._includers.get(header, ()))
        is_blind = any(_COMPUTED in self._files.get(p, ()) for p in self._view(INCLUDED, path))
        if is_blind or (len(users) == 1 and not self._files.get(path)):
            return self._all_headers | users
        return _closure([*users, *self._prefixes], self._includes)

    @cached_property
    def _all_headers(self) -> set[str]:
        return {path for path in self._files if not path.endswith(_SOURCES)}

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files:
            for header in self._includes(path):
                found[header].append(path)
        return found

    def _includes(self, path: str) -> list[str]:
        if path not in self._direct:
            written = [e for e in self._files.get(path, ()) if e.startswith(('"', "<"))]
            self._direct[path] = [header for e in written for header in self._headers(path, e)]
        return self._direct[path]

    def _headers(self, importer: str, specifier: str) -> list[str]:
        """With no search path to go by, the nearest files whose paths end as the include does."""
        written, is_quoted = specifier[1:].replace("\\", "/"), specifier.startswith('"')
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), written))
        if is_quoted and beside in self._files:
            return [beside]
        named = [p for p in self._named.get(written.rpartition("/")[2], ()) if p != importer]
        ending = "/" + posixpath.normpath(written).replace("../", "")
        fitting = [path for path in named if f"/{path}".endswith(ending)]
        # A framework's headers are installed side by side, wherever their sources are.
        fitting = fitting or (named if is_quoted or written[:1].isupper() else [])
        steps = importer.split("/")
        shared = [len(posixpath.commonprefix([steps, path.split("/")])) for path in fitting]
        most = max(shared, default=0)
        nearest = [path for path, count in zip(fitting, shared, strict=True) if count == most]
        return sorted(nearest, key=lambda path: (path.count("/"), path))[:_MOST_ALIKE]


def _split(package: str) -> tuple[str, str, str]:
    specifier, _, importer = package.removeprefix(PACKAGE).partition("|")
    return specifier[:1], specifier[1:], importer


def _closure(starts: list[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(starts), list(starts)
    while pending:
        fresh = [path for path in neighbours(pending.pop()) if path not in found]
        found.update(fresh)
        pending += fresh
    return found
