"""Write the route table of a FastAPI, Flask or Django application, by loading it.

Run it with the application's interpreter, in the application's top folder:

    python python_table.py fastapi TABLE.json package.main:app
    python python_table.py flask TABLE.json 'package:create_app()'
    python python_table.py django TABLE.json package.settings

What follows the colon is evaluated in the module. A row is `[method, path, handler, left_out]`,
as bench/frameworks/comparison.py describes.
"""

import importlib
import inspect
import json
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = tuple[str, str, str, str]


def is_own_file(file: str) -> bool:
    path = Path(file).resolve()
    return path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts


def is_own(code: Any) -> bool:
    module = sys.modules.get(getattr(code, "__module__", ""))
    return is_own_file(getattr(module, "__file__", None) or "/")


def name_of(code: Any) -> str:
    """Empty for a lambda and for a library's code."""
    name = getattr(code, "__qualname__", "").rpartition("<locals>.")[2]
    return name if is_own(code) and "<lambda>" not in name else ""


def view_of(callback: Any) -> Any:
    """The class that `as_view` was called on, or the function beneath its decorators."""
    view = getattr(callback, "cls", None) or getattr(callback, "view_class", None)
    return view or inspect.unwrap(callback)


def load(target: str) -> Any:
    module, _, expression = target.partition(":")
    return eval(expression, vars(importlib.import_module(module)))


def fastapi_rows(target: str) -> Iterator[Row]:
    from starlette.routing import Mount, WebSocketRoute

    def walk(routes: list[Any], prefix: str) -> Iterator[Row]:
        for route in routes:
            path = prefix + route.path
            if isinstance(route, Mount) and route.routes:
                yield from walk(route.routes, path)
            elif isinstance(route, Mount):
                yield "ANY", path + "/{path:path}", "", "library"
            else:
                view = view_of(route.endpoint)
                methods = ["WS"] if isinstance(route, WebSocketRoute) else route.methods
                for method in methods or ["ANY"]:
                    yield method, path, name_of(view), "" if is_own(view) else "library"

    return walk(load(target).routes, "")


def flask_rows(target: str) -> Iterator[Row]:
    app = load(target)
    for rule in app.url_map.iter_rules():
        view = view_of(app.view_functions[rule.endpoint])
        automatic = {"OPTIONS"} if rule.provide_automatic_options else set()
        for method in rule.methods - automatic:
            yield method, rule.rule, name_of(view), "" if is_own(view) else "library"


def django_rows(settings: str) -> Iterator[Row]:
    """A library's view counts if the application gave it its path, so each `path()` is traced."""
    import django
    from django.urls import URLPattern, get_resolver
    from django.urls.resolvers import RegexPattern

    construct = URLPattern.__init__

    def traced(self: Any, *arguments: Any, **keywords: Any) -> None:
        construct(self, *arguments, **keywords)
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
        self.declared_in = next(file for file in files if "/django/urls/" not in file)

    def left_out(entry: Any) -> str:
        if entry.declared_in.endswith("rest_framework/urlpatterns.py"):
            return "format suffix"
        is_viewset = hasattr(entry.callback, "actions") and is_own(view_of(entry.callback))
        return "" if is_viewset or is_own_file(entry.declared_in) else "library"

    def walk(entries: list[Any], prefix: str) -> Iterator[Row]:
        for entry in entries:
            pattern = entry.pattern
            text = str(pattern) if isinstance(pattern, RegexPattern) else pattern.regex.pattern
            path = prefix + text.removeprefix("^")
            if isinstance(entry, URLPattern):
                yield "", path, name_of(view_of(entry.callback)), left_out(entry)
            else:
                yield from walk(entry.url_patterns, path)

    URLPattern.__init__ = traced
    os.environ["DJANGO_SETTINGS_MODULE"] = settings
    django.setup()
    return walk(get_resolver().url_patterns, "/")


if __name__ == "__main__":
    readers = {"fastapi": fastapi_rows, "flask": flask_rows, "django": django_rows}
    if len(sys.argv) != 4 or sys.argv[1] not in readers:
        sys.exit(__doc__)
    sys.path[0] = os.getcwd()
    Path(sys.argv[2]).write_text(json.dumps(list(readers[sys.argv[1]](sys.argv[3]))))
