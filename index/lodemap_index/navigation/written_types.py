"""Read a declaration's type and initial value from its text, which facts do not keep."""

import re
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.type_spellings import spelling_of
from lodemap_index.resolve.values import Decl, Origin

_FARTHEST = 6000
_TOKEN = re.compile(
    r"""(?s)"{3}.*?"{3}|"(?:[^"\\\n]|\\.)*"|(?<![&<])'(?:[^'\\\n]|\\.)*'|`[^`]*`"""
    r"|(?:\#|//)[ /][^\n]*|/\*.*?\*/|[-=]>|<-|[()\[\]{}<>]"
)
_TYPE_END = re.compile(
    r"[,;)\]}:]|=(?!>)|(?<![|&])\n(?!\s*[|&])|(?<=[\w)\]>?])\s+(?:\{|where\b|by\b|get\b)"
)
_VALUE_END = re.compile(r"[;)\]}]|(?<![=?:|&,\\])\n(?!\s*[.?:|&])")
_BEFORE_NAME = re.compile(
    r"(?:^|[\s,])((?:(?:const|volatile|(?:un)?signed|long|short|struct|enum) )*"
    r"\w(?:[\w.:]|<_*>)*(?:\[_*\]|\?|\.\.\.|\s*[*&])*)\s*$"
)


class Written(NamedTuple):
    type: str = ""
    """For a function, that of its result."""
    value: str = ""
    """The rest of its statement, with what is in brackets and strings blanked."""
    statement: str = ""
    """The same, as it stands."""
    lead: str = ""
    """What precedes the name on its line."""
    rest_of_line: str = ""


def written(query: Query, decl: Decl) -> Written:
    binding, path = decl.binding, decl.unit.path
    if decl.unit.origin is Origin.PRELUDE or not binding.end or not query.snapshot.find(path):
        return Written()
    source, place = query.snapshot.source(path), spelling_of(decl.unit.language.name).place
    lead = source.text(max(source.line_around(binding.at)[0], binding.at - 200), binding.at)
    after = source.text(binding.end, binding.end + _FARTHEST)
    is_function = binding.kind in FUNCTION_KINDS
    if not binding.name:  # A function as an expression.
        after = re.sub(
            r"^(async )?(func(tion)? ?)?", "", source.text(binding.at, binding.at + _FARTHEST)
        )
    type_ = ""
    if binding.type != NONE and place == "before":
        type_ = "" if after.startswith("[") else _type_before(lead)
    elif (
        (binding.type != NONE or place == "after")
        and place != "nowhere"
        and not binding.flags & Flag.SETTER
    ):
        type_ = _type_after(after, is_function, place == "after")
    flat = "" if is_function else blanked(after, angles=False)
    end = _end(_VALUE_END, flat, 0)
    return Written(type_, flat[:end], after[:end], lead, after.partition("\n")[0])


def _end(pattern: re.Pattern[str], flat: str, start: int) -> int:
    """A closing bracket counts only where it has no opener."""
    found = pattern.search(re.sub(r"(?<=[(\[{])_*[)\]}]", lambda m: "_" * len(m[0]), flat), start)
    return found.start() if found else len(flat)


def _type_before(lead: str) -> str:
    # Only from the bracket that is still open, as that of a list of parameters is.
    start = max((at for at, each in enumerate(lead) if each in "({"), default=-1) + 1
    found = _BEFORE_NAME.search(blanked(lead[start:]))
    text = lead[start:][slice(*found.span(1))] if found else ""
    return "" if text in ("var", "final", "const") or re.search(r"\bauto\b", text) else text


def _type_after(text: str, is_function: bool, is_bare: bool) -> str:
    flat = blanked(text).replace("::", "__")
    if is_bare:
        head = r"(?:\[_*\])?\(_*\) *" if is_function else r"(?:, *\w+)* +"
    else:
        head = (
            r"\??(?:<_*>|\[_*\])?\s*\(_*\)(?: \w+)*\s*(?:->|:)\s*"
            if is_function
            else r"[?!]? *:\s*"
        )
    if not (start := re.match(head, flat)):
        return ""
    found = text[start.end() : _end(_TYPE_END, flat, start.end())]
    if is_function and not found.startswith(("(", "<")):
        found = split(found, "=>")[0]  # An arrow function's body follows.
    elif is_function and len(split(found, "=>")) > 1:
        return ""
    if is_bare:  # Without a field's tag, and the name of a single result.
        found = re.sub(r"^\(\w+ ([^,]*)\)$", r"\1", re.split(r" +(?:`|//)", found)[0])
    found = re.sub(r"(?s)(?:#|//) [^\n]*|/\*.*?\*/", "", found)
    # A line break may be all that parts the members of an object's type.
    found = re.sub(r"""(?<=[\w\])}>'"]) *\n(?=\s*\w)""", ";", found)
    found = " ".join(found.split()).lstrip("| ")
    return re.sub(r"(?<=[(\[<]) |,? (?=[)\]>])", "", found)


def blanked(text: str, angles: bool = True) -> str:
    """Of the same length, with `_` for all that is in brackets and strings, and no comments."""
    parts, depth, at = [], 0, 0
    for found in _TOKEN.finditer(text):
        token, between = found[0], text[at : found.start()]
        parts.append("_" * len(between) if depth else between)
        at = found.end()
        if token in ("(", "[", "{") or (angles and token == "<"):
            parts.append("_" if depth else token)
            depth += 1
        elif token in (")", "]", "}") or (angles and token == ">"):
            depth = max(0, depth - 1)
            parts.append("_" if depth else token)
        elif depth or token[0] in "\"'`":
            parts.append("_" * len(token))
        else:
            parts.append(" " * len(token) if token[0] in "#/" else token)
    return "".join(parts) + ("_" * (len(text) - at) if depth else text[at:])


def split(text: str, separator: str) -> list[str]:
    """At the separators that are in no brackets."""
    parts, at = [], 0
    for piece in blanked(text).split(separator):
        parts.append(text[at : at + len(piece)].strip())
        at += len(piece) + len(separator)
    return parts
