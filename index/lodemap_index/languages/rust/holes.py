"""Types that the code leaves for the compiler to infer from what follows."""

import re

from tree_sitter import Node

from lodemap_index.languages.rust import paths
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.exprs import NONE, Builtin, Project

_EMPTY = re.compile(
    rb"(Vec|HashMap|HashSet)::(?:new|default|with_capacity)\([^()]*\)|vec!\[\]|None"
)
_FILLED_BY = {("Vec", "push", 1), ("HashSet", "insert", 1), ("HashMap", "insert", 2)}


def collected(w: RustWalker, written: Node, collection: int) -> int:
    """A type such as `Result<Vec<_>>`, which the elements of a collection are collected into."""
    _fill(w, written, w.add(Project(collection, "element")))
    return collection if w.text(written) == "_" else w.visit(written)


def _fill(w: RustWalker, written: Node, element: int) -> None:
    if written.type != "generic_type":
        return
    name, arguments = w.text(paths.last_name(written)), parts(written.children[-1])
    if name in ("Result", "Option") and arguments:
        _fill(w, arguments[0], w.add(Project(element, "entered")))
        return
    for position, argument in enumerate(arguments[: 2 if name.endswith("Map") else 1]):
        held = w.add(Project(element, "position", position)) if name.endswith("Map") else element
        w.holes[argument.start_byte] = held


def note_empty(w: RustWalker, name: Node, value: Node | None) -> None:
    """After `let name = value`, where that may say nothing of what the variable will hold."""
    found = _EMPTY.fullmatch(w.data, *value.byte_range) if value else None
    if value is None or found:
        is_collection = found is not None and found[0] != b"None"
        kind = (found[1] or b"Vec").decode() if found and is_collection else ""
        w.unfilled[w.find(w.text(name))] = kind


def assigned(w: RustWalker, name: Node, value: int) -> None:
    index = w.find(w.text(name))
    if value != NONE and w.unfilled.get(index) == "":
        del w.unfilled[index]
        w.bindings[index].value = value


def called(w: RustWalker, method: Node, arguments: tuple[int, ...]) -> None:
    """`items.push(item)` tells what `items` holds."""
    index = w.find(w.text(method.children[0])) if method.children[0].type == "identifier" else NONE
    if (w.unfilled.get(index), w.text(method.children[-1]), len(arguments)) in _FILLED_BY:
        w.bindings[index].value = w.add(Builtin(w.unfilled.pop(index), arguments))
