"""The standard types of one language as another on its platform knows them (see `interop.py`)."""

from lodemap_index.languages.spec import PRELUDE, Language
from lodemap_index.model.declarations import Flag
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.generics import applied
from lodemap_index.resolve.values import Decl, Instance, LibraryValue, Value, Values

_ARRAY = "[]"


def translated(r: Context, viewer: Language, values: Values) -> Values:
    """A type that has no counterpart stays as it is, and keeps the members that it has there."""
    found = [next(iter(counterparts(r, viewer, value)), value) for value in values]
    return tuple(dict.fromkeys(found))


def counterparts(r: Context, viewer: Language, value: Value) -> list[Value]:
    """The viewer's types that are compiled to the same as a foreign one; the most able first."""
    if not isinstance(value, Instance) or value.decl.is_ours:
        return []
    language, name = value.decl.unit.language, value.decl.binding.name
    compiled = language.interop.types.get(name) if language is not viewer else None
    if compiled is None or _standard(r, language, name) not in (value.decl, None):
        return []
    args = [translated(r, viewer, held) for _, held in value.env]
    return [
        Instance(decl, applied(r, decl, args))
        if (decl := _standard(r, viewer, own))
        else LibraryValue(own, tuple(args))
        for own, each in viewer.interop.types.items()
        if each == compiled
    ]


def _standard(r: Context, language: Language, name: str) -> Decl | None:
    is_sketched = name in prelude_scope(r.unit(PRELUDE, language)).names
    return r.builtin(language, name) if is_sketched else None


def library_names(r: Context, value: Value) -> list[str]:
    """Those of a value's type and then of its bases, as far as they are not ours.

    One language may have read a library's class that another knows only by its name.
    """
    if not isinstance(value, Instance):
        return [value.name] if isinstance(value, LibraryValue) else []
    above = ancestry(r, value.decl)
    read = ["" if decl.is_ours else decl.binding.name for decl in above.classes]
    return read + [other.name for other in above.others if isinstance(other, LibraryValue)]


def compiled_shape(function: Decl) -> list[str]:
    """Its `shape` in the platform's names, where a receiver comes first and arrays are alike."""
    binding, types = function.binding, function.unit.language.interop.types
    shape = list(binding.shape)
    receivers = [name.removesuffix(".") for name in shape if name.endswith(".")]
    shape = [name for name in shape if not name.endswith(".")]
    for position, number in enumerate(binding.params[: len(shape)]):
        if function.unit.bindings[number].flags & Flag.REST or shape[position].endswith(_ARRAY):
            shape[position] = _ARRAY
    return [types.get(name, name) for name in receivers + shape]
