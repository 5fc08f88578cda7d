"""Vue, Svelte and Astro files: a component is its file, whose template sees its scripts' names."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages.typescript import assignments
from lodemap_index.languages.typescript.markup import MarkupScanner, Script
from lodemap_index.languages.typescript.state import ScriptFrame, ScriptWalker
from lodemap_index.languages.typescript.templates import Template
from lodemap_index.lowering.walker import first_part
from lodemap_index.model.declarations import MODULE_SCOPE, WHOLE, Scope
from lodemap_index.model.exprs import NONE, Call, Declared, Member, Module, Name, Project
from lodemap_index.model.facts import Role

_BLANK = bytes(c if c == ord("\n") else ord(" ") for c in range(256))
_TYPED = re.compile(rb"""<script\s[^>]*\blang=["']?(?:ts|typescript)""")


def scripts_only(dialect: str, text: bytes) -> bytes:
    kept = bytearray(text.translate(_BLANK))
    for piece in MarkupScanner(text, dialect):
        if isinstance(piece, Script):
            start, end = piece.span
            kept[start:end] = text[start:end]
            if end + 1 < len(text):  # Two scripts on one line must not run together.
                kept[end : end + 2] = b"\n;"
    return bytes(kept)


def is_typed(dialect: str, text: bytes) -> bool:
    return dialect == "astro" or _TYPED.search(text) is not None


def lower(w: ScriptWalker, root: Node, dialect: str) -> None:
    pieces = list(MarkupScanner(w.data, dialect))
    scripts = [piece for piece in pieces if isinstance(piece, Script)]
    _scripts(w, root, [s for s in scripts if dialect == "astro" and not s.is_front_matter])
    is_vue = dialect.startswith("vue")
    options = _options(w) if is_vue else NONE
    first = len(w.exprs)
    # Without `setup`, Vue hides the script's own names from the template.
    sees_script = not is_vue or any("setup" in script.attributes for script in scripts)
    w.scope = w.open_scope(Scope("function", MODULE_SCOPE if sees_script else NONE, {}))
    registered = w.declared_by(_option(w, options, "components"))
    with w.inside(ScriptFrame(w.scope), NONE):
        template = Template(w, dialect, NONE if registered == NONE else w.members_of(registered))
        template.lower(piece for piece in pieces if not isinstance(piece, Script))
    w.scope = MODULE_SCOPE
    if is_vue:
        _ask_instance(w, first, options)
    elif dialect == "svelte":
        _subscriptions(w)
    _export_file(w)


def _scripts(w: ScriptWalker, root: Node, apart: list[Script]) -> None:
    """The scripts that Astro sends to the browser share no names with its front matter."""
    scopes = {script.span: w.open_scope(Scope("block", NONE, {})) for script in apart}
    for node in root.named_children:
        inside = (s for (start, end), s in scopes.items() if start <= node.start_byte < end)
        w.scope = w.frame.hoisting = next(inside, MODULE_SCOPE)
        if node.type == "labeled_statement" and w.text(node.children[0]) == "$":
            _reactive(w, node)
        else:
            w.statements([node])
    w.scope = w.frame.hoisting = MODULE_SCOPE


def _reactive(w: ScriptWalker, node: Node) -> None:
    """Svelte's `$: name = value` declares a name that is new."""
    inner = first_part(node.children[-1])
    if inner is not None and inner.type == "assignment_expression":
        name = inner.children[0]
        if name.type == "identifier" and w.lookup(w.text(name).removeprefix("$")) == NONE:
            index = assignments.local(w, name, w.visit(inner.children[-1]), w.scope)
            w.show_node(index, "variable", node, None)
            return
    w.statements([node])


def _options(w: ScriptWalker) -> int:
    """The literal in `export default {...}` or `export default defineComponent({...})`."""
    exported = w.scopes[w.exports].names.get("default")
    value = w.bindings[exported[0]].value if exported else NONE
    if value != NONE and isinstance(name := w.exprs[value], Name):
        if (index := w.lookup(name.name)) != NONE and w.bindings[index].kind == "class":
            return index
        value = NONE if index == NONE else w.bindings[index].value
    if value != NONE and isinstance(call := w.exprs[value], Call) and call.args:
        value = call.args[0]
    return w.declared_by(value)


def _option(w: ScriptWalker, options: int, name: str) -> int:
    listed = w.scopes[w.members_of(options)].names.get(name) if options != NONE else None
    return w.bindings[listed[0]].value if listed else NONE


def _spelling(w: ScriptWalker, value: int) -> str:
    return name.name if value != NONE and isinstance(name := w.exprs[value], Name) else ""


def _instance_parts(w: ScriptWalker, options: int) -> Iterator[int]:
    for expr in w.exprs[:]:
        if isinstance(expr, Call) and _spelling(w, expr.callee) == "defineProps":
            yield from (expr.type_args + expr.args)[:1]
    if options == NONE:
        return
    made = w.add(Declared(options))
    if w.bindings[options].kind == "class":
        yield w.add(Project(made, "instance"))
    names = w.scopes[w.members_of(options)].names
    for name in "setup", "data":
        if name in names:
            yield w.add(Project(w.add(Member(made, name)), "result"))
    yield from (_option(w, options, n) for n in ("props", "computed", "methods") if n in names)


def _ask_instance(w: ScriptWalker, first: int, options: int) -> None:
    """In a Vue template, a name that nothing declares is a member of the component."""
    instance = w.union([*_instance_parts(w, options), NONE])
    for number in range(first, len(w.exprs)):
        if isinstance(name := w.exprs[number], Name):
            w.scope = name.scope
            if w.lookup(name.name) == NONE:
                w.exprs[number] = Member(instance, name.name, name.space)
    w.scope = MODULE_SCOPE


def _subscriptions(w: ScriptWalker) -> None:
    """Svelte's `$store` uses `store`, and has whatever value that holds."""
    declared = w.scopes[MODULE_SCOPE].names
    for name in [n for n in w.sites if n[:1] == "$" and n[1:] in declared and n not in declared]:
        numbers = iter(w.sites.pop(name))
        for start, end, expr, role in zip(numbers, numbers, numbers, numbers, strict=True):
            if role != Role.DECLARE and isinstance(w.exprs[expr], Name):
                w.exprs[expr] = Project(NONE, "awaited")
                w.sites[name[1:]] += (start, end, w.add(Name(name[1:], MODULE_SCOPE, start)), role)
            else:
                w.sites[name] += (start, end, expr, role)


def _export_file(w: ScriptWalker) -> None:
    w.is_module = w.has_es_exports = True
    names = w.scopes[w.exports].names
    names["default"] = [n for n in names.get("default", ()) if w.bindings[n].kind == "alias"]
    w.alias("default", (0, 0), w.exports, w.add(Module("")), WHOLE)
