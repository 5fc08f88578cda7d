"""Calls: which signature is meant, what it returns, and what it expects of its arguments."""

from collections.abc import Iterator

from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import ANY_SPACE, CALLABLE, NONE, Call, Member, Name
from lodemap_index.resolve import applicability, boundary
from lodemap_index.resolve.application import Application, best_overloads
from lodemap_index.resolve.callees import callees, visible_parameters
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.standard import sketched_members
from lodemap_index.resolve.values import (
    EXTERNAL,
    EXTERNAL_NAME,
    NOTHING,
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Instance,
    LibraryContainer,
    LibraryValue,
    Opaque,
    Resolution,
    Unit,
    Values,
    Variable,
    combine,
    union,
)
from lodemap_index.resolve.visibility import follow

_MOST_TIED = 4


def _chooses(unit: Unit) -> bool:
    return unit.language.overloads or unit.language.semantics.static_types


def call_of(unit: Unit, expr: int) -> Call | None:
    """The call whose arguments choose among the overloads that a name stands for."""
    head = unit.exprs[expr] if _chooses(unit) and expr != NONE else None
    call = (
        unit.exprs[head.applied]
        if isinstance(head, Name | Member) and head.applied != NONE
        else None
    )
    return call if isinstance(call, Call) else None


def signatures_called(r: Context, unit: Unit, call: Call) -> list[Decl]:
    """Different overloads that fit equally well. One that is declared twice counts once."""
    found: list[Decl] = []
    for option in best_overloads(r, unit, call):
        if option.signature and not any(
            option.signature.binding.shape == other.binding.shape for other in found
        ):
            found.append(option.signature)
    return found


def chosen(r: Context, unit: Unit, call: Call, resolved: Resolution) -> Resolution:
    if unit.language.extension_hint and resolved.decls and all(map(_is_added, resolved.decls)):
        # A library may have an overload that, unlike ours, takes these arguments.
        options = best_overloads(r, unit, call)
        if options and not any(option.has_room() for option in options):
            return Resolution(suspects=tuple(resolved.decls))
    best = signatures_called(r, unit, call)
    hits = tuple([hit for hit in resolved.hits if hit.decl in best])
    if len(best) > 1 and any(not hit.decl.is_installed for hit in hits):
        return Resolution(suspects=tuple([hit.decl for hit in hits]))
    return resolved._replace(hits=hits) if hits else resolved


def with_chosen_first(r: Context, unit: Unit, expr: int, resolved: Resolution) -> Resolution:
    """An installed function's overloads are one thing, but may lie in different files."""
    if len(resolved.hits) < 2 or resolved.decls:
        return resolved
    head = unit.exprs[expr]
    applied = head.applied if isinstance(head, Name | Member) else NONE
    if applied == NONE or not isinstance(call := unit.exprs[applied], Call):
        return resolved
    runs = {a.signature for a in applications(r, unit, call) if isinstance(a, Application)}
    return resolved._replace(hits=tuple(sorted(resolved.hits, key=lambda h: h.decl not in runs)))


def _is_added(decl: Decl) -> bool:
    owner = decl.owner
    return decl.binding.kind == "method" and owner is not None and owner.binding.kind == "extension"


def applications(r: Context, unit: Unit, call: Call) -> Iterator[Application | Opaque]:
    if _chooses(unit) and (best := best_overloads(r, unit, call)):
        are_many = len({option.signature for option in best}) > _MOST_TIED
        yield from best[:1] if are_many and not applicability.is_known(r, unit.language) else best
        return
    for callee in callees(r, r.value(unit, call.callee), call.constructs):
        if isinstance(callee, Opaque):
            yield callee
            continue
        signatures = callee.function.signatures if callee.function else (None,)
        if len(signatures) == 1:
            yield Application(r, unit, call, callee, signatures[0])
            continue
        options = [Application(r, unit, call, callee, signature) for signature in signatures]
        options = [option for option in options if option.has_room()] or options
        yield next((option for option in options if len(options) > 1 and option.fits()), options[0])


