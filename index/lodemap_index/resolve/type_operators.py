"""Compute the types that are written in terms of others.

    type Output<S> = S extends Schema<infer T> ? T : never

Here `S` is not known yet, so the alias denotes a `Deferred` value. `Output<typeof User>` puts the
schema in place of `S` (`generics.py`), which has the value computed again: `inference.py` finds
`T`, and `assignability.py` the branch. Where that cannot tell, both branches count. Inside a
generic function an operand may never be known, and the type is then *assumed* from its bound.
"""

import re
from itertools import product
from math import prod

from msgspec.structs import replace

from lodemap_index.model.exprs import NONE, Conditional, KeysOf, Lookup, Mapped, Template
from lodemap_index.resolve.assignability import Verdict, accepts, primitive
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import applied, concrete, rebound, substitute
from lodemap_index.resolve.structural_inference import StructuralSolver
from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    UNRESOLVED,
    Const,
    Decl,
    Deferred,
    Env,
    Function,
    Instance,
    Intersection,
    Meta,
    Value,
    Values,
    Variable,
    free_in,
    is_open,
    union,
)

_DEEPEST_OPERAND = 24
_MOST_SPREAD = 64
_MOST_STRINGS = 256
_LONGEST_STRING = 400
_MOST_HOLES = 4


def computed(r: Context, value: Deferred, assumes: bool) -> Values:
    """Unless it `assumes`, the value itself where an operand is not known yet."""
    if value.summary.depth > _DEEPEST_OPERAND:
        return UNKNOWN_VALUES
    match operator := value.unit.exprs[value.expr]:
        case Lookup():
            found = _lookup(r, value, operator, assumes)
        case KeysOf():
            found = _keys(r, value, operator, assumes)
        case Conditional():
            found = _conditional(r, value, operator, assumes)
        case Mapped():
            found = _mapped(r, value, operator, assumes)
        case Template():
            found = _template(r, value, operator, assumes)
        case _:
            found = UNKNOWN_VALUES
    return (value,) if found is None else found


def _operand(r: Context, value: Deferred, expr: int, more: Env = ()) -> Values:
    return substitute(r, r.value(value.unit, expr), more + value.env)


def _waits(*operands: Values) -> bool:
    return any(is_open(value) for values in operands for value in values)


def _bounds(r: Context, values: Values, depth: int = 0) -> Values:
    """As `concrete`, but constants and intersections stay."""
    parts: list[Values] = []
    for value in values if depth < 8 else UNKNOWN_VALUES:
        if isinstance(value, Variable) and value.decl.binding.kind == "type parameter":
            parts.append(_bounds(r, r.value(value.decl.unit, value.decl.binding.type), depth + 1))
        elif isinstance(value, Deferred):
            parts.append(_bounds(r, r.project((value,), "assumed"), depth + 1))
        else:
            parts.append(tuple(concrete(r, (value,))) if is_open(value) else (value,))
    return union(parts)


def _lookup(r: Context, value: Deferred, operator: Lookup, assumes: bool) -> Values | None:
    base, keys = _operand(r, value, operator.base), _operand(r, value, operator.key)
    if _waits(base, keys) and not assumes:
        return None
    base, parts = _bounds(r, base), []
    for key in _bounds(r, keys) if base else ():
        name = key.text if isinstance(key, Const) and not key.text.isdigit() else ""
        found = r.member(base, name) if name else UNRESOLVED
        is_known = found.hits or not found.open
        parts.append(r.values_of(found) if is_known else r.project(base, "item", (key,)))
    return union(parts)


def _keys(r: Context, value: Deferred, operator: KeysOf, assumes: bool) -> Values | None:
    base = _operand(r, value, operator.base)
    if not _waits(base):
        return r.project(base, "keys")
    return union([r.project(_bounds(r, base), "keys"), UNKNOWN_VALUES]) if assumes else None


