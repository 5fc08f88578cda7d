"""The scripts and plug-ins that a package declares, in pyproject.toml, setup.cfg or setup.py."""

import posixpath
import re
from collections.abc import Collection, Iterator

from lodemap_index.frameworks.python import dotted
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework, Link

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_WORDS = ("scripts", "points", "entry_points", "plugins")
_SECTION = re.compile(
    rb"(?m)^\[(?:project\.(?:(?:gui-)?scripts|entry-points\b.*)|tool\.poetry\.(?:scripts|plugins\b.*)"
    rb"|options\.entry_points)\].*((?:\n(?!\[).*)*)"
)
_ENTRY = re.compile(
    rb"""(?m)^[^#\n]*=[ \t]*["']?(%b)(?=["' \t\[]|$)""" % dotted.PATH.pattern.encode()
)


class EntryPoints(Framework):
    def is_used(self, code: Code) -> bool:
        paths = (*code.snapshot.not_code, *code.snapshot.mentioning("entry_points"))
        return any(self.reads(code, path) for path in paths if path.endswith(_MANIFESTS))

    def reads(self, code: Code, path: str) -> bool:
        return posixpath.basename(path) in _MANIFESTS and code.mentions(path, *_WORDS)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        text = code.text(path)
        if path.endswith(".py"):
            given = code.terms(path).of_kind("pair", "entry_points")
            lists = [(t.at, t.text_end) for pair in given for t in pair.walk() if t.kind == "text"]
        else:
            lists = [section.span(1) for section in _SECTION.finditer(text)]
        for start, end in lists:
            for entry in _ENTRY.finditer(text[start:end]):
                yield from dotted.links_in(path, start + entry.start(1), entry[1].decode())

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        return dotted.spellings(code, decl)


FRAMEWORK = EntryPoints()
