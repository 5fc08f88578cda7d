"""pytest's fixtures, which tests and other fixtures ask for by naming a parameter."""

from collections.abc import Sequence

from lodemap_index.languages.python.modules import CONFTEST
from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import NONE, Either, Member, Module, Name, Project, Self
from lodemap_index.model.facts import Role

_MOST_CONFTESTS = 4


def _key(name: str) -> str:
    return f"(fixture){name}"


def link(w: PythonWalker, index: int, decorators: Sequence[str]) -> None:
    function = w.bindings[index]
    is_fixture, scope = "fixture" in decorators, w.scopes[function.scope]
    if is_fixture:
        scope.names[_key(function.name)] = [index]
    elif not function.name.startswith("test") or scope.kind == "function" or "patch" in decorators:
        return
    for parameter in [w.bindings[number] for number in function.params]:
        if not parameter.flags:
            # A fixture that overrides another may ask for that one, by its own name.
            fixture = _lookup(
                w,
                parameter.name,
                in_file=parameter.name != function.name,
                in_class=scope.kind == "members",
            )
            w.sites[parameter.name][:0] = parameter.at, parameter.end, fixture, Role.READ
            parameter.value = w.add(Project(w.add(Project(fixture, "result")), "pointee"))


def _lookup(w: PythonWalker, name: str, in_file: bool, in_class: bool) -> int:
    """The nearest fixture of a name. One from a plugin, or an imported one, stays unknown."""
    key = _key(name)
    places = [w.add(Member(w.add(Self(w.owner)), key))] if in_file and in_class else []
    places += [w.add(Name(key, MODULE_SCOPE, 0))] if in_file else []
    places += [w.add(Member(w.add(Module(f"{CONFTEST}{n}")), key)) for n in range(_MOST_CONFTESTS)]
    found = w.add(Member(NONE, key))
    for place in reversed(places):
        found = w.add(Either(place, place, found))
    return found
