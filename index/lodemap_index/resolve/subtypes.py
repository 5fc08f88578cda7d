"""Find the types that name another among their bases, directly or not."""

from collections.abc import Iterator

from lodemap_index.resolve.ancestry import ancestry, derives, extended_by
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.values import Decl, Unit


def subtypes_of(r: Context, target: Decl) -> list[Decl]:
    """Every class below another. A file that holds one mentions a class above it, or an alias."""
    language = target.unit.language
    found: dict[Decl, None] = {}
    above = ancestry(r, target)
    same = list(above.classes)[: above.own]
    names, searched, seen = [target.binding.name], {""}, set()
    while names:
        name = names.pop()
        if name in searched:
            continue
        searched.add(name)
        for unit in r.units(r.may_use(name, language), language):
            names += _aliases(r, unit, name, target)
            if unit not in seen:
                seen.add(unit)
                below = [d for d in _classes(r, unit) if d not in same and derives(r, d, target)]
                found.update(dict.fromkeys(below))
                names += [decl.binding.name for decl in below]
    return sorted(found, key=lambda decl: (decl.unit.path, decl.binding.at))


def _aliases(r: Context, unit: Unit, name: str, target: Decl) -> Iterator[str]:
    for number in unit.facts.renames.get(name, ()):
        alias = unit.bindings[number]
        if any(derives(r, decl, target) for decl in r.resolve(unit, alias.value).decls):
            yield alias.name


def _classes(r: Context, unit: Unit) -> Iterator[Decl]:
    """The types that a file gives bases to. An extension of a library's type stands for that."""
    for number in unit.facts.derived:
        decl = Decl(unit, number)
        yield from [whole for whole in extended_by(r, decl) if whole.is_ours] or [decl]
