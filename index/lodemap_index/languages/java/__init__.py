"""Java."""

import re

from lodemap_index.languages.spec import PRELUDE, Language, Missing
from lodemap_index.lowering.packages import Packages

_PACKAGE = re.compile(rb"(?m)^\s*package\s+([\w.\x80-\xff]+)\s*;")


class _Packages(Packages):
    def find(self, importer: str, specifier: str) -> str | Missing:
        found = super().find(importer, specifier)
        return PRELUDE if found is Missing.LIBRARY and specifier.startswith("java.") else found


LANGUAGE = Language(
    name="java",
    package=__name__,
    prelude="prelude.java.txt",
    dialects={"java": (".java",)},
    distributions=("tree-sitter-java",),
    modules=_Packages,
    packages=lambda text: [name.decode() for name in _PACKAGE.findall(text)[:2]],
    protocols={"element": (("iterator", "next"),), "item": (("iterator", "next"),)},
    static=True,
    overloads=True,
    root="Object",
    string="String",
    primitives=frozenset(
        f"_{n}" for n in ("byte", "short", "char", "int", "long", "float", "double", "boolean")
    ),
)
