"""Lower the package and the imports, nesting their scopes in the order that Java looks in them."""

from tree_sitter import Node

from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import ANY_SPACE, TYPE, Module
from lodemap_index.model.facts import Role


def open_file(w: TypedWalker, root: Node) -> list[Node]:
    """Returns the nodes that are left."""
    nodes = parts(root)
    package = next((node for node in nodes if node.type == "package_declaration"), None)
    w.enter_package("" if package is None else ".".join(map(w.text, segments(parts(package)[-1]))))
    for node in nodes:
        if node.type == "import_declaration" and parts(node):
            _import(w, node)
    w.scopes[MODULE_SCOPE].stars = (w.add(Module("")), *w.scopes[MODULE_SCOPE].stars)
    return [node for node in nodes if node != package and node.type != "import_declaration"]


def close_file(w: TypedWalker) -> None:
    """A library's class is sought in the file of its name, which misses the others in that file."""
    names = w.scopes[w.scope].names
    for name, numbers in w.scopes[w.frame.home].names.items():
        names[name] = sorted([*names.get(name, ()), *numbers])


def segments(node: Node) -> list[Node]:
    names = []
    while node.type.startswith("scoped_"):
        names.append(node.children[-1])
        node = node.children[0]
    return [node, *reversed(names)]


def qualified(w: TypedWalker, names: list[Node], packages: int, role: int, space: int) -> int:
    """A full name, of which at most `packages` segments name the package."""
    texts = [w.text(name) for name in names]
    # Only the capital letter shows where a library's package ends.
    count = next((n for n, text in enumerate(texts[:packages]) if text[:1].isupper()), packages)
    value = w.add(Module(".".join(texts[:count])))
    for name in names[count:]:
        value = w.member(value, name, role, space if name == names[-1] else TYPE)
    return value


def _import(w: TypedWalker, node: Node) -> None:
    names, is_static = segments(parts(node)[0]), has_token(node, "static")
    on_demand = has_token(node, "asterisk")
    packages = len(names) - is_static - (not on_demand)
    value = qualified(w, names, packages, Role.IMPORT, ANY_SPACE if is_static else TYPE)
    if on_demand:
        w.scopes[MODULE_SCOPE].stars += (value,)
    else:
        text = w.text(names[-1])
        index = w.alias(text, names[-1].byte_range, w.scope, value, text)
        w.bindings[index].space = ANY_SPACE if is_static else TYPE
