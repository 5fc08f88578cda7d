"""What passes between our code and a library's, where the library's own types do not say.

A library can return our values only if it was given some. So what it leaves untyped is *external*
if it has nothing of ours, and *unknown* otherwise, whether or not it is installed.
"""

from collections.abc import Iterable

from lodemap_index.model.declarations import CLASS_KINDS, MODULE_BINDING, Flag
from lodemap_index.model.exprs import NONE, Call, Member, Name, Super
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.ancestry import derives, extended_by
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.standard import stand_in
from lodemap_index.resolve.structural_types import satisfies
from lodemap_index.resolve.values import (
    EXTERNAL,
    EXTERNAL_VALUES,
    UNKNOWN,
    UNKNOWN_VALUES,
    Decl,
    Env,
    Function,
    Instance,
    LibraryContainer,
    LibraryValue,
    Meta,
    Opaque,
    Resolution,
    Unit,
    Value,
    Values,
    our_declarations,
    union,
)


def guessed(r: Context, unit: Unit, call: Call) -> Values:
    """The result of a library's function that cannot be read."""
    given = _given(r, unit, call)
    if given is None:
        return EXTERNAL_VALUES
    if given.held:
        callee = unit.exprs[call.callee]
        # In C# and Go, a function's name has a capital too.
        is_named = isinstance(callee, Name | Member) and callee.name[:1].isupper()
        is_class = is_named and not unit.language.semantics.static_types
        return (given,) if call.constructs or is_class else UNKNOWN_VALUES
    return (given,)


def _given(r: Context, unit: Unit, call: Call) -> LibraryContainer | None:
    """What a call may hand over of ours; None if it is nothing for certain."""
    given = union([r.value(unit, arg) for arg in call.args + call.type_args])
    callbacks = tuple([value for value in given if isinstance(value, Function)])
    if held := our_declarations([*given, *(r.project(callbacks, "result") if callbacks else ())]):
        return LibraryContainer(tuple(held))
    return LibraryContainer() if UNKNOWN in given or call.spreads else None


def returned(r: Context, unit: Unit, call: Call, runs: Decl, env: Env, made: Values) -> Values:
    """The result of an installed function or class, as our code has to take it."""
    if (sketch := stand_in(r, runs)) is not None:
        return union([made, UNKNOWN_VALUES]) if _gives_anything(r, sketch) else made
    if any(isinstance(value, Opaque) for value in made):
        rest = UNKNOWN_VALUES if may_hold_ours(env) else guessed(r, unit, call)
        made = union([tuple([value for value in made if not isinstance(value, Opaque)]), rest])
    # What the standard library says it returns is made anew; what it constructs may wrap ours.
    wrappers = [v for v in made if _may_wrap(r, v, runs.binding.kind in CLASS_KINDS)]
    if not wrappers:
        return made
    given = _given(r, unit, call) or (LibraryContainer() if may_hold_ours(env) else None)
    return _holding(made, wrappers, given) if given else made


def _gives_anything(r: Context, sketch: Decl) -> bool:
    """As `import_module` does, whose module may well be ours."""
    if sketch.binding.kind != "variable":
        return False
    return r.project(r.value(sketch.unit, sketch.binding.value), "result") == UNKNOWN_VALUES


def read(r: Context, resolved: Resolution, values: Values) -> Values:
    """The values of a name, which may be an installed variable or field."""
    hits = resolved.hits
    if not hits or UNKNOWN in resolved.rest or not all(hit.decl.is_installed for hit in hits):
        return values
    wrappers = [value for value in values if _may_wrap(r, value, False)]
    if not wrappers and UNKNOWN not in values:
        return values
    if any(may_hold_ours(hit.env) for hit in hits):
        return _holding(values, wrappers, LibraryContainer())
    return union([(EXTERNAL if value is UNKNOWN else value,) for value in values])


