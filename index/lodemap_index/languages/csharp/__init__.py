"""C#.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.csharp import scanning
from lodemap_index.languages.csharp.drivers import DRIVERS
from lodemap_index.languages.csharp.modules import Namespaces
from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import (
    EditRules,
    TestRules,
    is_marked_by,
    is_test_subclass,
    word_set,
)
from lodemap_index.languages.spec import COMPILED, Language

_NAMESPACES = """
(namespace_declaration name: (_) @foreign) (file_scoped_namespace_declaration name: (_) @foreign)
(using_directive) @foreign
"""


def _in_json(name: str, kind: str) -> list[str]:
    """ASP.NET writes its JSON in camel case, and binds settings whatever their case."""
    return [name[:1].lower() + name[1:]] if kind in ("property", "field") else []


LANGUAGE = Language(
    name="csharp",
    package=__name__,
    prelude="prelude.cs.txt",
    dialects={"csharp": (".cs", ".csx")},
    distributions=("tree-sitter-c-sharp",),
    clean_doc=scanning.clean_doc,
    modules=Namespaces,
    manifests=r"[^/]*\.csproj|Directory\.Build\.(props|targets)",
    packages=scanning.namespaces,
    implied_names=scanning.implied_names,
    extension_hint=scanning.EXTENDS,
    protocols={"element": (("_element",),), "awaited": (("GetAwaiter", "GetResult"),)},
    semantics=COMPILED,
    overloads=True,
    exact_generics=True,
    keyword_arguments=True,
    keyword_mark=": ",
    root="Object",
    sequence="_Collection",
    string="String",
    primitives=frozenset(
        {"Boolean", "Char", "Byte", "SByte", "Single", "Double", "Decimal"}
        | {f"{sign}Int{size}" for sign in ("", "U") for size in (16, 32, 64)}
    ),
    mention_rules=MentionRules(
        regions=lambda dialect: _NAMESPACES,
        other_spellings=_in_json,
        binds_settings=True,
        inert_annotations=re.compile(
            r"Obsolete|Flags|MethodImpl|SuppressMessage|Pure|(Not|Maybe|Allow)Null\w*"
        ),
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        names_its_file=True,
        renames_its_file=True,
        decorator=re.compile(rb"(?=\[)"),
        reserved=word_set(
            "abstract as base bool break byte case catch char checked class const continue"
            " decimal default delegate do double else enum event explicit extern false finally"
            " fixed float for foreach goto if implicit in int interface internal is lock long"
            " namespace new null object operator out override params private protected public"
            " readonly ref return sealed short sizeof static string struct switch this throw true"
            " try typeof uint ulong unsafe using virtual void volatile while"
        ),
        implicit_members=re.compile(
            "ToString|Equals|GetHashCode|GetEnumerator|MoveNext|Current|GetAwaiter|GetResult"
            "|IsCompleted|Deconstruct|Main"
        ),
    ),
    test_rules=TestRules(
        file_pattern=r"[a-z0-9_](Tests?|Spec)\.cs$",
        is_test=is_marked_by(r"[\[,]\s*(\w+\.)*(\w*(Fact|Theory|TestMethod)|Test|TestCase\w*)\b"),
        is_test_class=is_test_subclass,
        drivers=DRIVERS,
    ),
)
