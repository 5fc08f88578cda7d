"""Lower Python's imports, and the `__all__` that limits a star import."""

from tree_sitter import Node

from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import END, MODULE_SCOPE
from lodemap_index.model.exprs import NONE, Member, Module, Name
from lodemap_index.model.facts import Role


def import_(w: PythonWalker, node: Node) -> int:
    for item in node.children_by_field_name("name"):
        dotted, alias = _split(item)
        names = parts(dotted)
        modules = _modules(w, "", names)
        if alias is not None:
            _bind(w, names[-1], alias, modules[-1], node)
        else:
            _bind(w, names[0], None, modules[0], node)
    return NONE


def import_from(w: PythonWalker, node: Node) -> int:
    source = node.child_by_field_name("module_name")
    if source is None:
        return NONE
    dots, names = "", parts(source)
    if source.type == "relative_import":
        dots, names = "." * w.text(names[0]).count("."), parts(names[1]) if names[1:] else []
    module = _modules(w, dots, names)[-1] if names else w.add(Module(dots))
    for item in node.children_by_field_name("name"):
        dotted, alias = _split(item)
        name = w.text(dotted)
        _bind(w, dotted, alias, w.use(name, dotted, Member(module, name), Role.IMPORT), node)
    if any(child.type == "wildcard_import" for child in node.named_children):
        w.scopes[w.scope].stars += (module,)
    return NONE


def future(w: PythonWalker, node: Node) -> int:
    """A directive: no code uses the names that it binds."""
    for name in node.children_by_field_name("name"):
        w.member(w.add(Module("__future__")), _split(name)[0], Role.IMPORT)
    return NONE


def export_list(w: PythonWalker, node: Node | None, extends: bool) -> None:
    """Read a value given to `__all__`. Its entries are exports, and so count as references."""
    listed = node is not None and node.type in ("list", "tuple", "expression_list")
    names = []
    for entry in parts(node) if listed else []:
        content = entry.children[1] if entry.type == "string" and entry.child_count == 3 else None
        if content is None:
            listed = False
            continue
        names.append(w.text(content))
        w.use(names[-1], content, Name(names[-1], MODULE_SCOPE, END - 1), Role.IMPORT)
    if not listed:
        w.public = None
    elif not extends:
        w.public = names
    elif w.public is not None:
        w.public += names


def full_name(w: PythonWalker, node: Node) -> str:
    """A dotted name as its import gives it: `dataclasses.replace` for `replace`."""
    head, dot, rest = w.text(node).partition(".")
    binding = next((w.bindings[n] for n in w.scopes[MODULE_SCOPE].names.get(head, ())), None)
    if binding is None or binding.kind != "alias":
        return ""
    match w.exprs[binding.value]:
        case Module(specifier):
            return specifier + dot + rest
        case Member(base, name) if isinstance(module := w.exprs[base], Module):
            return f"{module.specifier}.{name}{dot}{rest}"
    return ""


def _split(item: Node) -> tuple[Node, Node | None]:
    if item.type == "aliased_import":
        return item.children[0], item.child_by_field_name("alias")
    return item, None


def _modules(w: PythonWalker, dots: str, names: list[Node]) -> list[int]:
    """One expression for each prefix of a dotted name."""
    texts = [w.text(name) for name in names]
    return [
        w.use(texts[i], name, Module(dots + ".".join(texts[: i + 1])), Role.IMPORT)
        for i, name in enumerate(names)
    ]


def _bind(w: PythonWalker, name: Node, alias: Node | None, value: int, statement: Node) -> None:
    text = w.text(name)
    scope = MODULE_SCOPE if w.outer_names.get(w.text(alias or name)) == "global" else w.scope
    if alias is None or w.text(alias) == text:
        index = w.alias(text, name.byte_range, scope, value, text)
        if alias is not None:  # `import a as a` marks a re-export, and names `a` twice.
            w.sites[text] += (*alias.byte_range, value, Role.IMPORT)
    else:
        index = w.alias_at(alias, scope, value, text)
    w.flows(index, statement.end_byte)
