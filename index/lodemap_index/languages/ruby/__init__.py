"""Ruby.

This file has its switches and its rules for edits. For its syntax, start with `lowering.py`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.ruby.drivers import DRIVERS
from lodemap_index.languages.rules import HASH, HASH_COMMENT, EditRules, TestRules, word_set
from lodemap_index.languages.spec import PACKAGE, FileTree, Language, Missing, Modules

_PLAIN_TITLE = re.compile(
    r"""(?:RSpec\.)?[xf]?(?:describe|context|feature|it|specify|example|scenario)[ (]+"""
    r"""(?:"(?:[^"\\#]|#(?![{@$])){1,150}"|'[^'\\]{1,150}'|[A-Z][\w:]*)"""
    r"(?:\s*,\s*(?::\w|\w+:\s).*)?\Z",
    re.DOTALL,
)
"""A string or a constant, and then only metadata: RSpec would add a second string to the title."""

_NEW = re.compile(rb"\bnew\b")
_FILE_NAMES = ("Gemfile", "Rakefile", "Guardfile", "Capfile", "Vagrantfile", "Podfile", "Brewfile")


class _Constants(Modules):
    """`/A.B` is what all files declare in `A::B`. Any other specifier is what `require` takes."""

    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self.files = tree.files(language)
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.files):
            self.by_name[posixpath.basename(path)].append(path)

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier.startswith(PACKAGE):
            return specifier
        wanted = specifier.removesuffix(".rb") + ".rb"
        if specifier.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), wanted))
            return path if path in self.files else Missing.UNKNOWN
        on_load_path = tuple(f"/{folder}/{wanted}" for folder in ("lib", "spec", "test"))
        for path in self.by_name.get(posixpath.basename(wanted), ()):
            if path == wanted or f"/{path}".endswith(on_load_path):
                return path
        return Missing.LIBRARY

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        return package.removeprefix(PACKAGE), self.files


LANGUAGE = Language(
    name="ruby",
    package=__name__,
    prelude="prelude.rb.txt",
    dialects={"ruby": (".rb", ".rake", ".gemspec", ".ru", *_FILE_NAMES)},
    distributions=("tree-sitter-ruby",),
    interpreters={"ruby": "ruby"},
    modules=_Constants,
    module_name=lambda path: path.removesuffix(".rb").replace("/", "."),
    implied_names=lambda text: ["initialize"] if _NEW.search(text) else [],
    constructors=("initialize",),
    call_member="call",
    separate_statics=True,
    root="BasicObject",
    mention_rules=MentionRules(other_spellings=lambda name, kind: [name.removesuffix("=")]),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        comment_marks=lambda dialect: [HASH],
        comment=HASH_COMMENT,
        counts_arguments=False,
        name=re.compile(r"[^\W\d]\w*[?!]?"),
        sigils="@$:",
        backing_prefix="@",
        reserved=word_set(
            "alias and begin break case class def do else elsif end ensure false for if in module"
            " next nil not or redo rescue retry return self super then true undef unless until"
            " when while yield"
        ),
        members_may_be_reserved=True,
        implicit_members=re.compile(r"to_\w+|each|call|inspect|hash|eql\?|method_missing"),
    ),
    test_rules=TestRules(plain_title=_PLAIN_TITLE, drivers=DRIVERS),
)
