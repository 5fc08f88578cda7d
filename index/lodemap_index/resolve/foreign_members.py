"""The members of one language as another on its platform sees them (see `interop.py`).

A hit that is reached in a way of the viewer's own has its values in `held`, and is then in
whatever space it was sought.
"""

from collections.abc import Callable, Iterator

from lodemap_index.languages.spec import COMPILED_AS, Interop, Language
from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, MODULE_SCOPE, Flag
from lodemap_index.model.exprs import CALLABLE, NONE, VALUE
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.values import (
    NOTHING,
    UNRESOLVED,
    Decl,
    Hit,
    Instance,
    Meta,
    ModuleValue,
    Resolution,
    Unit,
    Value,
    Values,
    Variable,
)

Lookup = Callable[[str, int], Resolution]
"""Finds a name in a space, on some receivers."""

TYPE_KINDS = CLASS_KINDS | {"object"}
_PROPERTY_KINDS = DATA_KINDS | {"property"}


def is_property(decl: Decl) -> bool:
    """Whether other languages reach it through accessors."""
    binding = decl.binding
    return binding.kind in _PROPERTY_KINDS and bool(rules_of(decl).accessors(binding.name))


def rules_of(decl: Decl) -> Interop:
    return decl.unit.language.interop


def compiled_names(decl: Decl) -> list[str]:
    """Those that an annotation gives it or its accessors, and which a rename leaves alone."""
    if not rules_of(decl).renames_on_compiling or decl.binding.scope == NONE:
        return []
    scopes = [decl.scope, *(decl.unit.scopes[n] for n in decl.unit.facts.shared.values())]
    return [
        name.removeprefix(COMPILED_AS)
        for scope in scopes[: 2 if decl.owner and decl.owner.binding.kind == "extension" else 1]
        for name, numbers in scope.names.items()
        if name.startswith(COMPILED_AS) and decl.number in numbers
    ]


def in_file_class(file: Unit, name: str, space: int) -> Resolution:
    """What a file declares outside any class."""
    scopes = [file.scopes[n] for n in file.facts.shared.values()]
    decls = [Decl(file, number) for scope in scopes for number in scope.names.get(name, ())]
    return Resolution(
        tuple(
            [Hit(d) for d in decls if d.binding.space & space and d.binding.kind not in TYPE_KINDS]
        )
    )


def file_class_name(file: Unit) -> str:
    given = [n for n in file.scopes[MODULE_SCOPE].names if n.startswith(COMPILED_AS)]
    usual = file.language.interop.file_class(file.path)
    return given[0].removeprefix(COMPILED_AS) if given else usual


def is_foreign_file(viewer: Language, value: Value) -> bool:
    return isinstance(value, ModuleValue) and value.unit.language is not viewer


def member(
    r: Context,
    viewer: Language,
    receivers: Values,
    name: str,
    space: int,
    found: Resolution,
    look: Lookup | None = None,
) -> Resolution:
    """Corrects what a lookup `found`, which knew nothing of who was looking."""
    if not any(_is_mixed(r, viewer, value) for value in receivers):
        return found
    match receivers:
        case (Instance(decl),) if decl.binding.kind == "object" and name == rules_of(decl).instance:
            return Resolution((), receivers)
    if look is None:
        look = _lookup(r, viewer, receivers)
        direct = look(name, space)
        found = direct if direct.hits else found._replace(hits=())
    kept = [h for h in found.hits if h.decl.unit.language is viewer or _is_seen_as(h.decl, space)]
    if not kept or space & CALLABLE:
        known = {hit.decl for hit in kept}
        kept += [h for h in _indirect(r, viewer, look, name, space) if h.decl not in known]
    if tuple(kept) == found.hits:
        return found
    # What hides a private field's name is a member that nothing of ours declares, or an extension.
    return Resolution(tuple(kept)) if kept else UNRESOLVED


