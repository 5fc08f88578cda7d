"""Find the overload that a call runs, also where overloads are all one thing to the resolver."""

import contextlib

from lodemap_index.model.exprs import NONE, Call
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.application import Application
from lodemap_index.resolve.calls import applications
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.values import Decl, Unit


def called_overload(r: Resolver, unit: Unit, site: Site) -> Decl | None:
    if site.role != Role.CALL:
        return None
    applied = getattr(unit.exprs[site.node], "applied", NONE)
    with contextlib.suppress(IndexError):  # A name that does not point at its call precedes it.
        call = unit.exprs[site.node + 1 if applied == NONE else applied]
        if isinstance(call, Call) and call.callee == site.node:
            options = applications(r, unit, call)
            return next((each.signature for each in options if isinstance(each, Application)), None)
    return None
