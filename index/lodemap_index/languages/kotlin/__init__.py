"""Kotlin.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.kotlin.jvm import INTEROP
from lodemap_index.languages.mention_rules import JVM_INERT, MentionRules
from lodemap_index.languages.rules import (
    AT_DECORATOR,
    JVM_DRIVERS,
    EditRules,
    TestRules,
    is_junit_test,
    is_test_subclass,
    word_set,
)
from lodemap_index.languages.spec import COMPILED, Language
from lodemap_index.lowering.packages import Packages

_PACKAGE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*package\s+([\w.`\x80-\xff]+)")
_EXTENSION_PROPERTY = re.compile(rb"\bva[lr] [^=:\n]*\.")
_OPERATOR = re.compile(
    r"(plus|minus|times|div|rem)(Assign)?|unary(Plus|Minus)|not|inc|dec|range(To|Until)|contains"
    r"|equals|compareTo|invoke|iterator|hasNext|next|[gs]et(Value)?|provideDelegate|component\d+"
)
"""The functions that syntax calls. An extension at the top of a file may be one too."""


class _Packages(Packages):
    in_prelude = ("kotlin", "kotlin.collections", "kotlin.sequences", "java.util", "java.lang.ref")


LANGUAGE = Language(
    name="kotlin",
    package=__name__,
    prelude="prelude.kt.txt",
    dialects={"kotlin": (".kt", ".kts")},
    distributions=("tree-sitter-kotlin",),
    modules=_Packages,
    interop=INTEROP,
    packages=lambda text: [
        name.decode(errors="replace").replace("`", "") for name in _PACKAGE.findall(text)[:2]
    ],
    implied_names=lambda text: ["fun"] if _EXTENSION_PROPERTY.search(text) else [],
    extension_hint="fun",
    call_member="invoke",
    protocols={"element": (("iterator", "next"),)},
    separate_statics=True,
    semantics=COMPILED,
    overloads=True,
    keyword_arguments=True,
    keyword_mark=" = ",
    root="Any",
    string="String",
    primitives=frozenset(("Int", "Long", "Double", "Float", "Boolean", "Char")),
    mention_rules=MentionRules(
        inert_annotations=re.compile(rf"(\w+\.)*({JVM_INERT})"),
        has_accessors=True,
    ),
    edit_rules=EditRules(
        awaits_unmarked=True,
        overrides_are_marked=True,
        decorator=AT_DECORATOR,
        reserved=word_set(
            "as break class continue do else false for fun if in interface is null object package"
            " return super this throw true try typealias val var when while"
        ),
        implicit_members=re.compile(rf"toString|hashCode|{_OPERATOR.pattern}"),
        is_found_by_name=lambda path, name: bool(_OPERATOR.fullmatch(name)),
    ),
    test_rules=TestRules(
        file_pattern=r"[a-z0-9_](Tests?|Spec)\.kt$",
        is_test=is_junit_test,
        is_test_class=is_test_subclass,
        drivers=JVM_DRIVERS,
    ),
)
