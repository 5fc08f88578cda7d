"""Swift. All files share one scope, as those of a module do.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import AT_DECORATOR, EditRules, TestRules, word_set
from lodemap_index.languages.spec import COMPILED, Language
from lodemap_index.lowering.packages import Packages

LANGUAGE = Language(
    name="swift",
    package=__name__,
    prelude="prelude.swift.txt",
    dialects={"swift": (".swift",)},
    distributions=("tree-sitter-swift",),
    interpreters={"swift": "swift"},
    modules=Packages,
    extends_types=True,
    extension_hint="extension",
    call_member="callAsFunction",
    protocols={"element": (("makeIterator", "next"),)},
    separate_statics=True,
    semantics=COMPILED,
    overloads=True,
    keyword_arguments=True,
    keyword_mark=": ",
    root="Any",
    sequence="_tuple",
    string="String",
    mention_rules=MentionRules(
        regions=lambda dialect: "(attribute) @annotation",
        inert_annotations=re.compile(
            r"available|discardableResult|escaping|autoclosure|inlin\w+|usableFromInline|frozen|MainActor|Sendable"
        ),
    ),
    edit_rules=EditRules(
        decorator=AT_DECORATOR,
        reserved=word_set(
            "as break case catch class continue default defer do else enum extension false for"
            " func guard if import in init is let nil private protocol public repeat return self"
            " static struct super switch throw true try var where while"
        ),
    ),
    test_rules=TestRules(file_pattern=r"[a-z0-9_](Tests?|Spec)\.swift$"),
)
