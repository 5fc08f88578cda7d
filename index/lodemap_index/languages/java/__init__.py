"""Java.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.java.library_names import library_has
from lodemap_index.languages.java.modules import MANIFESTS, JavaPackages
from lodemap_index.languages.mention_rules import JVM_INERT, MentionRules
from lodemap_index.languages.rules import (
    AT_DECORATOR,
    DOLLAR_NAME,
    JVM_DRIVERS,
    EditRules,
    TestRules,
    is_junit_test,
    is_test_subclass,
    word_set,
)
from lodemap_index.languages.spec import COMPILED, Interop, Language

_PACKAGE = re.compile(rb"(?m)^\s*package\s+([\w.\x80-\xff]+)\s*;")
_BOXES = {
    f"_{name}": name.title() for name in ("byte", "short", "long", "float", "double", "boolean")
} | {"_char": "Character", "_int": "Integer"}
_ALIKE = (
    "Object String CharSequence Number List Set Map Collection Iterable Iterator Entry ArrayList"
    " HashSet HashMap"
)
_COMPILED_TYPES = (
    {name: plain[1:] for plain, box in _BOXES.items() for name in (plain, box)}
    | {name: name for name in _ALIKE.split()}
    | {"_array": "[]"}
)
_PACKAGES = """
    (package_declaration (_) @foreign .)
    (import_declaration (scoped_identifier scope: (_) @foreign (#match? @foreign "^[a-z0-9_.]+$")))
"""

LANGUAGE = Language(
    name="java",
    package=__name__,
    prelude="prelude.java.txt",
    dialects={"java": (".java",)},
    distributions=("tree-sitter-java",),
    modules=JavaPackages,
    installed="JavaInstalled",
    manifests=MANIFESTS,
    interop=Interop(platform="jvm", types=_COMPILED_TYPES),
    packages=lambda text: [name.decode() for name in _PACKAGE.findall(text)[:2]],
    protocols={"element": (("iterator", "next"),), "item": (("iterator", "next"),)},
    semantics=COMPILED,
    overloads=True,
    root="Object",
    string="String",
    primitives=_BOXES.keys(),
    boxes=_BOXES,
    mention_rules=MentionRules(
        regions=lambda dialect: _PACKAGES,
        inert_annotations=re.compile(rf"(\w+\.)*({JVM_INERT})"),
        has_accessors=True,
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        decorator=AT_DECORATOR,
        name=DOLLAR_NAME,
        reserved=word_set(
            "abstract assert boolean break byte case catch char class const continue default do"
            " double else enum extends false final finally float for goto if implements import"
            " instanceof int interface long native new null package private protected public"
            " return short static super switch synchronized this throw throws transient true try"
            " void volatile while"
        ),
        implicit_members=re.compile(
            "toString|equals|hashCode|clone|finalize|main|(read|write)Object|readResolve|writeReplace"
        ),
        implicit_fields=re.compile("serialVersionUID|serialPersistentFields"),
        accessors=re.compile(r"(get|set|is)[A-Z]\w*"),
        library_has=library_has,
        override_mark="Override",
        unnamed_element="value",
        serialisers=word_set(
            "writeValue writeValueAsString writeValueAsBytes readValue convertValue valueToTree"
            " toJson fromJson marshal getDeclaredFields getFields getBeanInfo"
        ),
        enum_lookups=word_set("name valueOf toString"),
        outer_name=re.compile(rb"\b(?:static|transient)\s|@(?:JsonProperty|SerializedName)\(\""),
        names_its_file=True,
        renames_its_file=True,
    ),
    test_rules=TestRules(
        file_pattern=r"[a-z0-9_](Tests?|Spec)\.java$",
        is_test=is_junit_test,
        is_test_class=is_test_subclass,
        drivers=JVM_DRIVERS,
    ),
)
