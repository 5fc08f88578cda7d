"""Laravel's routes, the requests for them, and the strings that name their handlers."""

from collections.abc import Collection, Iterable

from lodemap_index.frameworks.php.laravel import blade, clients, routing
from lodemap_index.frameworks.php.laravel.groups import route_files
from lodemap_index.frameworks.php.laravel.names import written_name
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework, Link
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Route, route_table


class Laravel(Framework):
    def routes(self, code: Code) -> Iterable[Route]:
        paths = code.each(route_files(code))
        return [route for path in paths for route, _ in routing.declared_in(code, path)]

    def requesting(self, code: Code) -> Iterable[str]:
        return [p for p in code.files("php", *clients.WORDS) if clients.may_request(code, p)]

    def requests(self, code: Code, path: str) -> Iterable[Request]:
        if blade.is_template(path):
            return clients.requests(code, path, blade.terms(code, path).walk())
        return clients.requests(code, path, code.terms(path).of_kind("call"))

    def reads(self, code: Code, path: str) -> bool:
        return path.endswith(".php") and path in route_files(code)

    def links(self, code: Code, path: str) -> Iterable[Link]:
        return routing.links(code, path)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_named = decl.binding.kind in ("method", "class", "parameter")
        if not is_named or decl.unit.language.name != "php":
            return ()
        return (written_name(code, decl).lstrip("$"),)

    def linking(self, code: Code, decl: Decl) -> Iterable[str]:
        handler = decl.owner if decl.binding.kind == "parameter" else decl
        if handler is None or handler.binding.kind != "method" or not self.spellings(code, decl):
            return ()
        table = route_table(code)
        return {table.routes[number].place.path for number in table.handled_by.get(handler, ())}


FRAMEWORK = Laravel()
