"""Scala 2 and 3.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re
from collections.abc import Iterable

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
from lodemap_index.languages.spec import COMPILED, Interop, Language
from lodemap_index.lowering.packages import Packages

_PACKAGE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*package +(?:object +)?([\w.`\x80-\xff]+)")
_MOST_NESTED = 8
_PRIMITIVES = ("Int", "Long", "Double", "Float", "Boolean", "Char", "Short", "Byte")
_INTEROP = Interop(
    platform="jvm",
    scripts=(".sbt", ".sc"),
    accessors=lambda name: (name, f"{name}_$eq"),
    properties=lambda method: [method.removesuffix("_$eq")],
    object_suffix="$",
    instance="MODULE$",
    omits_brackets=True,
    types={name: name.lower() for name in _PRIMITIVES}
    | {"_integer": "int", "Integer": "int", "String": "String", "Array": "[]"}
    | dict.fromkeys(("Any", "AnyRef"), "Object"),
)


def _packages(text: bytes) -> Iterable[str]:
    """Only braces tell which clauses nest, so each may continue any of those before it."""
    found: list[str] = []
    for clause in _PACKAGE.findall(text):
        name = clause.decode(errors="replace").replace("`", "")
        outer = dict.fromkeys(found[:_MOST_NESTED] + found[-_MOST_NESTED:])
        found += [name, *[f"{prefix}.{name}" for prefix in outer]]
    return dict.fromkeys(found)


class _Packages(Packages):
    in_prelude = ("(standard)",)


LANGUAGE = Language(
    name="scala",
    package=__name__,
    prelude="prelude.scala.txt",
    dialects={"scala": (".scala", ".sc", ".sbt")},
    distributions=("tree-sitter-scala",),
    modules=_Packages,
    interop=_INTEROP,
    packages=_packages,
    implied_names=lambda text: ["extension"] if b"implicit " in text else [],
    extension_hint="extension",
    call_member="apply",
    protocols={"element": (("_element",),)},
    semantics=COMPILED,
    overloads=True,
    keyword_arguments=True,
    keyword_mark=" = ",
    root="Any",
    sequence="_tuple",
    string="String",
    primitives=frozenset(("Int", "Long", "Double", "Boolean", "Char")),
    mention_rules=MentionRules(
        inert_annotations=re.compile(rf"(\w+\.)*({JVM_INERT})"),
        has_accessors=True,
    ),
    edit_rules=EditRules(
        decorator=AT_DECORATOR,
        reserved=word_set(
            "abstract case catch class def do else extends false final finally for if implicit"
            " import lazy match new null object override package private protected return sealed"
            " super this throw trait true try type val var while with yield"
        ),
        implicit_members=re.compile("toString|equals|hashCode|apply|unapply|update|map|flatMap"),
    ),
    test_rules=TestRules(
        file_pattern=r"[a-z0-9_](Tests?|Spec)\.scala$",
        is_test=is_junit_test,
        is_test_class=is_test_subclass,
        drivers=JVM_DRIVERS,
    ),
)
