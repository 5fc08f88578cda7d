"""Lower PHP's types, whether they are declared or given in PHPDoc."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.php.names import PhpWalker
from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import NONE, TYPE, Builtin, Declared, Project

_TAG = re.compile(r"@(?:psalm-|phpstan-)?(var|param|return|template)(?:-\w+)?[ \t]+([^\n@]*)")
_NAMED = re.compile(r"(?s)(\$this|[\w\\-]+)(?:<(.*)>)?")
_VARIABLE = re.compile(r"\s*&?(?:\.\.\.)?(\$\w+)")
_ARRAY = re.compile(r"(non-empty-)?(array|list)|iterable|\\?(Generator|Traversable|Iterator)")
_SCALAR = re.compile(
    r"(?i)null|void|never|true|false|bool(ean)?|float|double|numeric|scalar|resource|array-key"
    r"|([\w-]+-)?(int(eger)?|string)"
)
_VAGUE = re.compile(r"(?i)\??(array|iterable|object|mixed|self|static)")
_LONGEST_TYPE = 300


class DocTag(NamedTuple):
    name: str
    type: str
    variable: str
    rest: str


def tags(w: PhpWalker, node: Node) -> list[DocTag]:
    """Those of the PHPDoc comment above a node."""
    start, end = comment_before(w.data, node.start_byte) or (0, 0)
    if (before := node.prev_sibling) is not None and before.type == "comment":
        start, end = before.byte_range
    found = []
    for name, line in _TAG.findall(w.data[start:end].decode(errors="replace")):
        line = re.sub(r"\s*([|,])\s*", r"\1", line.partition("*/")[0])
        if name == "var":
            line = re.sub(r"^(\$\w+)\s+(\S+)", r"\2 \1", line)
        written = next(_split(line, " \t\r"))
        rest = line[len(written) :]
        variable = _VARIABLE.match(rest)
        found.append(DocTag(name, written, variable[1] if variable else "", rest.strip()))
    return found


def documented(listed: list[DocTag], name: str, *variables: str) -> str:
    return next(
        (t.type for t in reversed(listed) if t.name == name and t.variable in variables), ""
    )


def _split(text: str, separators: str) -> Iterator[str]:
    """At the separators that are in no brackets."""
    depth = start = 0
    for at, character in enumerate(text):
        depth += (character in "<({") - (character in ">)}")
        if not depth and character in separators:
            yield text[start:at]
            start = at + 1
    yield text[start:]


def from_doc(w: PhpWalker, written: str) -> int:
    """Its names are no sites, since a comment is never a reference."""
    if len(written) > _LONGEST_TYPE:
        return NONE
    return w.union([_option(w, option.lstrip("?")) for option in _split(written, "|&")])


def _option(w: PhpWalker, written: str) -> int:
    if written.endswith("[]"):
        return w.add(Builtin("_array", (_option(w, written[:-2]),)))
    if written.startswith("(") and written.endswith(")"):
        return from_doc(w, written[1:-1])
    if (named := _NAMED.fullmatch(written)) is None:
        return NONE
    name = named[1]
    args = [from_doc(w, arg) for arg in _split(named[2], ",")] if named[2] else []
    if name == "class-string" and args:
        return w.add(Project(args[0], "class"))
    if _ARRAY.fullmatch(name) and (args or name.islower()):
        return w.add(Builtin("_array", tuple(args[:2][-1:])))
    if _SCALAR.fullmatch(name):
        return w.null  # It has no members, though a string may name any class.
    if (known := w.relative(name)) is not None:
        return known
    if "-" in name or name.lower() in ("mixed", "object", "callable"):
        return NONE
    return w.typed(w.add(w.lookup(name, 0, TYPE)), args)


def declared(w: PhpWalker, node: Node | None, doc: str) -> int:
    """The declared type, unless PHPDoc says more."""
    native = w.visit(node)
    says_more = node is None or "<" in doc or _VAGUE.fullmatch(w.text(node))
    return from_doc(w, doc) if doc and says_more else native


def templates(w: PhpWalker, listed: list[DocTag], owner: int) -> None:
    for tag in listed:
        if tag.name == "template" and tag.type not in w.scopes[w.scope].names:
            bound = re.match(r"(?:of|as)\s+(\S+)", tag.rest)
            binding = Binding(tag.type, "type parameter", w.scope, 0, 0, space=TYPE)
            binding.type = from_doc(w, bound[1]) if bound else NONE
            w.bindings[owner].type_params += (w.add(Declared(w.bind(binding))),)


def _named(w: PhpWalker, node: Node) -> int:
    return w.union([w.instance(part) for part in parts(node)])


HANDLERS: dict[str, Callable[[PhpWalker, Node], int]] = {
    "named_type": _named,
    "primitive_type": lambda w, node: _option(w, w.text(node).lower()),
    **dict.fromkeys(
        (
            "optional_type",
            "union_type",
            "intersection_type",
            "disjunctive_normal_form_type",
            "type_list",
        ),
        lambda w, node: w.union([w.visit(part) for part in parts(node)]),
    ),
}
