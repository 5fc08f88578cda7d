"""Spring MVC and WebFlux. Start with `mappings.py`."""

from collections.abc import Iterable, Iterator

from lodemap_index.frameworks.java.spring import clients, functional, guards, mappings
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Route


class Spring(Framework):
    def routes(self, code: Code) -> Iterator[Route]:
        for home, route in (*mappings.routes(code), *functional.routes(code)):
            yield guards.served(code, home, route)

    def requesting(self, code: Code) -> Iterable[str]:
        return clients.requesting(code)

    def requests(self, code: Code, path: str) -> Iterable[Request]:
        return clients.requests(code, path)


FRAMEWORK = Spring()
