"""Kotlin."""

import re

from lodemap_index.languages.spec import Language
from lodemap_index.lowering.packages import Packages

_PACKAGE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*package\s+([\w.`\x80-\xff]+)")
_EXTENSION_PROPERTY = re.compile(rb"\bva[lr] [^=:\n]*\.")


class _Packages(Packages):
    in_prelude = ("kotlin", "kotlin.collections", "kotlin.sequences", "java.util", "java.lang.ref")


LANGUAGE = Language(
    name="kotlin",
    package=__name__,
    prelude="prelude.kt.txt",
    dialects={"kotlin": (".kt", ".kts")},
    distributions=("tree-sitter-kotlin",),
    modules=_Packages,
    packages=lambda text: [
        name.decode(errors="replace").replace("`", "") for name in _PACKAGE.findall(text)[:2]
    ],
    implied_names=lambda text: ["fun"] if _EXTENSION_PROPERTY.search(text) else [],
    extension_hint="fun",
    call_member="invoke",
    protocols={"element": (("iterator", "next"),)},
    separate_statics=True,
    static=True,
    overloads=True,
    keyword_arguments=True,
    root="Any",
    string="String",
    primitives=frozenset(("Int", "Long", "Double", "Float", "Boolean", "Char")),
)
