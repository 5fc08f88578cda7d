"""The types of `inject`, signals and observables, where Angular's own are missing or too hard."""

from lodemap_index.model.exprs import NONE, Call, Member, Typed
from lodemap_index.resolve import generics
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    Instance,
    Meta,
    Unit,
    Values,
    union,
)

_SIGNAL, _OBSERVABLE = "__Signal", "__Observable"
_OBSERVABLES = ("Observable", "Subject", "BehaviorSubject", "ReplaySubject", "EventEmitter")
_MADE_AS = {
    **dict.fromkeys(("signal", "input", "model", "computed", "linkedSignal", "toSignal"), _SIGNAL),
    **dict.fromkeys(("viewChild", "contentChild"), _SIGNAL),
    **dict.fromkeys(("Signal", "WritableSignal", "InputSignal", "ModelSignal"), _SIGNAL),
    **dict.fromkeys(_OBSERVABLES, _OBSERVABLE),
    "inject": "",
}


def value_of(r: Context, unit: Unit, number: int, found: Values) -> Values:
    """Empty for any other expression."""
    match unit.exprs[number]:
        case Call(callee=head, type_args=types, args=given):
            pass
        case Typed(name=head, args=types):
            given = ()
        case _:
            return ()
    if (
        head != NONE
        and isinstance(callee := unit.exprs[head], Member)
        and callee.name == "required"
    ):
        head = callee.base
    name = getattr(unit.exprs[head], "name", "") if head != NONE else ""
    if name not in _MADE_AS or (r.resolve(unit, head).hits and found and UNKNOWN not in found):
        return ()
    imported = imported_name(r, unit, head)
    if imported is None or not imported.specifier.startswith(("@angular/core", "rxjs")):
        return ()
    held = r.value(unit, types[0]) if types else _held(r, name, r.value(unit, (*given, NONE)[0]))
    if not _MADE_AS[name]:
        return held
    sketch = r.builtin(unit.language, _MADE_AS[name])
    return (Instance(sketch, generics.applied(r, sketch, [held or UNKNOWN_VALUES])),)


def _held(r: Context, maker: str, given: Values) -> Values:
    if maker in ("inject", "viewChild", "contentChild"):
        return union(
            r.project((e,), "instance") if isinstance(e, Meta) else UNKNOWN_VALUES for e in given
        )
    if maker in ("computed", "linkedSignal"):
        return r.project(given, "result")
    return emitted(r, given) if maker == "toSignal" else given


def emitted(r: Context, values: Values) -> Values:
    """What observables and promises give."""
    found = []
    for value in values:
        name = value.decl.binding.name if isinstance(value, Instance) else ""
        if isinstance(value, Instance) and value.env and name in (*_OBSERVABLES, _OBSERVABLE):
            found.append(value.env[0][1])
        else:
            found.append(r.project((value,), "awaited") if name == "Promise" else UNKNOWN_VALUES)
    return union(found)
