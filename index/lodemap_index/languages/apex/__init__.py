"""Apex, read with Java's grammar.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.java import LANGUAGE as JAVA
from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import TestRules
from lodemap_index.languages.spec import COMPILED, Language
from lodemap_index.lowering.packages import Packages

# LaTeX, Visual Basic and ObjectScript have `.cls` files too.
_OTHER_CLASS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:[%\\']|///[^\n]*\n(?=(?:///[^\n]*\n)*Class [\w%]+\.)"
    rb"|(?i:version \d|attribute vb_|option (?:explicit|compare|base)\b|class [\w%]+\.)"
    rb"|(?i:(?:(?:public|private) +)?(?:sub|function|property|dim) ))"
)


def _refine(dialect: str, name: str, text: bytes) -> str:
    return "" if name.lower().endswith(".cls") and _OTHER_CLASS.match(text) else dialect


LANGUAGE = Language(
    name="apex",
    package=__name__,
    prelude="prelude.cls.txt",
    dialects={"apex": (".cls", ".trigger", ".apex")},
    distributions=("tree-sitter-java",),
    refine_dialect=_refine,
    modules=Packages,
    implied_names=lambda text: [text.lower().decode(errors="replace")],
    protocols={"element": (("iterator", "next"),)},
    ignores_case=True,
    semantics=COMPILED,
    overloads=True,
    root="object",
    string="string",
    edit_rules=JAVA.edit_rules,
    mention_rules=MentionRules(
        blanked_prose=re.compile(rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^'\\\n]|\\[^\n])*'?")
    ),
    test_rules=TestRules(file_pattern=r"[a-z0-9_](Tests?|Spec)\.cls$"),
)
