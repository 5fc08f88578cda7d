"""Name the libraries' types that a class of ours derives from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import (
    NONE,
    Builtin,
    Call,
    Either,
    Member,
    Module,
    Name,
    Project,
    Typed,
)
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.overloads import same_signature
from lodemap_index.resolve.values import Decl, Hit, Instance, Unit
from lodemap_index.resolve.visibility import is_kept_from


class LibraryBase(NamedTuple):
    written: str
    """As the class names it; empty where an expression gives it."""
    has_member: bool | None
    """None where it may have one, or look for one."""
    read: tuple[Decl, ...] = ()
    """Its installed classes, if all of their members are known."""


def library_bases(
    r: Context, classes: Iterable[Decl], member: str, methods: Sequence[Decl] = ()
) -> list[LibraryBase]:
    """Those that have a member of this name, and then those that may have one.

    Where our `methods` of that name are given, a library's mere overload of them does not count.
    """
    found = []
    for decl in dict.fromkeys(above for each in classes for above in ancestry(r, each).classes):
        unit = decl.unit
        for base in decl.binding.bases if decl.is_ours else ():
            values = concrete(r, r.value(unit, base))
            known = [value.decl for value in values if isinstance(value, Instance)]
            if len(known) == len(values) and all(each.is_ours for each in known):
                continue
            theirs = tuple([each for each in known if not each.is_ours])
            is_read = len(known) == len(values) and all(_is_read(r, each) for each in theirs)
            if is_read and methods and unit.language.boxes and decl.binding.kind != "interface":
                has_member: bool | None = any(_overrides(r, decl, m, theirs) for m in methods)
            elif any(_declares(r, each, member) for each in theirs):
                has_member = True
            elif is_read and _only_overriding_counts(decl, member):
                has_member = False
            else:
                has_member = unit.language.edit_rules.library_has(_full_name(unit, base), member)
            if has_member is not False:
                read = theirs if is_read else ()
                found.append(LibraryBase(written_name(unit, base), has_member, read))
    return sorted(dict.fromkeys(found), key=lambda base: not base.has_member)


def _is_read(r: Context, base: Decl) -> bool:
    return base.is_installed and not ancestry(r, base).unread


def _only_overriding_counts(heir: Decl, member: str) -> bool:
    """A library may implement an interface by the names of its methods, as Spring Data does."""
    is_compiled = heir.unit.language.semantics.static_types
    return is_compiled and member.isidentifier() and heir.binding.kind != "interface"


def _declares(r: Context, standard: Decl, member: str) -> bool:
    classes = ancestry(r, standard).classes
    return any(own_members(each, member, static) for each in classes for static in (False, True))


def _overrides(r: Context, heir: Decl, method: Decl, bases: Sequence[Decl]) -> bool:
    above = ancestry(r, heir).classes
    ours = Hit(method, above.get(method.owner or heir, ()))
    return any(
        not (theirs := Decl(owner.unit, number)).binding.flags & Flag.PRIVATE
        and not is_kept_from(method.unit, theirs)
        and same_signature(r, ours, Hit(theirs, above.get(owner, ())))
        for base in bases
        for owner in ancestry(r, base).classes
        for number in own_members(owner, method.binding.name, False, method.binding.space)
    )


def written_name(unit: Unit, number: int) -> str:
    """The dotted name at the head of an expression."""
    match unit.exprs[number] if number != NONE else None:
        case Typed(name=inner) | Call(callee=inner) | Project(base=inner) | Either(otherwise=inner):
            return written_name(unit, inner)
        case Member(base, name):
            return f"{written_name(unit, base)}.{name}".lstrip(".")
        case Name(name=name) | Builtin(name=name):
            return name
    return ""


def _full_name(unit: Unit, number: int) -> str:
    """As `written_name`, but by way of the imports: `enum.Enum` for `Enum`."""
    match unit.exprs[number] if number != NONE else None:
        case Typed(name=inner) | Call(callee=inner):
            return _full_name(unit, inner)
        case Member(base, name):
            return f"{_full_name(unit, base)}.{name}"
        case Module(specifier=name) | Builtin(name=name):
            return name
        case Name(name, scope):
            while scope != NONE and name not in unit.scopes[scope].names:
                scope = unit.scopes[scope].parent
            binding = unit.bindings[unit.scopes[scope].names[name][0]] if scope != NONE else None
            if binding is None or binding.kind != "alias" or binding.value >= number:
                return name
            return _full_name(unit, binding.value)
    return ""
