"""Spell out a library's name by way of the imports, which needs nothing to be installed."""

from typing import NamedTuple

from lodemap_index.model.exprs import NONE, TYPE, Call, Either, Member, Module, Name, Typed
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.scopes import alias_of
from lodemap_index.resolve.values import Decl, ModuleValue, Unit

_MOST_STEPS = 32


class ImportedName(NamedTuple):
    importer: str
    specifier: str
    names: tuple[str, ...] = ()

    @property
    def dotted(self) -> str:
        return ".".join((self.specifier, *self.names))

    def fits(self, given: str) -> bool:
        return self.dotted == given or self.dotted.endswith((f".{given}", f"/{given}"))


def imported_name(
    r: Context, unit: Unit, number: int, through_calls: bool = False
) -> ImportedName | None:
    """`fastapi.HTTPException` for `HTTPException`, even if one of our modules passes it on."""
    names: list[str] = []
    installed = r.program.installed(unit.language)
    for _ in range(_MOST_STEPS):
        alias = None
        match unit.exprs[number] if number != NONE else None:
            case Module(specifier) if not r.resolve(unit, number).decls:
                return ImportedName(unit.path, specifier, tuple(reversed(names)))
            case Name(word, space=space) if space == TYPE and installed.needs_no_import(word):
                is_ours = r.resolve(unit, number).decls
                return None if is_ours else ImportedName(unit.path, word, tuple(reversed(names)))
            case Either(then=inner, otherwise=other) if _is_unknown_module(r, unit, other):
                number = inner
                continue
            case Name() as name:
                alias = alias_of(unit, name)
            case Member(base, member) if (alias := _passed_on(r, unit, base, member)) is None:
                names.append(member)
                number = base
                continue
            case Typed(name=number) | Either(otherwise=number):
                continue
            case Call(callee=number) if through_calls:
                continue
        if alias is None:
            return None
        unit, number = alias.unit, alias.binding.value
    return None


def _is_unknown_module(r: Context, unit: Unit, number: int) -> bool:
    return (
        number != NONE and isinstance(unit.exprs[number], Module) and r.resolve(unit, number).open
    )


def _passed_on(r: Context, unit: Unit, base: int, name: str) -> Decl | None:
    for module in r.value(unit, base):
        if isinstance(module, ModuleValue) and (other := module.unit).is_ours:
            listed = other.scopes[other.facts.exports].names.get(name, ())
            return next((Decl(other, n) for n in listed if other.bindings[n].kind == "alias"), None)
    return None