def bare_member(
    r: Context, viewer: Language, source: Value, name: str, space: int, found: Resolution
) -> Resolution:
    """As `member`. In an heir, a name further out is likelier than a property that is a field."""
    found = member(r, viewer, (source,), name, space, found)
    if not isinstance(source, Variable) or viewer.interop.getters(name):
        return found
    is_field = any(
        h.held is None and h.bound and h.decl.unit.language is not viewer and is_property(h.decl)
        for h in found.hits
    )
    return NOTHING if is_field else found


def _is_mixed(r: Context, viewer: Language, value: Value) -> bool:
    options = concrete(r, (value.instance if isinstance(value, Meta) else value,))
    return is_foreign_file(viewer, value) or any(
        above.unit.language is not viewer
        for option in options
        if isinstance(option, Instance)
        for above in ancestry(r, option.decl).classes
    )


def _lookup(r: Context, viewer: Language, receivers: Values) -> Lookup:
    def look(name: str, space: int) -> Resolution:
        files = [v.unit for v in receivers if isinstance(v, ModuleValue)]
        if files:  # Several may make one class.
            return Resolution(tuple([h for f in files for h in in_file_class(f, name, space).hits]))
        found = r.member(receivers, name, space)
        if found.hits or viewer.separate_statics:
            return found
        # To the viewer, a class and its instances have the same members.
        sides = [
            v.instance if isinstance(v, Meta) else Meta(v)
            for v in concrete(r, receivers)
            if isinstance(v, Meta | Instance)
        ]
        hits = r.member(tuple(sides), name, space).hits if sides else ()
        return Resolution(tuple([hit._replace(bound=False) for hit in hits])) if hits else found

    return look


def _is_private(decl: Decl) -> bool:
    """Where there are only fields, none overrides another, and so each has `PRIVATE` too."""
    has_properties = bool(rules_of(decl).accessors(decl.binding.name))
    return bool(decl.binding.flags & (Flag.PRIVATE if has_properties else Flag.FILE_ONLY))


def _is_seen_as(decl: Decl, space: int) -> bool:
    """Whether a foreign declaration goes by its own name."""
    is_renamed = decl.binding.kind in ("function", "method") and compiled_names(decl)
    return bool(decl.binding.space & space) and not _is_private(decl) and not is_renamed


def _indirect(r: Context, viewer: Language, look: Lookup, name: str, space: int) -> Iterator[Hit]:
    rules = viewer.interop

    def foreign(sought: str, within: int) -> list[Hit]:
        hits = look(sought, within).hits
        return [h for h in hits if h.decl.unit.language is not viewer and not _is_private(h.decl)]

    omits_brackets = rules.omits_brackets and not space & CALLABLE and space & VALUE
    if space & CALLABLE or omits_brackets:
        methods = foreign(COMPILED_AS + name, VALUE | CALLABLE)
        for peer in r.peers_of(viewer):
            for each in peer.interop.properties(name):
                hits = [h for h in foreign(each, VALUE) if h.decl.unit.language is peer]
                methods += [h for h in hits if is_property(h.decl)]
        if omits_brackets:
            methods += [h for h in foreign(name, CALLABLE) if _is_seen_as(h.decl, CALLABLE)]
        nullary = [hit for hit in methods if omits_brackets and _is_nullary(hit.decl)]
        yield from [_called(r, hit) for hit in nullary] or [
            as_it_is(r, hit) if is_property(hit.decl) else hit for hit in methods
        ]
    if space & VALUE:
        for getter in rules.getters(name):
            for hit in foreign(getter, VALUE | CALLABLE):
                if hit.decl.binding.flags & Flag.STATIC or hit.decl.binding.params:
                    continue
                yield _called(r, hit) if _is_nullary(hit.decl) else as_it_is(r, hit)


def _is_nullary(decl: Decl) -> bool:
    return decl.binding.kind in ("function", "method") and not decl.binding.params


def as_it_is(r: Context, hit: Hit) -> Hit:
    return hit._replace(held=r.values_of(Resolution((hit,))))


def _called(r: Context, hit: Hit) -> Hit:
    return hit._replace(held=r.project(r.values_of(Resolution((hit,))), "result"))
