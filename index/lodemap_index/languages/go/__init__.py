"""Go.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.go.builds import is_constrained_out
from lodemap_index.languages.go.drivers import DRIVERS
from lodemap_index.languages.go.modules import VARIANT, GoModules
from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import EditRules, TestRules, word_set
from lodemap_index.languages.spec import COMPILED, Language
from lodemap_index.model.declarations import CLASS_KINDS, Binding, Symbol

_PACKAGE = re.compile(rb"(?m)^package[ \t]+(\w+)[ \t]*(?:$|;|/[/*])")
_IN_ANY_FILE = re.compile("main|init")
_IN_A_TEST_FILE = re.compile(r"init|TestMain|Example\w*")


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


_CODE_IN_COMMENT = re.compile(rb"\A//(?:go:(?:generate|linkname)|export) .*|(?s:\A.*#include\b.*)")


def _is_found_by_name(binding: Binding, is_member: bool) -> bool:
    """Reflection sees exported members and the names of types, and nothing else of a package."""
    return binding.name[:1].isupper() if is_member else binding.kind in (*CLASS_KINDS, "type")


LANGUAGE = Language(
    name="go",
    package=__name__,
    prelude="prelude.go.txt",
    dialects={"go": (".go",)},
    distributions=("tree-sitter-go",),
    modules=GoModules,
    installed="GoInstalled",
    manifests=r"go\.(mod|work)",
    packages=_packages,
    protocols={"element": (("_item",),), "item": (("_item",),)},
    semantics=COMPILED,
    structural=True,
    extends_types=True,
    sequence="_tuple",
    string="string",
    is_private=lambda symbol, head: symbol.name[:1].islower(),
    mention_rules=MentionRules(
        regions=lambda dialect: "(package_clause) @foreign",
        code_in_comments=lambda dialect: _CODE_IN_COMMENT,
        is_found_by_name=_is_found_by_name,
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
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
        imports_collide_in_package=True,
        is_found_by_name=lambda path, name: bool(
            (_IN_A_TEST_FILE if path.endswith("_test.go") else _IN_ANY_FILE).fullmatch(name)
        ),
        derived_names=lambda owner, name: [f"Example{owner}_{name}" if owner else f"Example{name}"],
        serialisers=word_set(
            "Marshal MarshalIndent Unmarshal Encode Decode DecodeFile JSON XML YAML Bind BindJSON"
            " ShouldBind ShouldBindJSON BodyParser Execute ExecuteTemplate StructScan AutoMigrate"
        ),
        outer_name=re.compile(rb'`\w+:"[\w-]'),
        indifferent_calls=re.compile(
            r"(fmt|log|errors|reflect|assert|require|json|slices|maps|t|b)\.\w+"
            r"|len|cap|copy|delete|panic|print(ln)?"
        ),
    ),
    test_rules=TestRules(
        is_test=_is_test, is_directive=_is_directive, loads_folders=True, drivers=DRIVERS
    ),
)
