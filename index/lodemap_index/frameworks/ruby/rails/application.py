"""Rails' routes, the requests for them, and the symbols that name methods."""

from collections.abc import Collection, Iterable, Iterator

from lodemap_index.frameworks.ruby.rails import erb, routing, symbols, url_helpers
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework, Link
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Route


class Rails(Framework):
    def routes(self, code: Code) -> Iterable[Route]:
        return routing.routes(code)

    def requesting(self, code: Code) -> Iterable[str]:
        paths = [
            p for p in code.snapshot.ordered if erb.is_read(p) or code.language_of(p) == "ruby"
        ]
        return [path for path in paths if url_helpers.may_request(code, path)]

    def requests(self, code: Code, path: str) -> Iterable[Request]:
        if erb.is_read(path):
            return url_helpers.requests(code, path, erb.terms(code, path).walk())
        terms = code.terms(path)
        return url_helpers.requests(code, path, [*terms.of_kind("call"), *terms.of_kind("name")])

    def reads(self, code: Code, path: str) -> bool:
        is_ruby = code.language_of(path) == "ruby"
        return is_ruby and (routing.may_draw(path) or symbols.may_name(code, path))

    def links(self, code: Code, path: str) -> Iterator[Link]:
        if routing.may_draw(path):
            yield from routing.links(code, path)
        yield from symbols.links(code, path)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_named = decl.binding.kind == "method" or decl.binding.name.endswith("Controller")
        return (decl.binding.name,) if is_named and decl.unit.language.name == "ruby" else ()

    def linking(self, code: Code, decl: Decl) -> Iterable[str]:
        if "controllers/" not in decl.unit.path or not self.spellings(code, decl):
            return ()
        return {drawn.call.path for drawn in routing.drawing(code).routes}


FRAMEWORK = Rails()
