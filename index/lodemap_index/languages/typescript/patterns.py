"""Lower destructuring, in declarations, parameters and assignments alike."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import first_part
from lodemap_index.model.exprs import NONE, Builtin, Member, Project

Bind = Callable[[Node, int], object]
"""Gives a value to the identifier at the end of a pattern."""


def destructure(w: ScriptWalker, pattern: Node | None, value: int, bind: Bind) -> None:
    if pattern is None:
        return
    match pattern.type:
        case "identifier" | "shorthand_property_identifier_pattern":
            bind(pattern, value)
        case "assignment_pattern" | "object_assignment_pattern":
            default = w.expecting(pattern.child_by_field_name("right"), value)
            either = value if w.typed else w.union([value, default])
            destructure(w, pattern.child_by_field_name("left"), either, bind)
        case "object_pattern":
            for entry in pattern.named_children:
                _property(w, entry, value, bind)
        case "array_pattern":
            position = 0
            for item in pattern.children:
                if item.type == ",":
                    position += 1
                elif item.type == "rest_pattern":
                    rest = w.add(Builtin("Array", (w.add(Project(value, "element")),)))
                    destructure(w, first_part(item), rest, bind)
                elif item.is_named:
                    destructure(w, item, w.add(Project(value, "position", position)), bind)
        case _:
            w.visit(pattern)


def _property(w: ScriptWalker, entry: Node, value: int, bind: Bind) -> None:
    match entry.type:
        case "shorthand_property_identifier_pattern":
            bind(entry, w.member(value, entry))
        case "object_assignment_pattern":
            destructure(w, entry, w.member(value, entry.children[0]), bind)
        case "pair_pattern":
            key = entry.children[0]
            if key.type == "property_identifier":
                member = w.member(value, key)
            else:
                name = w.key(key)[0]
                member = w.add(Member(value, name)) if key.type == "string" else NONE
            destructure(w, entry.child_by_field_name("value"), member, bind)
        case "rest_pattern":
            destructure(w, first_part(entry), value, bind)
