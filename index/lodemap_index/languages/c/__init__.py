"""C, C++ and Objective-C, which include each other's headers.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.c import includes
from lodemap_index.languages.c.dialects import PROSE, refine
from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import EditRules, TestRules, word_set
from lodemap_index.languages.spec import COMPILED, Language
from lodemap_index.lowering.brackets import unpaired_bracket

_TOKEN = re.compile(
    rb"""R"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'|/\*.*?\*/"""
    rb"|//[^\n]*|^[ \t]*#[ \t]*el(?:se|if).*?^[ \t]*#[ \t]*endif|^[ \t]*#(?:\\\n|[^\n])*"
    rb"|(?P<opener>[(\[{])|(?P<closer>[)\]}])|(?P<unclosed>/\*)",
    re.DOTALL | re.MULTILINE,
)


def _error_in(text: bytes) -> tuple[int, str] | None:
    """Of a conditional's branches, the first counts, whether or not the grammar reads that one."""
    return unpaired_bracket(_TOKEN, text)


_CATEGORY = re.compile(rb"@i(?:nterface|mplementation)\s+\w+\s*(?:<[^<>]*>\s*)?\(\s*\w")
_CATEGORY_HINT = "_objc_category"


def _implied_names(text: bytes) -> list[str]:
    """Any sign may call an operator."""
    return ["operator", _CATEGORY_HINT] if _CATEGORY.search(text) else ["operator"]


LANGUAGE = Language(
    name="c",
    package=__name__,
    prelude="prelude.cpp.txt",
    dialects={
        "cpp": (
            ".cc",
            ".cpp",
            ".cxx",
            ".c++",
            ".hh",
            ".hpp",
            ".hxx",
            ".h++",
            ".ipp",
            ".tpp",
            ".inl",
            ".tcc",
        ),
        "c": (".c", ".h"),
        "objc": (".m", ".mm", ".pch"),
    },
    distributions=("tree-sitter-c", "tree-sitter-cpp", "tree-sitter-objc"),
    refine_dialect=refine,
    modules=includes.Includes,
    module_name=includes.stem,
    packages=includes.scan,
    implied_names=_implied_names,
    call_member="operator()",
    subscripts_members=True,  # No source does, but that is how a macro takes an argument's field.
    extends_types=True,
    extension_hint=_CATEGORY_HINT,
    protocols={
        "pointee": (("operator->",),),
        "entered": (("operator*",),),
        "item": (("operator[]",),),
        "element": (("begin", "operator*"),),
    },
    semantics=COMPILED,
    overloads=True,
    string="string",
    primitives=frozenset(("_bool", "_char", "_int", "_unsigned", "_long", "_float")),
    is_private=lambda symbol, head: symbol.kind != "method" and b"static " in head,
    mention_rules=MentionRules(blanked_prose=re.compile(PROSE)),
    edit_rules=EditRules(
        decorator=re.compile(rb"(?=\[\[)|__attribute__ ?|__declspec"),
        error_in=_error_in,
        reserved=word_set(
            "auto break case char const continue default do double else enum extern false float"
            " for goto if inline int long register return short signed sizeof static struct switch"
            " true typedef union unsigned void volatile while"
        ),
        implicit_members=re.compile("begin|end"),
    ),
    test_rules=TestRules(
        file_pattern=r"[a-z0-9_](Tests?|Spec)\.mm?$|((^|/)test_\w+|_(unittest|tests))\.c(c|pp|xx)?$",
        is_test=lambda path, symbol, head: symbol.name.startswith("test") or symbol.name == "main",
        plain_title=re.compile(
            r'(TYPED_)?TEST(_[FP])?\s*\(\s*\w+\s*,\s*\w+\s*\)|TEST_CASE\w*\s*\([\w\s,]*"[^"\\]+"'
        ),
    ),
)
