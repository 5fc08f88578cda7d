"""The classes that a middleware's name stands for, by the kernel or by `bootstrap/app.php`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lodemap_index.frameworks.php.laravel.groups import Group
from lodemap_index.frameworks.php.laravel.names import is_class, items, method_of, pairs
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.strings import string

_EVERY_ROUTE = ""
_TABLES = ("$middlewareGroups", "$routeMiddleware", "$middlewareAliases")
_NAMING = ("group", "appendToGroup", "prependToGroup", "aliasMiddleware", "pushMiddlewareToGroup")


@remembered
def _named(code: Code) -> dict[str, list[Term]]:
    found: dict[str, list[Term]] = defaultdict(list)
    words = [table[1:] for table in _TABLES]
    paths = code.files("php", *words, "aliasMiddleware", "pushMiddlewareToGroup")
    paths += [path for path in code.files("php", "withMiddleware") if path.endswith("app.php")]
    tables = []
    for each in code.find(paths, "assignment"):
        if each.parts[0].text == "$middleware":
            found[_EVERY_ROUTE] += items(code, each.value)
        elif each.parts[0].text in _TABLES:
            tables += pairs(code, each.value)
    for call in code.find(paths, "call"):
        is_setting = call.path.endswith("app.php") and call.receiver is not None
        given = [each.value if each.kind == "pair" else each for each in call.parts[1:]]
        if is_setting and call.text == "alias":
            tables += pairs(code, call.argument(0))
        elif is_setting and call.text in ("web", "api", "append", "prepend", "use"):
            key = call.text if call.text in ("web", "api") else _EVERY_ROUTE
            found[key] += items(code, *[each for each in given if each != call.keyword("remove")])
        elif call.text in _NAMING and (is_setting or call.text != "group") and given[1:]:
            found[string(code, given[0])] += items(code, *given[1:])
    for pair in tables:
        found[pair.text] += items(code, pair.value)
    return found


def _classes(code: Code, given: Iterable[Term | str], seen: set[str]) -> Iterator[Decl]:
    for each in given:
        if isinstance(each, Term) and (is_class(each) or each.kind == "call"):
            yield from code.decls(each.receiver)[:1]
            continue
        name = (each if isinstance(each, str) else string(code, each)).partition(":")[0]
        if name not in seen:
            seen.add(name)
            yield from _classes(code, _named(code).get(name, ()), seen)


@remembered
def run_before(code: Code, group: Group) -> tuple[Decl, ...]:
    """Each class, and its method that is run."""
    excluded = set(_classes(code, group.excluded, set()))
    classes = [
        c for c in _classes(code, (_EVERY_ROUTE, *group.middleware), set()) if c not in excluded
    ]
    return (*classes, *filter(None, (method_of(code, each, "handle") for each in classes)))


@remembered
def asked_for(code: Code, controller: Decl) -> tuple[Term, ...]:
    """By a controller itself, for any of its actions."""
    holder = code.term_of(controller) if code.mentions(controller.unit.path, "middleware") else None
    given: list[Term | None] = []
    for term in holder.walk() if holder else ():
        if term.kind == "function" and term.text == "middleware":
            listed = items(code, *flow.returns(term))
            given += [each.argument(0) if each.text == "Middleware" else each for each in listed]
        elif term.kind == "call" and term.text == "middleware":
            given.append(term.argument(0))
    return tuple(items(code, *given))
