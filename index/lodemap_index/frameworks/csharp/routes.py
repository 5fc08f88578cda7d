"""ASP.NET Core's routes, of each kind, with the middleware of their project."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lodemap_index.frameworks.csharp.classes import home_of
from lodemap_index.frameworks.csharp.controllers import controller_routes
from lodemap_index.frameworks.csharp.minimal_apis import minimal_routes
from lodemap_index.frameworks.csharp.pages import page_routes
from lodemap_index.frameworks.csharp.razor_names import razor_files
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import Route, route_table


class AspNet(Framework):
    def routes(self, code: Code) -> Iterator[Route]:
        used: dict[str, list[Decl]] = defaultdict(list)
        for call in code.calls("csharp", "UseMiddleware"):
            used[home_of(code, call.path)] += code.decls(call.type)
        for route in (*controller_routes(code), *minimal_routes(code), *page_routes(code)):
            yield replace(route, through=(*used[home_of(code, route.place.path)], *route.through))

    def rename_warning(self, code: Code, decl: Decl) -> str:
        if decl.unit.language.name != "csharp" or decl.binding.kind not in ("class", "method"):
            return ""
        name, table = decl.binding.name, route_table(code)
        if decl.binding.kind == "class" and f"/{decl.unit.path}".endswith(f"/{name}.razor.cs"):
            return f"the class of {name}.razor goes by that file's name"
        word = re.sub(r"^On[A-Z][a-z]+|(Async|Controller)$", "", name).lower()
        for number in (*table.handled_by.get(decl, ()), *table.through.get(decl, ())):
            route = table.routes[number]
            if word and word in re.split(r"[/=]", route.pattern.lower().replace("-", "")[1:]):
                return f"ASP.NET may make {route.title}, and find views, by the name {name}"
        folder = f"/Views/{name.removesuffix('Controller')}/"
        if decl in table.through and any(folder in f"/{path}" for path in razor_files(code)):
            return f"ASP.NET finds the views in {folder.strip('/')} by the name {name}"
        return ""


FRAMEWORK = AspNet()
