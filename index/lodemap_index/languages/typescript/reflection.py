"""The calls by which JavaScript declares members, exports and bases."""

from tree_sitter import Node

from lodemap_index.languages.typescript import assignments, imports, members
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.exprs import NONE, Declared, Project


def declaration(w: ScriptWalker, node: Node, name: str, given: list[Node]) -> int | None:
    """Lower a call's arguments as the declarations that they are, if they are."""
    is_export = w.text(given[0]) in imports.OWN_EXPORTS
    if name == "Object.defineProperty" and is_export and len(given) == 3:
        value = _described(w, given[2]) if given[1].type == "string" else None
        if value is None or (key := w.key(given[1]))[0] == "__esModule":
            return None
        w.is_module = True
        return imports.export_value(w, *key, value, node, w.exports)
    if name != "Object.assign" or any(source.type != "object" for source in given[1:]):
        return None
    owner, flags = assignments.owner_of(w, given[0])
    if not is_export and (owner == NONE or given[0].type == "this"):
        return None
    target = w.visit(given[0])
    for source in given[1:]:
        if is_export:
            imports.export_entries(w, source)
        else:
            members.entries(w, source, owner, NONE, flags)
    return target


def _described(w: ScriptWalker, descriptor: Node) -> Node | None:
    """The value of a property descriptor, or all that its getter does return."""
    entries = {
        w.text(entry.children[0]): entry.child_by_field_name("value") or entry
        for entry in parts(descriptor)
        if entry.children
    }
    if "set" in entries or "get" not in entries:
        return entries.get("value")
    body = entries["get"].child_by_field_name("body")
    if body is None or body.type != "statement_block":
        return body
    only = parts(body)
    return first_part(only[0]) if len(only) == 1 and only[0].type == "return_statement" else None


def inheritance(
    w: ScriptWalker, node: Node, name: str, given: list[Node], args: list[int]
) -> int | None:
    if name == "Object.create" and not w.typed:
        made = w.anonymous("object", node)
        w.bindings[made].bases = (args[0],)
        return w.add(Declared(made))
    inherits = name in ("inherits", "util.inherits") and len(args) == 2
    if inherits and (derived := w.lookup(w.text(given[0]))) != NONE:
        w.bindings[derived].bases += (w.add(Project(args[1], "instance")),)
    return None


def pass_arguments(w: ScriptWalker, callee: int, args: list[int]) -> None:
    """A function that is called where it is written, as a UMD wrapper is, gets only these."""
    function = w.declared_by(callee)
    for index, value in zip(
        w.bindings[function].params if function != NONE else (), args, strict=False
    ):
        if w.bindings[index].value == NONE:
            w.bindings[index].value = value
