"""Bean properties: `phone` stands for `getPhone()`, `setPhone(…)`, or a member of that name."""

import re
from collections.abc import Sequence

from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS
from lodemap_index.resolve.values import UNRESOLVED, Decl, Function, Resolution, Values, union
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Meaning

_ACCESSOR = re.compile(r"(?:get|set|is)([^\Wa-z].*)")


def capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]


def decapitalized(name: str) -> str:
    """JavaBeans leaves `URL` as it is."""
    return name if name[1:2].isupper() else name[:1].lower() + name[1:]


def property_of(accessor: str) -> str:
    """Empty for a name that is no accessor's."""
    return decapitalized(found[1]) if (found := _ACCESSOR.fullmatch(accessor)) else ""


def spellings(decl: Decl) -> tuple[str, ...]:
    """The names by which a member may be looked up."""
    name = decl.binding.name
    return (name, property_of(name)) if decl.binding.kind in FUNCTION_KINDS else (name,)


def methods(code: Code, receivers: Values, name: str, count: int) -> Resolution:
    """Those that have a number of parameters."""
    found = code.r.member(receivers, name)
    hits = [h for h in found.hits if h.decl.binding.kind == "method"]
    return found._replace(hits=tuple([h for h in hits if len(h.decl.binding.params) == count]))


def field(code: Code, receivers: Values, name: str) -> Resolution:
    """Also a record's component, or Kotlin's property."""
    found = code.r.member(receivers, name)
    hits = [hit for hit in found.hits if hit.decl.binding.kind in (*DATA_KINDS, "property")]
    return found._replace(hits=tuple(hits)) if hits else UNRESOLVED


def reader(code: Code, receivers: Values, name: str) -> Resolution:
    for verb in "get", "is":
        if (found := methods(code, receivers, verb + capitalized(name), 0)).hits:
            return found
    return field(code, receivers, name)


def writer(code: Code, receivers: Values, name: str) -> Resolution:
    found = methods(code, receivers, f"set{capitalized(name)}", 1)
    return found if found.hits else field(code, receivers, name)


def read(code: Code, receivers: Values, names: Sequence[str]) -> Values:
    """The types at the end of a path of properties."""
    for name in names:
        values = code.r.values_of(reader(code, receivers, name))
        receivers = union(
            code.r.project((v,), "result") if isinstance(v, Function) else (v,) for v in values
        )
    return receivers


def named_as(name: str, meaning: Meaning) -> Meaning:
    """With the spelling that follows an accessor, if that is what a property's name means."""
    if not meaning.decls:
        return UNKNOWN_MEANING  # The lookup is made at run time, on what may be an heir.
    is_accessor = all(decl.binding.name != name for decl in meaning.decls)
    return meaning._replace(respell=property_of) if is_accessor else meaning
