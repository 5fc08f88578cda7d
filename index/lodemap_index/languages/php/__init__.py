"""PHP.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.mention_rules import DOC_TYPE, MentionRules
from lodemap_index.languages.php.drivers import DRIVERS
from lodemap_index.languages.rules import HASH_ATTRIBUTE, EditRules, TestRules, is_test_subclass
from lodemap_index.languages.spec import Language
from lodemap_index.lowering.packages import Packages
from lodemap_index.model.declarations import Symbol

_NAMESPACE = re.compile(
    rb"(?mi)(?:^|<\?php|[;}]|\*/)[ \t]*namespace(?:\s+([\w\\\x80-\xff]+))?\s*(?:[;{#]|/[/*])"
)
_METHOD = re.compile(
    rb"(?:->|::|\b(?:function|as)\b)[\s&]*(\w+)|[{;]\s*(\w+)\s+as\b"
    rb"""|,\s*['"](\w+)['"][\s,]*[\])]"""
)
_GLOBAL = re.compile(rb"\bdefine\s*\(|<<<")


def _packages(text: bytes) -> list[str]:
    names = [name.decode(errors="replace").replace("\\", ".") for name in _NAMESPACE.findall(text)]
    # `define` declares globally, and a namespace may be only the text of a heredoc.
    return [*names, ""] if _GLOBAL.search(text) else names


def _folded_methods(text: bytes) -> set[str]:
    return {b"".join(groups).lower().decode() for groups in _METHOD.findall(text)}


def _is_test(path: str, symbol: Symbol, head: str) -> bool:
    return symbol.name.startswith("test") or bool(re.search(r"[\[,\\]\s*Test\s*[\],]", head))


def _in_laravel(name: str, kind: str) -> list[str]:
    """`scopeLastMonth` is `lastMonth`, `getFullNameAttribute` `full_name`, `Alert` `x-alert`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[^A-Z]+", name)]
    if kind == "class":
        return ["-".join(["x", *words])]
    if kind == "method" and (scope := re.fullmatch(r"scope([A-Z])(\w*)", name)):
        return [scope[1].lower() + scope[2]]
    is_accessor = kind == "method" and re.fullmatch(r"[gs]et[A-Z]\w*Attribute", name)
    return ["_".join(words[1:-1])] if is_accessor else []


LANGUAGE = Language(
    name="php",
    package=__name__,
    prelude="prelude.php.txt",
    dialects={"php": (".php", ".phtml")},
    distributions=("tree-sitter-php",),
    interpreters={"php": "php"},
    modules=Packages,
    packages=_packages,
    implied_names=_folded_methods,
    constructors=("__construct",),
    call_member="__invoke",
    protocols={"element": (("getiterator", "current"), ("current",)), "item": (("offsetget",),)},
    keyword_arguments=True,
    keyword_mark=": ",
    mention_rules=MentionRules(
        code_in_comments=lambda dialect: DOC_TYPE,
        inert_annotations=re.compile(r"\\?(Override|Deprecated|SensitiveParameter)"),
        has_accessors=True,
        other_spellings=_in_laravel,
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        decorator=HASH_ATTRIBUTE,
        sigils="$",
        implicit_members=re.compile(r"__\w+"),
        names_its_file=True,  # Autoloaders find a class by its file's name.
    ),
    test_rules=TestRules(
        file_pattern=r"[a-z0-9_](Tests?|Spec)\.php$",
        is_test=_is_test,
        doc_mark=re.compile(r"@test\b"),
        is_test_class=is_test_subclass,
        drivers=DRIVERS,
    ),
)
