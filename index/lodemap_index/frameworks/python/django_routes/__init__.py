"""Django's routes, with those of the REST framework. Start with `urlconfs.py`."""

from collections.abc import Iterator

from lodemap_index.frameworks.python.django_routes.routers import names_its_path
from lodemap_index.frameworks.python.django_routes.urlconfs import Urlconfs
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import Route


class DjangoRoutes(Framework):
    def is_used(self, code: Code) -> bool:
        return is_library(code, "django")

    def routes(self, code: Code) -> Iterator[Route]:
        return Urlconfs(code).routes()

    def rename_warning(self, code: Code, decl: Decl) -> str:
        if not names_its_path(code, decl):
            return ""
        return f"{decl.binding.name} is part of its route's path; give url_path to keep the URL"


FRAMEWORK = DjangoRoutes()