def _mapped(r: Context, value: Deferred, operator: Mapped, assumes: bool) -> Values | None:
    """Over a type parameter's keys, it maps each of its options, and an array's items."""
    holder = Decl(value.unit, operator.holder)
    if operator.source == NONE:
        return (Instance(holder, value.env),)
    written, sources = r.value(value.unit, operator.source), _operand(r, value, operator.source)
    is_shaped = Instance | Intersection | Meta | Variable | Deferred
    if sources and not any(isinstance(each, is_shaped) or is_open(each) for each in sources):
        return sources  # Its members are no better known than theirs.
    variable = written[0].decl if len(written) == 1 and isinstance(written[0], Variable) else None
    if variable is None or not operator.takes_all:
        return (Instance(holder, value.env),)
    if _waits(sources) and not assumes:
        return None
    parts = []
    for source in sources:
        one = replace(value, env=rebound(value.env, variable, (source,)))
        if primitive(source) or isinstance(source, Function) or source is UNKNOWN:
            parts.append(source)
        elif isinstance(source, Instance) and _is_sequence(r, source) and operator.renamed == NONE:
            parts.append(source if operator.copies else _mapped_items(r, one, operator, source))
        else:
            parts.append(Instance(holder, one.env))
    return union([tuple(parts)])


def _is_sequence(r: Context, value: Instance) -> bool:
    language = value.decl.unit.language
    return value.decl == r.builtin(language, language.sequence)


def _mapped_items(r: Context, value: Deferred, operator: Mapped, source: Instance) -> Instance:
    language, variable = value.unit.language, Decl(value.unit, operator.variable)
    keys: list[Value] = [Instance(r.builtin(language, "Number"))]
    if source.items is not None:
        keys = [Const(str(position), language) for position in range(len(source.items))]
    items = tuple([_operand(r, value, operator.template, ((variable, (key,)),)) for key in keys])
    env = applied(r, source.decl, [union(items)])
    return Instance(source.decl, env, None if source.items is None else items)


def _conditional(
    r: Context, value: Deferred, operator: Conditional, assumes: bool
) -> Values | None:
    checked = _operand(r, value, operator.checked)
    if _waits(checked) and not assumes:
        return None
    if operator.spread == NONE or not checked:
        return _branch(r, value, operator, checked, assumes)
    variable, parts = Decl(value.unit, operator.spread), list[Values]()
    if (filtered := _filtered(r, value, operator, checked)) is not None:
        return filtered
    for option in checked:
        one = replace(value, env=rebound(value.env, variable, (option,)))
        found = _branch(r, one, operator, (option,), assumes)
        parts.append((one,) if found is None else found)
        if len(parts) > _MOST_SPREAD and not all(isinstance(v, Const) for v in parts[-1]):
            kept = union(parts)
            if sum(not isinstance(each, Const) for each in kept) > _MOST_SPREAD:
                return union([kept, UNKNOWN_VALUES])
    return union(parts)


def _filtered(r: Context, value: Deferred, operator: Conditional, checked: Values) -> Values | None:
    """A short cut for `Exclude` and `Extract` of names, of which there may be hundreds."""
    unit = value.unit
    if len(checked) < 2 or not all(isinstance(each, Const) for each in checked):
        return None
    own = (Variable(Decl(unit, operator.spread)),)
    then, otherwise = r.value(unit, operator.then), r.value(unit, operator.otherwise)
    if (then, otherwise) not in (((), own), (own, ())) or operator.inferred:
        return None
    wanted = set(_operand(r, value, operator.wanted))
    if not all(isinstance(each, Const) for each in wanted):
        return None
    return tuple([each for each in checked if (each in wanted) == bool(then)])


