"""The declarations of one type or namespace that libraries spread over several files.

TypeScript's `Array` has a part in each edition's file, `NodeJS` in many of `@types/node`, and a
file may add to another's module. What our own code adds is found by `extensions.py`, since nothing
that is remembered of a library may rest on the workspace.
"""

from lodemap_index.model.declarations import AMBIENT, MODULE_SCOPE, WHOLE
from lodemap_index.model.exprs import NONE, TYPE
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.values import Decl, ModuleValue, Origin, Unit

Place = tuple[Unit, int]
"""A scope."""


def is_merging(unit: Unit) -> bool:
    return bool(unit.language.global_key) and unit.origin is Origin.LIBRARY


def parts(r: Context, decl: Decl) -> tuple[Decl, ...]:
    """The first stands for them all."""
    return r.once(_parts, decl, (decl,), (decl,), decl.unit)


def _parts(r: Context, decl: Decl) -> tuple[Decl, ...]:
    unit, binding, owner = decl.unit, decl.binding, decl.owner
    if is_block(decl):
        return tuple(_blocks(r, decl))
    if decl.number in global_names(unit, binding.name):
        found = r.standard(unit.language, binding.name, True).installed
    elif owner is not None and owner.binding.kind == "namespace":
        found = _named(places(r, owner), binding.name)
        target = _augmented(r, owner) if is_block(owner) else None
        found[:0] = _exported(r, target, binding.name) if target else ()
    else:
        found = _named([(unit, binding.scope)], binding.name)
        if binding.kind == "namespace" and decl in _whole(r, unit):
            return (*[d for d in found if d.binding.kind == "namespace"], *augmentations(r, unit))
        found += _added_to(r, decl) if binding.scope == MODULE_SCOPE else ()
    kinds = ("class", "interface") if binding.kind in ("class", "interface") else (binding.kind,)
    alike = [other for other in dict.fromkeys([*found, decl]) if other.binding.kind in kinds]
    return tuple(sorted(alike, key=lambda other: other.binding.kind != "class"))


def _added_to(r: Context, decl: Decl) -> list[Decl]:
    """The parts that add to it by way of any module of its package that exports it."""
    name, language = decl.binding.name, decl.unit.language
    paths = r.program.installed(language).extenders(decl.unit.path, WHOLE)
    return [
        part
        for path in r.declaring(name, paths)
        for block in _blocks_in(r.unit(path, language))
        for part in _named([_place(block)], name)
        if (target := _augmented(r, block)) and decl in _exported(r, target, name)
    ]


def _exported(r: Context, unit: Unit, name: str) -> list[Decl]:
    return r.member((ModuleValue(unit),), name, TYPE).installed


def _blocks_in(unit: Unit) -> list[Decl]:
    scopes = [scope for key, scope in unit.facts.shared.items() if key.startswith(AMBIENT)]
    return [Decl(unit, unit.scopes[scope].owner) for scope in scopes]


def global_names(unit: Unit, name: str) -> list[int]:
    scope = unit.facts.shared.get(unit.language.global_key)
    return [] if scope is None else unit.scopes[scope].names.get(name, [])


def places(r: Context, namespace: Decl) -> list[Place]:
    """Where its members are declared."""
    found = [_place(part) for part in parts(r, namespace) if part.binding.members != NONE]
    target = _augmented(r, namespace) if is_block(namespace) else None
    return found if target is None else [(target, MODULE_SCOPE), *found]


def declared_module(unit: Unit, specifier: str) -> Decl | None:
    """The block in which a script declares a module by its name."""
    return _block(unit, specifier) if unit.facts.exports == MODULE_SCOPE else None


def augmentations(r: Context, unit: Unit) -> tuple[Decl, ...]:
    """The blocks that add to a file's module."""
    return r.once(_augmentations, unit, (), (), unit)


def _augmentations(r: Context, unit: Unit) -> tuple[Decl, ...]:
    installed = r.program.installed(unit.language)
    return tuple(
        block
        for path in installed.extenders(unit.path, WHOLE)
        for block in _blocks_in(r.unit(path, unit.language))
        if installed.find(path, block.binding.name) == unit.path
    )


def _blocks(r: Context, block: Decl) -> list[Decl]:
    language, specifier = block.unit.language, block.binding.name
    if (target := _augmented(r, block)) is not None:
        whole = [each for each in _whole(r, target) if each.binding.kind == "namespace"]
        return list(dict.fromkeys([*whole, *augmentations(r, target), block]))
    paths = r.program.installed(language).extenders(block.unit.path, AMBIENT + specifier)
    found = [_block(r.unit(path, language), specifier) for path in paths]
    return list(dict.fromkeys([*filter(None, found), block]))


def _augmented(r: Context, block: Decl) -> Unit | None:
    """The file whose module a block adds to."""
    language, specifier = block.unit.language, block.binding.name
    path = r.program.installed(language).find(block.unit.path, specifier)
    if block.unit.facts.exports == MODULE_SCOPE or not isinstance(path, str):
        return None
    return None if declared_module(target := r.unit(path, language), specifier) else target


def _whole(r: Context, unit: Unit) -> list[Decl]:
    listed = [unit.bindings[n] for n in unit.scopes[unit.facts.exports].names.get(WHOLE, ())]
    return [d for b in listed if b.kind == "alias" for d in r.resolve(unit, b.value).installed]


def _block(unit: Unit, specifier: str) -> Decl | None:
    scope = unit.facts.shared.get(AMBIENT + specifier)
    return None if scope is None else Decl(unit, unit.scopes[scope].owner)


def is_block(decl: Decl) -> bool:
    return decl.unit.facts.shared.get(AMBIENT + decl.binding.name) == decl.binding.members


def _place(holder: Decl) -> Place:
    return holder.unit, holder.binding.members


def _named(scopes: list[Place], name: str) -> list[Decl]:
    return [Decl(unit, n) for unit, scope in scopes for n in unit.scopes[scope].names.get(name, ())]
