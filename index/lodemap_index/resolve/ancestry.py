"""What a class or an object inherits from, in the order of lookup."""

from collections.abc import Mapping
from typing import NamedTuple

from lodemap_index.model.declarations import CLASS_KINDS, Flag
from lodemap_index.model.exprs import NONE, Either, Member, Name, Typed
from lodemap_index.resolve import merging
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, mapped_from, parameters, substitute_env
from lodemap_index.resolve.values import (
    EXTERNAL,
    UNKNOWN,
    Decl,
    Env,
    Instance,
    LibraryContainer,
    LibraryValue,
    Origin,
    Unit,
    Value,
    Variable,
)


class Ancestry(NamedTuple):
    """Each class or extension, with its type parameters in terms of the first one's."""

    classes: dict[Decl, Env]
    external: bool = False
    """Whether a library's class is among the bases."""
    unknown: bool = False
    others: tuple[Value, ...] = ()
    """Bases that are no classes of ours: a library's, a function type, or a spread module."""
    own: int = 1
    """How many of the classes are parts of the first."""
    unread: bool = False
    """Whether a library's class is among the bases whose members are not all known."""
    depths: Mapping[Decl, int] | None = None
    """Where bases are embedded, and the shallowest member wins: how far down each class is."""
    mapped_from: frozenset[Decl] = frozenset()
    """Those whose members it has only as a mapped type gives them, as in `Omit<Base, "id">`."""


def ancestry(r: Context, decl: Decl) -> Ancestry:
    alone: dict[Decl, Env] = {decl: ()}
    return r.once(_ancestry, decl, Ancestry(alone), Ancestry(alone, unknown=True), decl.unit)


def _ancestry(r: Context, decl: Decl) -> Ancestry:
    parts = _parts(r, decl)
    classes = dict(parts)
    depths = dict.fromkeys(parts, 0) if decl.unit.language.structural else None
    external = unknown = unread = False
    others: list[Value] = []
    direct = set(parts)
    for part, mapping in parts.items():
        for expr in part.binding.bases:
            written = concrete(r, r.value(part.unit, expr))
            for base in [each for value in written for each in (value, *mapped_from(r, value))]:
                if not isinstance(base, Instance):
                    # What a library derives from is not ours, even if it is unknown.
                    is_unread = base is EXTERNAL or (base is UNKNOWN and decl.is_installed)
                    is_unread = is_unread or isinstance(base, LibraryContainer | LibraryValue)
                    external, unread = external or is_unread, unread or is_unread
                    unknown = unknown or (base is UNKNOWN and not is_unread)
                    others += [] if base in (EXTERNAL, UNKNOWN) else [base]
                    continue
                if part != decl and base.decl in direct and merging.is_merging(part.unit):
                    continue  # Named again by a later part, it keeps its place in the order.
                above, given = ancestry(r, base.decl), substitute_env(r, base.env, mapping)
                is_theirs = not base.decl.is_ours and not mapped_from(r, base)
                external = external or above.external or is_theirs
                direct.update(above.classes.keys() - above.mapped_from if base in written else ())
                unknown = unknown or above.unknown
                unread = unread or above.unread or base.decl.unit.origin is Origin.PRELUDE
                others += above.others
                if depths is not None:
                    _add_depths(depths, decl, above)
                for ancestor, env in above.classes.items():
                    if ancestor not in parts:
                        # A shared ancestor comes after all of its heirs.
                        own = given if not env else substitute_env(r, env, given)
                        classes[ancestor] = classes.pop(ancestor, ()) or own
    if depths is not None:
        classes = {each: classes[each] for each in sorted(classes, key=depths.__getitem__)}
    distinct, indirect = tuple(dict.fromkeys(others)), frozenset(classes.keys() - direct)
    return Ancestry(classes, external, unknown, distinct, len(parts), unread, depths, indirect)


