"""Tie a prelude to the standard library, where that is installed.

An installed class then takes the place of the prelude's class of its name, in the prelude too. The
prelude still gives it the members that it lacks, and says what the special forms of types mean,
such as Python's `Any`, which the standard library can only name.
"""

from lodemap_index.languages.spec import PRELUDE, Language
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.values import Decl, Unit


def builtin(r: Context, language: Language, name: str) -> Decl:
    installed = r.standard(language, name, False).hits
    classes = (hit.decl for hit in installed if hit.decl.binding.kind in CLASS_KINDS)
    if (found := next(classes, None)) is not None:
        return found
    prelude = r.unit(PRELUDE, language)
    return Decl(prelude, prelude_scope(prelude).names[name][0])


def is_replaced(r: Context, sketch: Decl) -> bool:
    binding = sketch.binding
    return (
        binding.kind in CLASS_KINDS
        and sketch.number in prelude_scope(sketch.unit).names.get(binding.name, ())
        and r.builtin(sketch.unit.language, binding.name).is_installed
    )


def stand_in(r: Context, decl: Decl) -> Decl | None:
    """What the prelude has for an installed declaration."""
    if not decl.is_installed:
        return None
    language, name = decl.unit.language, decl.binding.name
    prelude = r.unit(PRELUDE, language)
    listed = prelude_scope(prelude).names.get(name)
    is_same = listed and any(hit.decl == decl for hit in r.standard(language, name, False).hits)
    return Decl(prelude, listed[0]) if listed and is_same else None


def special_form(r: Context, decl: Decl) -> Decl | None:
    sketch = stand_in(r, decl)
    return sketch if sketch is not None and sketch.binding.kind == "type" else None


def sketched_members(r: Context, language: Language) -> frozenset[str]:
    prelude, none = r.unit(PRELUDE, language), frozenset[str]()
    return r.once(_sketched_members, prelude, none, none, prelude)


def _sketched_members(r: Context, prelude: Unit) -> frozenset[str]:
    scopes = [prelude.scopes[each.members] for each in prelude.bindings if each.members != NONE]
    return frozenset(name for scope in scopes for name in scope.names)
