"""Rust.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import (
    HASH_ATTRIBUTE,
    EditRules,
    TestRules,
    is_marked_by,
    word_set,
)
from lodemap_index.languages.rust import standard
from lodemap_index.languages.rust.drivers import DRIVERS
from lodemap_index.languages.rust.modules import OF_LIBRARY, RustModules, declared_modules
from lodemap_index.languages.spec import COMPILED, Language


def _module_name(path: str) -> str:
    inside = re.sub(r"(^|/)(mod|lib|main)$", "", path.removesuffix(".rs"))
    return (
        ".".join(step for step in inside.replace("-", "_").split("/") if step != "src") or "crate"
    )


def _is_in_example(comment: bytes, text: bytes, start: int) -> bool:
    if not comment.startswith((b"///", b"//!")):
        return False
    return text.count(b"```", 0, start) % 2 == 1 or b"```" in comment


_DOC_EXAMPLE = re.compile(rb"(?s)```.*?```")

LANGUAGE = Language(
    name="rust",
    package=__name__,
    prelude="prelude.rs.txt",
    dialects={"rust": (".rs",), OF_LIBRARY: ()},
    distributions=("tree-sitter-rust",),
    modules=RustModules,
    installed="RustInstalled",
    manifests=r"Cargo\.toml",
    module_name=_module_name,
    packages=declared_modules,
    forwarding_member="deref",
    extends_types=True,
    extension_hint="impl",
    protocols={
        "element": (("into_iter", "next", "__try"), ("next", "__try")),
        "entered": (("__try",),),
        "item": (("index",),),
        "awaited": (("__await",),),
    },
    implicit_traits=standard.TRAITS,
    sketched_results=word_set("collect flatten get get_mut index join partition"),
    semantics=COMPILED,
    root="_Any",
    sequence="_Tuple",
    string="_Text",
    primitives=("_Number", *standard.PRIMITIVES.values()),
    promotions=frozenset(("_Number", f"_{name}") for name in standard.NUMBERS),
    is_private=lambda symbol, head: not re.search(rb"\bpub\b", head),
    mention_rules=MentionRules(
        code_in_comments=lambda dialect: _DOC_EXAMPLE,
        inert_annotations=re.compile(
            r"inline|cold|cfg|allow|expect|warn|deny|doc|must_use|deprecated|repr|non_exhaustive"
            r"|track_caller|default|ignore|should_panic|rustfmt::\w+|derive\((\s*(Debug|Clone|Copy|Default"
            r"|Hash|(Partial)?(Eq|Ord))\s*,?)*\s*\)"
        ),
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        overrides_are_marked=True,
        overrides_in_blocks=True,
        is_found_by_name=lambda path, name: name == "main",
        decorator=HASH_ATTRIBUTE,
        reserved=word_set(
            "_ as async await break const continue crate dyn else enum extern false fn for if"
            " impl in let loop match mod move mut pub ref return Self self static struct super"
            " trait true type unsafe use where while"
        ),
        shorthands=word_set("shorthand_field_initializer shorthand_field_identifier"),
    ),
    test_rules=TestRules(
        is_test=is_marked_by(r"#\[\s*(\w+::)*(\w*test|test_case)\b"),
        has_inline_tests=True,
        drivers=DRIVERS,
        is_directive=_is_in_example,
    ),
)
