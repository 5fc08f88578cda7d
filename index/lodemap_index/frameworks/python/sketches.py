"""Values for the queries that an ORM generates, from the classes nested in Python's prelude.

`Book.objects` is a `Manager[Book, BookQuerySet, Book, BookManager]`. A member of it is that of our
own classes if they have it. Else its type is the prelude's, and its declaration the library's.
"""

from collections.abc import Callable, Iterable, Sequence

from lodemap_index.frameworks.python.names import found_at
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import Call
from lodemap_index.resolve import members
from lodemap_index.resolve.class_members import in_classes, own_members
from lodemap_index.resolve.context import prelude_scope
from lodemap_index.resolve.generics import applied, concrete
from lodemap_index.resolve.values import (
    UNRESOLVED,
    Decl,
    Function,
    Hit,
    Instance,
    Resolution,
    Unit,
    Value,
    Values,
    combine,
    our_declarations,
)
from lodemap_index.wiring.code import Code

OwnMember = Callable[[Code, Value, str], Resolution | None]


def sketch(code: Code, name: str, *arguments: Values) -> Instance:
    """Of a class such as `_django.QuerySet`."""
    prelude = code.r.unit(PRELUDE, PYTHON)
    outer, inner = name.split(".")
    holder = Decl(prelude, prelude_scope(prelude).names[outer][0])
    decl = Decl(prelude, own_members(holder, inner, False)[0])
    return Instance(decl, applied(code.r, decl, arguments))


def sketch_name(value: Value | Decl) -> str:
    """Empty for any other value or class."""
    decl = value.decl if isinstance(value, Instance) else value
    if not isinstance(decl, Decl) or decl.unit.path != PRELUDE or decl.owner is None:
        return ""
    return f"{decl.owner.binding.name}.{decl.binding.name}"


def held(value: Instance, position: int) -> Values:
    return value.env[position][1] if position < len(value.env) else ()


def list_of(code: Code, values: Values) -> Instance:
    decl = code.r.builtin(PYTHON, "list")
    return Instance(decl, applied(code.r, decl, [values]))


def instances_in(code: Code, values: Values) -> list[Instance]:
    return [value for value in concrete(code.r, values) if isinstance(value, Instance)]


def installed_classes(code: Code, value: Instance, paths: Iterable[str]) -> Iterable[Instance]:
    """As the file of the value's model would import them."""
    near = [decl.unit for decl in our_declarations([value])] or [
        code.r.unit(path, PYTHON) for path in code.files(PYTHON.name, "django")[:1]
    ]
    for path in paths if near else ():
        yield from map(Instance, found_at(code, near[0], path).installed[:1])


def sketched_member(
    code: Code, value: Instance, name: str, installed: Iterable[Instance]
) -> Resolution:
    """What none of them has stays open: any library may have added it."""
    r = code.r
    sketched = in_classes(r, value, name, value, False)
    found = (in_classes(r, each, name, value, False) for each in installed)
    if hits := next(filter(None, ([h for h in e.hits if not h.decl.is_ours] for e in found)), None):
        values = r.values_of(sketched) if sketched.hits else None
        return Resolution(tuple([hit._replace(held=values) for hit in hits]))
    return sketched if sketched.hits else UNRESOLVED


def takes_fields(code: Code, unit: Unit, call: Call) -> bool:
    """Whether a call is of a sketched method whose other keywords are its model's fields."""
    methods = [v.signatures[0] for v in code.r.value(unit, call.callee) if isinstance(v, Function)]
    sketched = [method for method in methods if method.owner and sketch_name(method.owner)]
    last = [each.unit.bindings[each.binding.params[-1]] for each in sketched]
    return any(each.flags & Flag.KEYWORD_REST and each.name == "fields" for each in last)


def plain_member(code: Code, receiver: Value, name: str) -> Resolution:
    """As the resolver finds it by itself."""
    return members.member(code.r, (receiver,), name)


def holding(decls: Sequence[Decl], values: Values) -> Resolution:
    return Resolution(tuple([Hit(decl, (), True, held=values) for decl in decls]))


def with_values(found: Resolution, values: Values) -> Resolution:
    decls = [hit.decl for hit in found.hits]
    return holding(decls, values) if decls else Resolution((), values)


def by_receiver(
    code: Code, receivers: Values, name: str, found: Resolution, own: OwnMember
) -> Resolution:
    """A framework's member for the receivers that it knows, and the usual one for the others."""
    each = {receiver: own(code, receiver, name) for receiver in receivers}
    known = [resolved for resolved in each.values() if resolved is not None]
    if not known:
        return found
    others = tuple([receiver for receiver, resolved in each.items() if resolved is None])
    return combine([*known, code.r.member(others, name)] if others else known)
