"""Names that no import brings in: those of scripts, of the global object, and augmentations."""

import re

from tree_sitter import Node

from lodemap_index.languages.typescript import GLOBAL, SCRIPTS
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.model.declarations import AMBIENT, MODULE_SCOPE, Binding, Scope
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Either, Member, Name, Typed
from lodemap_index.model.facts import Role

_GLOBAL_OBJECTS = ("window", "globalThis", "global", "self")
_THE_PLATFORMS = re.compile(r"on[a-z]+|location|name")


def is_global_object(w: ScriptWalker, node: Node) -> bool:
    if node.type != "identifier" or (name := w.text(node)) not in _GLOBAL_OBJECTS:
        return False
    if (index := w.lookup(name)) == NONE:
        return True
    # As in `(function (window) { ... })(window)`.
    is_passed = not w.typed and name != "self" and w.bindings[index].kind == "parameter"
    return is_passed and w.scopes[w.bindings[index].scope].owner in w.called_at_once


def read(w: ScriptWalker, node: Node, role: int) -> int:
    """`window.name` is a member of `Window`, or else a global."""
    name, at = w.text(node), node.start_byte
    member = w.add(Member(w.add(Typed(w.add(Name("Window", w.global_scope, at)))), name))
    bare = w.add(Name(name, w.global_scope, at))
    return w.use(name, node, Either(member, member, bare, yields_to_ours=True), role)


def assigned(w: ScriptWalker, node: Node) -> int:
    """The binding that `window.name = ...` makes, unless the browser has that one already."""
    if _THE_PLATFORMS.fullmatch(name := w.text(node)):
        return NONE
    return w.bind(Binding(name, "variable", w.assigned_globals, *node.byte_range, space=VALUE))


def extend(w: ScriptWalker, holder: int, original: int) -> None:
    """Add the members of `holder` to the type `original`; to some library's, if that is unknown."""
    index = w.bind(Binding("", "extension", w.scope, 0, 0, members=w.members_of(holder)))
    w.bindings[index].type = w.add(Either(original, w.add(Typed(original)), w.builtin("__Library")))


def augment(w: ScriptWalker, first: int, module: int | None) -> None:
    """The interfaces declared since binding `first` add to those of a module, or to global ones."""
    for index, binding in enumerate(w.bindings[first:], first):
        if binding.kind == "interface" and index not in w.augmenting:
            w.augmenting.add(index)
            original = _original(w, binding, module)
            extend(w, index, original)
            if module is not None:  # The two are one type only while they bear one name.
                w.sites[binding.name] += (binding.at, binding.end, original, Role.READ)


def augment_installed(w: ScriptWalker) -> None:
    """A script's interfaces are global, so they add to any that a library has of their names."""
    for index, binding in enumerate(w.bindings[:] if w.typed else ()):
        if binding.kind == "interface" and index not in w.augmenting and binding.members != NONE:
            original = _original(w, binding, None)
            added = Binding("", "extension", MODULE_SCOPE, 0, 0, members=binding.members)
            added.type = w.add(Either(original, w.add(Typed(original)), w.null))
            w.bind(added)


def _original(w: ScriptWalker, binding: Binding, module: int | None) -> int:
    """The library's declaration in the same namespaces as one of ours."""
    scope = w.scopes[binding.scope]
    holder = w.bindings[scope.owner] if scope.kind == "members" and scope.owner != NONE else None
    if holder and w.shared.get(AMBIENT + holder.name) != binding.scope:
        return w.add(Member(_original(w, holder, module), binding.name))
    if module is not None:
        return w.add(Member(module, binding.name))
    return w.add(Name(binding.name, w.open_scope(Scope("block", NONE, {})), 0, TYPE))


def share(w: ScriptWalker) -> None:
    """Scripts run together, so each sees the others' names. A module may run anywhere, so to it
    they are only possible, as is to every file what is assigned to the global object."""
    own, key = w.scopes[MODULE_SCOPE].names, GLOBAL if w.is_module else SCRIPTS
    w.scopes[MODULE_SCOPE].merge_key = w.scopes[w.global_scope].merge_key = key
    assigned = w.scopes[w.assigned_globals].names
    if w.is_module and GLOBAL not in w.shared and not assigned:
        return
    for_modules = declared_scope(w)
    for_scripts = w.shared[SCRIPTS] = w.open_scope(Scope("block", NONE, {}))
    seen = w.scopes[for_modules].names
    w.scopes[for_scripts].names = seen | ({} if w.is_module else own)
    for name, listed in () if w.is_module else own.items():
        if ambient := [index for index in listed if _is_ambient(w, index)]:
            seen[name] = ambient + seen.get(name, [])
        elif name not in seen:
            w.alias(name, (0, 0), for_modules, NONE, name)
    for name, listed in assigned.items():
        w.scopes[w.global_scope].names[name] = listed
        own.setdefault(name, listed)
        for scope in for_modules, for_scripts:
            if name not in w.scopes[scope].names:
                w.alias(name, (0, 0), scope, NONE, name)


def declared_scope(w: ScriptWalker) -> int:
    """Where `declare global` declares."""
    if GLOBAL not in w.shared:
        w.shared[GLOBAL] = w.open_scope(Scope("block", MODULE_SCOPE, {}))
    return w.shared[GLOBAL]


def _is_ambient(w: ScriptWalker, index: int) -> bool:
    return index in w.ambient or w.bindings[index].kind in ("interface", "type", "namespace")
