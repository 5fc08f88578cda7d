"""Go.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.go.builds import is_constrained_out
from lodemap_index.languages.go.drivers import DRIVERS
from lodemap_index.languages.go.modules import VARIANT, GoModules
from lodemap_index.languages.rules import EditRules, TestRules, word_set
from lodemap_index.languages.spec import COMPILED, Language
from lodemap_index.model.declarations import Symbol

_PACKAGE = re.compile(rb"(?m)^package[ \t]+(\w+)[ \t]*(?:$|;|/[/*])")


def _packages(text: bytes) -> list[str]:
    return [name.decode() for name in _PACKAGE.findall(text)[:2]] + (
        [VARIANT] if is_constrained_out(text) else []
    )


def _is_test(path: str, symbol: Symbol, head: str) -> bool:
    is_named = re.match(r"(Test(?!Main$)|Example|Fuzz)([^a-z]\w*)?$", symbol.name)
    return path.endswith("_test.go") and not symbol.owner and bool(is_named)


def _is_directive(comment: bytes, text: bytes, start: int) -> bool:
    """An example's expected output is a comment, and so is the C code of cgo."""
    directive = rb"//go:|// \+build|//export |(?s:.*)#(include|cgo)\b"
    return b"\nfunc Example" in text or bool(re.match(directive, comment))


LANGUAGE = Language(
    name="go",
    package=__name__,
    prelude="prelude.go.txt",
    dialects={"go": (".go",)},
    distributions=("tree-sitter-go",),
    modules=GoModules,
    manifests=r"go\.(mod|work)",
    packages=_packages,
    protocols={"element": (("_item",),), "item": (("_item",),)},
    semantics=COMPILED,
    structural=True,
    extends_types=True,
    sequence="_tuple",
    string="string",
    is_private=lambda symbol, head: symbol.name[:1].islower(),
    edit_rules=EditRules(
        only_declares=True,
        reserved=word_set(
            "_ break case chan const continue default defer else fallthrough for func go goto if"
            " import interface map package range return select struct switch type var"
        ),
        is_public=lambda name: name[:1].isupper(),
        implicit_members=re.compile(
            r"(Go)?String|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|Close|Flush|Seek|Sync"
            r"|(Unread|Read|Write)(At|From|To|Byte|Rune|String|Header|Dir)?|(Unm|M)arshal\w+"
            r"|ServeHTTP|RoundTrip|Header|Scan|Value|Set|Get|Lock|Unlock|Deadline|Done|Err|Open|Stat"
        ),
    ),
    test_rules=TestRules(
        is_test=_is_test, is_directive=_is_directive, loads_folders=True, drivers=DRIVERS
    ),
)