def _may_wrap(r: Context, value: Value, is_constructed: bool) -> bool:
    """Whether an installed class's value may hold ours, though its type does not show it."""
    if not isinstance(value, Instance) or not value.decl.is_installed or may_hold_ours(value.env):
        return False
    unit = value.decl.unit
    is_standard = not is_constructed and r.program.installed(unit.language).is_standard(unit.path)
    return not is_standard and not unit.language.semantics.static_types


def _holding(values: Values, wrappers: list[Value], given: LibraryContainer) -> Values:
    """As `Mock(spec=Cart)` and `Cart.query` do. It is kept as a last type argument."""
    return tuple(
        Instance(v.decl, (*v.env, (Decl(v.decl.unit, MODULE_BINDING), (given,))), v.items)
        if isinstance(v, Instance) and v in wrappers
        else v
        for v in values
    )


def expected(wanted: Values) -> Values:
    """What an installed parameter asks for. Where it takes anything, that is no type of ours."""
    return tuple([LibraryContainer() if value is UNKNOWN else value for value in wanted])


def may_pass_on(r: Context, method: Function, parameters: Iterable[Decl]) -> bool:
    """Whether an installed method's other keywords may be ours, as `filter_by(slug=...)` is."""
    unit = method.signatures[0].unit
    return (
        any(each.is_installed and each.binding.flags & Flag.KEYWORD_REST for each in parameters)
        and may_hold_ours(method.env)
        and not r.program.installed(unit.language).is_standard(unit.path)
    )


def undeclared(r: Context, instance: Instance) -> Resolution:
    """A member that an installed class lacks: a subclass's, or one of something that it wraps."""
    values = UNKNOWN_VALUES if may_hold_ours(instance.env) else EXTERNAL_VALUES
    if instance.decl.unit.language.semantics.static_types:
        return Resolution((), values)
    wrapped = [v for _, held in instance.env for v in held if isinstance(v, LibraryContainer)]
    return Resolution((), values, suspects=(instance.decl, *our_declarations(wrapped)))


def may_hold_ours(env: Env) -> bool:
    return _may_be_ours(value for _, held in env for value in held)


def _may_be_ours(values: Iterable[Value]) -> bool:
    pending, seen = list(values), set()
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        match value:
            case Instance(decl, env) if not decl.is_ours:
                pending += [inner for _, held in env for inner in held]
            case Meta(instance):
                pending.append(instance)
            case LibraryValue(_, args):
                pending += [inner for held in args for inner in held]
            case _ if value is UNKNOWN or isinstance(value, LibraryContainer):
                return True
            case _ if our_declarations([value]):
                return True
    return False


def open_receivers(r: Context, unit: Unit, site: Site, resolved: Resolution) -> tuple[Decl, ...]:
    """The classes on which an installed member is used, whose heirs' overrides the use may run.

    Not the standard library's own: few dictionaries are our kind of dictionary.
    """
    hits = [hit for hit in resolved.hits if hit.decl.is_installed and hit.env]
    if not hits or site.role == Role.KEY:
        return ()
    use = unit.exprs[site.node]
    if isinstance(use, Member) and use.base != NONE and isinstance(unit.exprs[use.base], Super):
        return ()
    is_standard = r.program.installed(unit.language).is_standard
    values = [value for hit in hits if hit.decl.is_member for value in concrete(r, hit.env[-1][1])]
    classes = dict.fromkeys(value.decl for value in values if isinstance(value, Instance))
    return tuple([decl for decl in classes if decl.is_ours or not is_standard(decl.unit.path)])


def overrides_for(r: Context, member: Decl, receivers: Iterable[Decl]) -> bool:
    owner = member.owner
    if owner is None or not member.is_ours or not member.is_member:
        return False
    wholes = extended_by(r, owner)
    if owner.unit.language.structural:  # Embedding overrides nothing.
        interfaces = [each for each in receivers if each.binding.kind == "interface"]
        return any(satisfies(r, whole, each) for each in interfaces for whole in wholes)
    return any(whole != each and derives(r, whole, each) for each in receivers for whole in wholes)