def _branch(
    r: Context, value: Deferred, operator: Conditional, checked: Values, assumes: bool
) -> Values | None:
    unknowns = [Decl(value.unit, number) for number in operator.inferred]
    written = value.unit.exprs[operator.wanted] if operator.wanted != NONE else None
    if isinstance(written, Template):
        verdict, solved = _match_template(r, value, written, checked)
        is_settled = not _waits(checked)
    else:
        wanted = _operand(r, value, operator.wanted)
        solver = StructuralSolver(r, unknowns)
        if unknowns:
            solver.match(wanted, _bounds(r, checked))
        solver.finish()
        solved = solver.solved
        limits = [(each, _operand(r, value, each.binding.type)) for each in unknowns]
        wanted = substitute(r, wanted, tuple(limits))
        verdict = _verdict(r, operator, wanted, checked, bool(solved))
        is_settled = not free_in(wanted) and not free_in(checked)
        if _waits(wanted) and not assumes:
            return None
    if verdict is None and not is_settled and not assumes:
        return None
    if verdict is None and operator.recurs:
        return UNKNOWN_VALUES  # Following both branches might never end.
    inferred = tuple([(each, solved.get(each, UNKNOWN_VALUES)) for each in unknowns])
    branches = {True: [operator.then], False: [operator.otherwise]}
    return union(
        (Intersection(()),)
        if branch == NONE and value.is_part
        else _operand(r, value, branch, inferred)
        for branch in (branches[True] + branches[False] if verdict is None else branches[verdict])
    )


def _verdict(
    r: Context, operator: Conditional, wanted: Values, checked: Values, has_matched: bool
) -> Verdict:
    if UNKNOWN in wanted:
        # Unless `any` is written, it may only be a type that could not be worked out.
        return True if operator.wanted == NONE or has_matched or not checked else None
    if operator.checked == NONE:
        return False  # As in `unknown extends T`.
    if not checked:  # It is a null, or `never`.
        return True if not wanted else False if operator.spread != NONE else None
    verdict = accepts(r, wanted, checked)
    return None if verdict and operator.is_rough else verdict


def _match_template(
    r: Context, value: Deferred, template: Template, checked: Values
) -> tuple[Verdict, dict[Decl, Values]]:
    language = value.unit.language
    if len(checked) != 1 or not isinstance(given := checked[0], Const):
        is_known = all(isinstance(each, Instance | Function | Meta) for each in checked)
        return False if is_known else None, {}
    holes = [_operand(r, value, hole) for hole in template.holes]
    if len(holes) > _MOST_HOLES or len(given.text) > _LONGEST_STRING:
        return None, {}
    pattern = re.escape(template.texts[0])
    for position, (hole, text) in enumerate(zip(holes, template.texts[1:], strict=True)):
        listed = [re.escape(each.text) for each in hole if isinstance(each, Const)]
        # A hole that another follows at once takes one character.
        free = "." if not text and position + 1 < len(holes) else ".*?"
        pattern += f"({'|'.join(listed) if len(listed) == len(hole) else free}){re.escape(text)}"
    if (found := re.fullmatch(pattern, given.text)) is None:
        return False, {}
    return True, {
        hole[0].decl: (Const(text, language),)
        for hole, text in zip(holes, found.groups(), strict=True)
        if len(hole) == 1 and isinstance(hole[0], Variable)
    }


def _template(r: Context, value: Deferred, operator: Template, assumes: bool) -> Values | None:
    holes, language = [_operand(r, value, hole) for hole in operator.holes], value.unit.language
    if _waits(*holes) and not assumes:
        return None
    options = [[each.text for each in hole if isinstance(each, Const)] for hole in holes]
    is_listed = list(map(len, options)) == list(map(len, holes))
    if is_listed and prod(map(len, options)) <= _MOST_STRINGS:
        texts = [
            "".join(a + b for a, b in zip(operator.texts, (*chosen, ""), strict=True))
            for chosen in product(*options)
        ]
        if all(len(text) <= _LONGEST_STRING for text in texts):
            return tuple([Const(text, language) for text in dict.fromkeys(texts)])
    return (Instance(r.builtin(language, language.string)),)
