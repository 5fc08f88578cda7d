"""Tell from a file's text what it may declare, so that the rest of a package need not be parsed.

A name too many does no harm.
"""

import re
from typing import NamedTuple

from lodemap_index.languages.go.builds import is_constrained_out

_PROSE = re.compile(
    r"""`[^`]*`|"(?:\\.|[^\\"\n])*+"|'(?:\\.|[^\\'\n])*+'|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)
_PACKAGE = re.compile(r"\s*package\s+(\w+)")
_NAMES = r"\w++(?:[ \t]*+,\s*+\w++){0,200}+"
# These only look ahead, so that a false match cannot swallow a true one.
_SINGLE = re.compile(rf"(?:func|type|var|const)(?=\s++({_NAMES}))")
# A closing bracket may be anything's, so a group is taken to last until the next declaration.
_GROUP = re.compile(r"(?s)(?:type|var|const)\s*(\(.*?)(?=\n(?:func|type|var|const) [\w(]|\Z)")
_IN_GROUP = re.compile(rf"(?:\A\(|[;\n]|(?:type|var|const)\s*\()(?=[ \t]*+({_NAMES}))")
_RECEIVER = re.compile(r"func(?=\s*+\(([^()]*+)\)\s*+\w++\s*+[(\[])")
_WORD = re.compile(r"\w+")


class Skim(NamedTuple):
    package: str
    is_constrained_out: bool
    is_documented: bool
    """Whether it has the package's own comment."""
    names: str
    """Each between spaces, which takes far less room than a set."""
    receivers: str


def skim(text: str) -> Skim:
    code = _PROSE.sub(" ", text)
    clause = _PACKAGE.match(code)
    name = clause[1] if clause else ""
    lists = _SINGLE.findall(code)
    lists += [names for group in _GROUP.findall(code) for names in _IN_GROUP.findall(group)]
    return Skim(
        name,
        is_constrained_out(text[:4096].encode()),
        bool(re.search(rf"(?m)^(?://|/\*)?\s?Package {name}\b", text[:4096])),
        _words(lists),
        _words(_RECEIVER.findall(code)),
    )


def _words(lists: list[str]) -> str:
    return f" {' '.join(dict.fromkeys(_WORD.findall(' '.join(lists))))} "