def _add_depths(depths: dict[Decl, int], decl: Decl, above: Ancestry) -> None:
    """Only a struct puts what it embeds further down."""
    step = 1 if decl.binding.kind == "class" and decl.binding.members != NONE else 0
    for ancestor in above.classes:
        depth = step + (above.depths or {}).get(ancestor, 0)
        depths[ancestor] = min(depth, depths.get(ancestor, depth))


def _parts(r: Context, decl: Decl) -> dict[Decl, Env]:
    """A type, the other declarations that it merges with, and its extensions."""
    binding = decl.binding
    merges = binding.kind == "namespace" and merging.is_merging(decl.unit)
    if not (binding.kind in CLASS_KINDS or merges) or not binding.name:
        return {decl: ()}
    own = [(Variable(parameter),) for parameter in parameters(r, decl)]
    parts: dict[Decl, Env] = {decl: ()}
    for other in _merged(r, decl):
        parts.setdefault(other, tuple(zip(parameters(r, other), own, strict=False)))
    for extension in _extensions(r, decl) if decl.unit.language.extends_types else ():
        for target in r.value(extension.unit, extension.binding.type):
            if isinstance(target, Instance) and target.decl in parts:
                pairs = zip(target.env, own, strict=False)
                mapped = [(held[0], ours) for (_, held), ours in pairs if held]
                parts[extension] = tuple(
                    [(v.decl, o) for v, o in mapped if isinstance(v, Variable)]
                )
                parts[extension] += tuple(zip(dict(target.env), own, strict=False))
    return parts


def _merged(r: Context, decl: Decl) -> list[Decl]:
    binding = decl.binding
    if merging.is_merging(decl.unit):
        return list(merging.parts(r, decl))
    if binding.twins != NONE:
        others = [hit.decl for hit in r.resolve(decl.unit, binding.twins).hits]
        is_piece = binding.flags & (Flag.PART | Flag.FORWARD)
        return [other for other in others if is_piece and other.binding.kind in CLASS_KINDS]
    if decl.unit.language.semantics.explicit_declarations:
        return []
    namesakes = [Decl(decl.unit, number) for number in decl.scope.names.get(binding.name, ())]
    return [
        other
        for other in namesakes
        if other.binding.kind in CLASS_KINDS and "interface" in (binding.kind, other.binding.kind)
    ]


def _extensions(r: Context, decl: Decl) -> list[Decl]:
    """The extensions that name a type of this name; those with no bases first."""
    name, language = decl.binding.name, decl.unit.language
    modules = r.modules(language)
    units = [decl.unit]
    if decl.is_ours:  # Ours that extend the prelude's types are found by their members' names.
        mentions = r.mentioning(name, language)
        near = [path for path in mentions if modules.may_extend(path, decl.unit.path)]
        paths = [path for path in r.extending(name, near) if modules.sees(path, decl.unit.path)]
        units = [r.unit(path, language) for path in paths]
    elif decl.is_installed and language.implicit_traits and decl.binding.kind != "interface":
        return []  # They are too many to read, so `impls.py` asks about one trait at a time.
    elif decl.is_installed:
        near = list(r.program.installed(language).extenders(decl.unit.path, name))
        units = [r.unit(path, language) for path in r.extending(name, near)]
    found = [Decl(u, n) for u in units for n in u.extensions_of(name)]
    return sorted(found, key=lambda extension: bool(extension.binding.bases))


def head_name(unit: Unit, number: int) -> str:
    """The last name of a type as it is written."""
    match unit.exprs[number] if number != NONE else None:
        case Typed(name=inner) | Either(test=inner):
            return head_name(unit, inner)
        case Name(name=name) | Member(name=name):
            return name
    return ""


def extended_by(r: Context, owner: Decl) -> list[Decl]:
    """The types that an extension adds to; any other declaration stands for itself."""
    if owner.binding.kind != "extension":
        return [owner]
    return [v.decl for v in r.value(owner.unit, owner.binding.type) if isinstance(v, Instance)]


def derives(r: Context, decl: Decl, ancestor: Decl) -> bool:
    return ancestor in ancestry(r, decl).classes
