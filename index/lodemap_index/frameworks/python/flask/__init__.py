"""Flask and Quart, with the resources of Flask-RESTful, RESTX and smorest.

`routers.py` finds applications and blueprints, and `endpoints.py` what is declared on them.
"""

from collections.abc import Iterable, Iterator

from lodemap_index.frameworks.python.flask.endpoints import endpoints
from lodemap_index.frameworks.python.flask.routers import mounts
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Place, Route, content_of, mounted

_REDIRECTS = ("login_view", "refresh_view")


class Flask(Framework):
    def is_used(self, code: Code) -> bool:
        return is_library(code, "flask") and is_library(code, "quart")

    def routes(self, code: Code) -> Iterator[Route]:
        found = list(endpoints(code))
        return mounted(found, mounts(code, [router for router, _ in found]))

    def requesting(self, code: Code) -> Iterable[str]:
        return code.files("python", *_REDIRECTS)

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        """Flask-Login is given the names of the pages that it redirects to."""
        for each in code.terms(path).of_kind("assignment"):
            if each.parts[0].text in _REDIRECTS and (name := each.value) and name.kind == "text":
                after = Place(path, name.end, name.end)
                yield Request(content_of(name), "", "GET", name.text, after)


FRAMEWORK = Flask()
