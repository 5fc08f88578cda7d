"""What a class or an object inherits from, in the order of lookup."""

from typing import NamedTuple

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, substitute_env
from lodemap_index.resolve.values import EXTERNAL, UNKNOWN, Carrier, Decl, Env, Instance, Value


class Ancestry(NamedTuple):
    """Each class, with its type parameters in terms of the first one's."""

    classes: dict[Decl, Env]
    external: bool = False
    """Whether a library's class is among the bases."""
    unknown: bool = False
    others: tuple[Value, ...] = ()
    """Bases that are no classes: a function type, or a module spread into an object."""


def ancestry(r: Context, decl: Decl) -> Ancestry:
    alone: dict[Decl, Env] = {decl: ()}
    return r.once(_ancestry, decl, Ancestry(alone), Ancestry(alone, unknown=True))


def _ancestry(r: Context, decl: Decl) -> Ancestry:
    parts = _merged(decl)
    classes: dict[Decl, Env] = dict.fromkeys(parts, ())
    external = unknown = False
    others: list[Value] = []
    for part in parts:
        for expr in part.binding.bases:
            for base in concrete(r, r.value(part.unit, expr)):
                if not isinstance(base, Instance):
                    external = external or base is EXTERNAL or isinstance(base, Carrier)
                    unknown = unknown or base is UNKNOWN
                    others += [] if base in (EXTERNAL, UNKNOWN) else [base]
                    continue
                above = ancestry(r, base.decl)
                external = external or above.external or not base.decl.is_ours
                unknown = unknown or above.unknown
                others += above.others
                for ancestor, env in above.classes.items():
                    if ancestor not in parts:
                        # A shared ancestor comes after all of its heirs.
                        own = base.env if not env else substitute_env(r, env, base.env)
                        classes[ancestor] = classes.pop(ancestor, ()) or own
    return Ancestry(classes, external, unknown, tuple(others))


def _merged(decl: Decl) -> list[Decl]:
    """A type and the interfaces of the same name that add to it."""
    binding = decl.binding
    if binding.kind not in CLASS_KINDS or not binding.name:
        return [decl]
    namesakes = [Decl(decl.unit, number) for number in decl.scope.names.get(binding.name, ())]
    return [decl] + [
        other
        for other in namesakes
        if other != decl
        and other.binding.kind in CLASS_KINDS
        and "interface" in (binding.kind, other.binding.kind)
    ]


def derives(r: Context, decl: Decl, ancestor: Decl) -> bool:
    return ancestor in ancestry(r, decl).classes
