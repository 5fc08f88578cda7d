"""PHP."""

import re

from lodemap_index.languages.packages import Packages
from lodemap_index.languages.spec import Language

_NAMESPACE = re.compile(
    rb"(?mi)(?:^|<\?php|[;}]|\*/)[ \t]*namespace(?:\s+([\w\\\x80-\xff]+))?\s*(?:[;{#]|/[/*])"
)
_GLOBAL = re.compile(rb"\bdefine\s*\(|<<<")


def _packages(text: bytes) -> list[str]:
    names = [name.decode(errors="replace").replace("\\", ".") for name in _NAMESPACE.findall(text)]
    # `define` declares globally, and a namespace may be only the text of a heredoc.
    return [*names, ""] if _GLOBAL.search(text) else names


LANGUAGE = Language(
    name="php",
    package=__name__,
    prelude="prelude.php.txt",
    dialects={"php": (".php", ".phtml")},
    distributions=("tree-sitter-php",),
    interpreters={"php": "php"},
    modules=Packages,
    packages=_packages,
    constructors=("__construct",),
    call_member="__invoke",
    protocols={"element": (("getIterator", "current"), ("current",)), "item": (("offsetGet",),)},
    keyword_arguments=True,
)
