"""Draw a file of routes, by the steps of Rails' own mapper."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from lodemap_index.frameworks.ruby.rails.calls import block_of
from lodemap_index.frameworks.ruby.rails.route_scopes import Options, Scope, listed, text_of
from lodemap_index.frameworks.ruby.rails.values import Variables, arguments, evaluate
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.routes import ANY, METHODS

_MOST_STEPS: Final = 50_000
_DEEPEST: Final = 40
_OF_RESOURCE = ("as", "controller", "path", "only", "except", "param", "concerns")
_ACTIONS = (
    ("collection", "index", "get"),
    ("collection", "create", "post"),
    ("new", "new", "get"),
    ("member", "edit", "get"),
    ("member", "show", "get"),
    ("member", "update", "patch"),
    ("member", "update", "put"),
    ("member", "destroy", "delete"),
)
_SHORTHAND = re.compile(r"/?([-\w]+(?:/[-\w]*)*)/([-\w]+)(?:\(\.:format\))?")


class Drawn(NamedTuple):
    call: Term
    method: str
    path: str
    """In Rails' notation."""
    name: str
    constraints: Options
    controller: str = ""
    action: str = ""
    naming: Term | None = None
    """The string or symbol that ends with the action's name, and says nothing of the path."""


class Mapper:
    def __init__(self, code: Code, is_api: bool) -> None:
        self._code, self._is_api = code, is_api
        self.drawn: list[Drawn] = []
        self.mounts: list[tuple[Term, Scope]] = []
        self.files: list[tuple[Term, str]] = []
        """What each `draw` reads."""
        self._names: set[str] = set()
        self._blocks: dict[str, Term] = {}
        """Concerns, and the methods that a file of routes defines."""
        self._steps = self._depth = 0

    def define(self, methods: Sequence[Term]) -> None:
        self._blocks.update((method.text, method) for method in methods)

    def run(
        self, block: Term | None, scope: Scope, outer: Variables, given: Sequence[Any] = ()
    ) -> None:
        if block is None or self._depth > _DEEPEST:
            return
        variables = dict(outer)
        for number, each in enumerate(block.of_kind("parameter")):
            default = evaluate(self._code, each.value, variables) if each.value else each
            variables[each.text] = given[number] if number < len(given) else default
        self._depth += 1
        for term in block.body:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                break
            term = term.value or term if term.kind == "return" else term
            if term.kind == "assignment" and term.value:
                variables[term.parts[0].text] = evaluate(self._code, term.value, variables)
            elif term.kind == "function":
                self.define([term])
            elif term.kind in ("call", "name"):
                self._call(term, scope, variables)
        self._depth -= 1

    def _call(self, call: Term, scope: Scope, variables: Variables) -> None:
        given, options = arguments(self._code, call, variables)
        first, block = text_of(next(iter(given), None)), self._block(call, variables)
        match call.text:
            case _ if call.receiver:
                self._sent(call, evaluate(self._code, call.receiver, variables), scope, variables)
            case verb if verb.upper() in METHODS:
                self._match(call, scope, given, {**options, "via": verb})
            case "match":
                self._match(call, scope, given, options)
            case "root":
                own = {"as": "root", "via": "get", "to": next(iter(given), None), **options}
                inner = scope.at("root") if scope.level == "resources" else scope
                self._match(call, inner, ["/"], own)
            case "resource" | "resources":
                for name in given:
                    self._resource(call, text_of(name), options, scope, variables)
            case "member" | "collection" | "new" | "nested":
                self.run(block, scope.at(call.text), variables)
            case "namespace":
                self.run(block, scope.namespace(first, options), variables)
            case "scope" | "with_options":
                path = "/".join(text_of(each) for some in given for each in listed(some))
                self.run(block, scope.scoped({"path": path, **options}), variables)
            case "controller" | "shallow" | "constraints":
                value = {"controller": next(iter(given), None), "constraints": options}
                self.run(block, scope.scoped({call.text: value.get(call.text, True)}), variables)
            case "concern" if block:
                self._blocks[f":{first}"] = block
            case "concerns":
                self._concerns([e for some in given for e in listed(some)], options, scope)
            case "draw":
                self._draw(call, first, scope)
            case "mount":
                self._mount(call, options, scope)
            case name if name in self._blocks:
                self.run(self._blocks[name], scope, options, [*given, *filter(None, [options])])
            case name if name not in ("direct", "resolve"):  # Such as `authenticate`.
                self.run(block, scope, variables)

    def _block(self, call: Term, variables: Variables) -> Term | None:
        passed = [
            evaluate(self._code, e.value, variables) for e in call.of_kind("spread") if e.value
        ]
        return block_of(call) or next(filter(None, map(_procedure, passed)), None)

    def _sent(self, call: Term, receiver: Any, scope: Scope, variables: Variables) -> None:
        block = block_of(call)
        if call.text == "call":
            self.run(
                _procedure(receiver), scope, variables, arguments(self._code, call, variables)[0]
            )
        elif block and isinstance(receiver, list | dict):
            is_spread = len(block.of_kind("parameter")) > 1
            for each in map(list, receiver.items()) if isinstance(receiver, dict) else receiver:
                self.run(block, scope, variables, listed(each) if is_spread else [each])
        else:
            self.run(block, scope, variables)

    def _concerns(self, names: Sequence[Any], options: Options, scope: Scope) -> None:
        for name in names:
            self.run(self._blocks.get(f":{text_of(name)}"), scope, {}, [dict(options)])

    def _draw(self, call: Term, name: str, scope: Scope) -> None:
        home = call.path.rpartition("config/routes")[0]
        path = posixpath.normpath(f"{home}config/routes/{name}.rb")
        if self._code.snapshot.has(path):
            self.files.append((call, path))
            self.run(self._code.terms(path).root, scope, {})

    def _mount(self, call: Term, options: Options, scope: Scope) -> None:
        inner = scope.scoped({"path": options.get("at", options.get("=>"))})
        key = call.parts[1] if call.parts[1:] else call
        self.mounts.append((key.parts[0] if key.kind == "pair" else key, inner))

    def _resource(
        self, call: Term, name: str, given: Options, scope: Scope, variables: Variables
    ) -> None:
        scope = scope.scoped({"shallow": True}) if given.get("shallow") else scope
        others = {key: value for key, value in given.items() if key not in _OF_RESOURCE}
        scope = scope.at("nested").scoped(others)
        limits = given if "only" in given or "except" in given else scope.options
        inner = scope.of_resource(call.text, name, given)
        self.run(self._block(call, variables), inner, variables)
        self._concerns(listed(given.get("concerns")), {}, inner)
        only, others_than = limits.get("only"), listed(limits.get("except"))
        for level, action, verb in _ACTIONS:
            is_usual = not (self._is_api and action in ("new", "edit"))
            is_wanted = (
                is_usual if only is None or isinstance(only, Term) else action in listed(only)
            )
            if (
                is_wanted
                and action not in others_than
                and (action, call.text) != ("index", "resource")
            ):
                placed = inner.at(level)
                self._add(call, placed, action, placed.path_of(action), {"via": verb})

    def _match(self, call: Term, scope: Scope, paths: list[Any], given: Options) -> None:
        options = dict(given)
        if (target := options.pop("=>", None)) is not None:
            is_plain = isinstance(target, str) and "#" not in target
            is_symbol = getattr(target, "is_symbol", False)
            options["action" if is_symbol else "controller" if is_plain else "to"] = target
        usual = "nested" if scope.level == "resources" else "member"
        scope = scope.at(text_of(options.get("on")) or usual)
        for each in paths or listed(options.get("path")):
            action, own = text_of(each), dict(options)
            if getattr(each, "is_symbol", False):
                path = text_of(options["path"]) if "path" in options else scope.path_of(action)
            else:
                path, short = action, _SHORTHAND.fullmatch(action)
                if short and not {"to", "action"} & {*own, *scope.options}:
                    own["to"] = f"{short[1]}#{short[2]}".replace("-", "_")
            self._add(call, scope, action, path, own)

    def _add(self, call: Term, scope: Scope, action: str, path: str, given: Options) -> None:
        options = {
            **scope.options,
            **{key: value for key, value in given.items() if value is not None},
        }
        action = action if re.fullmatch(r"[-\w/]+", action) else ""
        name = (
            "" if given.get("as", "") in (None, False) else scope.name_of(given.get("as"), action)
        )
        name = name if given.get("as") or name not in self._names else ""
        self._names.add(name)
        path = f"{scope.path}/{path}"
        path = f"{path.rstrip('/')}.:format" if options.get("format") is True else path
        constraints = scope.scoped(given).constraints
        target = _target(call, scope, options, "" if "/" in action else action.replace("-", "_"))
        for verb in map(text_of, listed(options.get("via"))):
            method = verb.upper() if verb.upper() in METHODS else ANY
            self.drawn.append(Drawn(call, method, path, name, constraints, *target))


def _procedure(value: Any) -> Term | None:
    """The body of `-> {}`, `proc {}` and the like."""
    if not isinstance(value, Term):
        return None
    return value if value.kind == "function" else block_of(value)


def _target(
    call: Term, scope: Scope, options: Options, implied: str
) -> tuple[str, str, Term | None]:
    to, controller = options.get("to"), text_of(options.get("controller"))
    named = options.get("action")
    action = text_of(named) or implied
    if isinstance(to, Term):  # A redirection, or an application of Rack's.
        return "", "", None
    if isinstance(to, str) and "#" in to:
        named, (own, _, action) = to, to.partition("#")
        controller = own or controller
    elif isinstance(to, str):
        named, action = to, to
    if controller.startswith("/"):
        controller = controller[1:]
    elif controller and scope.module:
        controller = f"{scope.module}/{controller}"
    term: Term | None = getattr(named, "term", None)
    is_own = term and term.kind == "text" and term.path == call.path
    return (
        controller,
        action,
        term if term and is_own and call.start <= term.start < call.end else None,
    )