def returned(r: Context, unit: Unit, call: Call) -> Values:
    if call.callee != NONE and getattr(unit.exprs[call.callee], "space", ANY_SPACE) == CALLABLE:
        hits = r.resolve(unit, call.callee).hits
        if hits and hits[0].decl.binding.kind == "field":  # A field that is its own accessor.
            return r.value(unit, call.callee)
    if call.constructs and unit.language.semantics.static_types:
        made = r.value(unit, call.callee)
        if len(made) == 1 and isinstance(made[0], LibraryValue):
            return made
    parts = []
    for applied in applications(r, unit, call):
        if isinstance(applied, Application):
            made, runs = applied.result(), applied.runs
            if (
                unit.is_ours
                and runs
                and runs.is_installed
                and not _is_sketched(r, unit, call, runs)
            ):
                made = boundary.returned(r, unit, call, runs, applied.env, made)
            parts.append(made)
        else:
            parts.append(boundary.guessed(r, unit, call) if applied is EXTERNAL else UNKNOWN_VALUES)
    return union(parts)


def _is_sketched(r: Context, unit: Unit, call: Call, runs: Decl) -> bool:
    """Whether the prelude knows it to give anything, as `JSON.parse` and `require` do."""
    language = unit.language
    if not language.computed_types or not r.program.installed(language).is_standard(runs.unit.path):
        return False
    name: str = getattr(unit.exprs[call.callee], "name", "")
    is_bare = isinstance(unit.exprs[call.callee], Name)
    listed = prelude_scope(r.unit(PRELUDE, language)).names
    return name in (listed if is_bare else sketched_members(r, language))


def expected(r: Context, unit: Unit, call: Call, position: int, entry: int = NONE) -> Values:
    """What a call expects of an argument. A library may call back with anything that it holds."""
    return union(
        applied.expectation(position, entry)
        if isinstance(applied, Application)
        else (LibraryContainer(),)
        if applied is EXTERNAL
        else UNKNOWN_VALUES
        for applied in applications(r, unit, call)
    )


def keyword(r: Context, unit: Unit, call: Call, name: str) -> Resolution:
    """The parameter, or the field, that a keyword argument names."""
    resolutions = []
    for callee in callees(r, r.value(unit, call.callee), call.constructs):
        if isinstance(callee, Opaque):
            resolutions.append(EXTERNAL_NAME if callee is EXTERNAL else UNRESOLVED)
            continue
        signatures = callee.function.signatures if callee.function else ()
        if unit.language.overloads:
            signatures = tuple([s for s in signatures if s in signatures_called(r, unit, call)])
        listed = [p for signature in signatures for p in visible_parameters(signature, False)]
        named = [
            p for p in listed if p.binding.name == name and not p.binding.flags & Flag.KEYWORD_REST
        ]
        if named and callee.makes and (field := _own_field(r, callee.makes, named[0])).hits:
            resolutions.append(field)
        elif named:
            resolutions += [follow(r, parameter.unit, [parameter.number]) for parameter in named]
        elif any(p.binding.flags & Flag.KEYWORD_REST and p.is_ours for p in listed):
            resolutions.append(UNRESOLVED)
        elif callee.makes is not None and (signatures or not callee.function):
            resolutions.append(r.member((callee.makes,), name))
        elif callee.function and boundary.may_pass_on(r, callee.function, listed):
            resolutions.append(UNRESOLVED)
    return combine(resolutions) if resolutions else EXTERNAL_NAME


def _own_field(r: Context, makes: Instance | Variable, parameter: Decl) -> Resolution:
    """A record of ours has a constructor of its own, though only a library's base spells one."""
    if not parameter.is_installed or not makes.decl.is_ours:
        return NOTHING
    found = r.member((makes,), parameter.binding.name)
    is_field = any(d.binding.kind == "field" and d.binding.type != NONE for d in found.decls)
    return found if is_field else NOTHING
