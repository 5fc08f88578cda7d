"""The routes that `Route::resource` and its kin stand for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodemap_index.frameworks.php.laravel.names import pairs, texts
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.inflection import singular
from lodemap_index.wiring.strings import string

KINDS = ("resource", "apiResource", "singleton", "apiSingleton")
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "/create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "/edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}


class Action(NamedTuple):
    methods: Sequence[str]
    path: str
    method_name: str
    route_name: str


def actions(
    code: Code, kind: str, written: str, attributes: Sequence[tuple[str, Sequence[Term]]]
) -> Iterator[Action]:
    """`written` is such as `admin/books.pages`."""
    options, is_single = dict(attributes), kind.lower().endswith("singleton")
    prefix, _, name = written.strip("/").rpartition("/")
    keys, names = (_table(code, attributes, key) for key in ("parameter", "name"))
    *parents, last = name.split(".")

    def with_key(word: str) -> str:
        return f"{word}/{{{keys.get(word, singular(word)).replace('-', '_')}}}"

    for action in _wanted(code, kind, options):
        methods, is_member, ending = _ACTIONS[action]
        is_shallow = is_member and "shallow" in options
        above = [] if is_shallow else [with_key(parent) for parent in parents]
        path = "/".join([prefix, *above, with_key(last) if is_member and not is_single else last])
        stem = names.get("", last if is_shallow else name)
        own = ".".join([*texts(code, *options.get("as", ())), stem, action])
        yield Action(methods, path + ending, action, names.get(action, own).strip("."))


def _wanted(code: Code, kind: str, options: dict[str, Sequence[Term]]) -> list[str]:
    found = list(_ACTIONS)
    if kind.lower().endswith("singleton"):
        found = ["show", "edit", "update"]
        found += ["create", "store"] if "creatable" in options else []
        found += ["destroy"] if "creatable" in options or "destroyable" in options else []
    if "only" in options:
        found = [action for action in found if action in texts(code, *options["only"])]
    elif kind.startswith("api"):
        found = [action for action in found if action not in ("create", "edit")]
    return [action for action in found if action not in texts(code, *options.get("except", ()))]


def _table(
    code: Code, attributes: Sequence[tuple[str, Sequence[Term]]], key: str
) -> dict[str, str]:
    """Of `names([...])`, `names('all')` and `name('show', 'one')`."""
    found = {}
    for name, given in attributes:
        if name == key and given[1:]:
            found[string(code, given[0])] = string(code, given[1])
        elif name == f"{key}s" and given:
            listed = {pair.text: string(code, pair.value) for pair in pairs(code, given[0])}
            found |= listed or {"": string(code, given[0])}
    return found
