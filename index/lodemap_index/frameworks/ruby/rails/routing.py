"""Routes: find the files that draw them, and tie each to its controller's action."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from lodemap_index.frameworks.ruby.rails import controllers
from lodemap_index.frameworks.ruby.rails.calls import block_of, first_of, macros, source_of
from lodemap_index.frameworks.ruby.rails.mapper import Drawn, Mapper
from lodemap_index.frameworks.ruby.rails.route_scopes import Scope
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import url_patterns
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import Link, Meaning, fixed_link, link_to_files, only_listed
from lodemap_index.wiring.inflection import snake_case
from lodemap_index.wiring.routes import ANY, Place, Route, content_of, place_of
from lodemap_index.wiring.strings import HOLE

_DRAWING = ("draw", "append", "prepend")
_DRAWS = re.compile(rb"\.routes\s*\.(draw|append|prepend)\b")
_OPTIONAL = re.compile(r"\(([^()]*)\)")
_PARAMETER = re.compile(r"([:*])(\w+)")
_MOST_SPELLINGS: Final = 16


class Drawing(NamedTuple):
    routes: list[Drawn]
    files: list[tuple[Term, str]]


def may_draw(path: str) -> bool:
    return ("routes" in path or "/initializers/" in path) and path.endswith(".rb")


@remembered
def drawing(code: Code) -> Drawing:
    paths = [p for p in code.files("ruby", "routes") if may_draw(p) and _DRAWS.search(code.text(p))]
    blocks = [
        (call.receiver.receiver, block)
        for call in code.find(paths, "call", *_DRAWING)
        if call.receiver and call.receiver.text == "routes" and (block := block_of(call))
    ]
    mapper, engines = Mapper(code, _is_api(code)), defaultdict(list)
    for owner, block in blocks:
        if owner is not None and owner.text == "Engine":
            engines[source_of(code, owner)].append((owner, block))
        else:
            _run(mapper, code, block, Scope())
    for mounted, scope in list(mapper.mounts):
        if source_of(code, mounted) not in engines and (call := mounted.enclosing("call")):
            mapper.drawn.append(Drawn(call, ANY, scope.path, "", {}))
    for name, own in engines.items():
        prefixes = [scope.path for each, scope in mapper.mounts if source_of(code, each) == name]
        for owner, block in own:
            for prefix in prefixes or [HOLE]:
                scope = Scope(prefix, _isolated(code, owner), shallow_path=prefix)
                _run(mapper, code, block, scope)
    return Drawing(mapper.drawn, mapper.files)


def _run(mapper: Mapper, code: Code, block: Term, scope: Scope) -> None:
    mapper.define(code.terms(block.path).root.of_kind("function"))
    mapper.run(block, scope, {})


def _is_api(code: Code) -> bool:
    paths = [p for p in code.files("ruby", "api_only") if p.endswith("config/application.rb")]
    settings = (each for each in code.find(paths, "assignment") if each.parts[0].text == "api_only")
    return any(each.value and each.value.text == "true" for each in settings)


def _isolated(code: Code, engine: Term) -> str:
    """The folder of an engine's controllers."""
    holders = filter(None, map(code.term_of, code.decls(engine)))
    given = [first_of(call) for holder in holders for call in macros(holder, "isolate_namespace")]
    name = source_of(code, given[0]) if given and given[0] else ""
    return snake_case(name).replace("::", "/")


def _patterns(code: Code, drawn: Drawn) -> list[str]:
    """One for each choice among its optional parts."""

    def parameter(found: re.Match[str]) -> str:
        limit = drawn.constraints.get(found[2])
        written = source_of(code, limit).strip("/") if isinstance(limit, Term) else ""
        return url_patterns.parameter(found[2], written, found[1] == "*")

    done, pending = dict[str, None](), [drawn.path.replace("(.:format)", "")]
    for path in pending:
        if (found := _OPTIONAL.search(path)) is None:
            path = re.sub("/+", "/", path if path.startswith(HOLE) else f"/{path}")
            done[_PARAMETER.sub(parameter, path.rstrip("/") or "/")] = None
        else:
            kept = ("", found[1]) if len(pending) < 4 * _MOST_SPELLINGS else ("",)
            pending += [path[: found.start()] + each + path[found.end() :] for each in kept]
    return list(done)[:_MOST_SPELLINGS]


@remembered
def _handling(code: Code) -> list[tuple[Drawn, Term | None, Decl | None]]:
    """Each route with its controller and its action."""
    routes = drawing(code).routes
    paths = [controllers.file_of(code, each.controller, each.call.path) for each in routes]
    classes = {p: controllers.class_in(code, p) for p in code.each(sorted({*filter(None, paths)}))}
    found = []
    for drawn, path in zip(routes, paths, strict=True):
        holder = classes.get(path or "")
        action = next(iter(controllers.member_of(code, holder, drawn.action).decls), None)
        found.append((drawn, holder, action))
    return found


def routes(code: Code) -> Iterator[Route]:
    """A name is that of a path, so it also stands for the routes with other methods there."""
    handled = [(*each, _patterns(code, each[0])) for each in _handling(code)]
    names = {paths[-1]: drawn.name for drawn, _, _, paths in reversed(handled) if drawn.name}
    for drawn, holder, action, patterns in handled:
        through = tuple(controllers.run_around(code, holder, drawn.action)) if holder else ()
        name, place = drawn.name or names.get(patterns[-1], ""), _place(drawn.call)
        yield from (Route(drawn.method, each, place, action, name, through) for each in patterns)


def _place(call: Term) -> Place:
    """Without the block, whose routes are others."""
    block = block_of(call)
    is_handler = call.text not in ("resource", "resources")
    return (
        place_of(call) if is_handler or not block else Place(call.path, call.at, call.parts[-2].end)
    )


def links(code: Code, path: str) -> Iterator[Link]:
    """A rename rewrites `"books#show"`, and lists a route whose action goes by its path."""
    for call, file in drawing(code).files:
        if call.path == path:
            yield link_to_files(content_of(first_of(call) or call), [file])
    meant: dict[tuple[Place, str, bool], dict[object, Decl | None]] = defaultdict(dict)
    for drawn, holder, action in _handling(code):
        if drawn.call.path != path or not drawn.controller:
            continue
        first = drawn.call.parts[1] if drawn.call.parts[1:] else drawn.call
        whole = content_of(drawn.naming or (first.parts[0] if first.kind == "pair" else first))
        own = (
            whole._replace(start=whole.end - len(drawn.action.encode())) if drawn.naming else whole
        )
        before = whole._replace(end=own.start - 1) if drawn.naming else whole
        for decl in code.decls(holder)[:1] if before.start < before.end else ():
            meant[before, decl.binding.name, False][decl] = decl
        meant[own, drawn.action, drawn.naming is not None][action or drawn.controller] = action
    for (place, name, is_spelled), targets in meant.items():
        if decls := tuple(filter(None, targets.values())):
            # In a concern, one word may name the actions of several controllers.
            is_own = is_spelled and len(targets) == 1
            yield fixed_link(place, name, Meaning(decls), str if is_own else only_listed)
