"""The routes of Razor Pages and of Blazor's components: files that start with `@page`."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.frameworks.csharp.classes import attributes, public_methods
from lodemap_index.frameworks.csharp.controllers import transformed
from lodemap_index.frameworks.csharp.razor_names import class_of, razor_files, scanned
from lodemap_index.frameworks.csharp.route_templates import below, page_name, patterns
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.routes import Place, Route

HANDLER = re.compile(r"On(Get|Post|Put|Patch|Delete|Head|Options)((?:[A-Z_]\w*?)??)(?:Async)?")
_PAGE = re.compile(r"(?:.*?/)??(?:Areas/([^/]+)/)?Pages(/.+)\.cshtml(?:\.cs)?")
_CONVENTION = "PageRouteTransformerConvention"


def area_and_page(path: str) -> tuple[str, str]:
    return (found[1] or "", found[2]) if (found := _PAGE.fullmatch(path)) else ("", "")


def page_routes(code: Code) -> Iterator[Route]:
    for path in code.each([path for path in razor_files(code) if b"@page" in code.text(path)]):
        for directive in scanned(code, path).directives["page"]:
            template, place = directive.text.strip('"'), Place(path, *directive[1:])
            if path.endswith(".razor"):
                owner = next(iter(class_of(code, path)), None)
                yield from (
                    Route("GET", p, place, owner, ignores_case=True) for p in patterns(template)
                )
            elif area_and_page(path)[1]:
                yield from _of_page(code, place, template)


def _of_page(code: Code, place: Place, template: str) -> Iterator[Route]:
    area, page = area_and_page(place.path)
    whole = "/".join(transformed(code, e, _CONVENTION) for e in f"{area}{page}".split("/") if e)
    homes = [whole, *([posixpath.dirname(whole)] if page.endswith("/Index") else [])]
    paths = list(dict.fromkeys(p for home in homes for p in patterns(below(home, template))))
    models = tuple(class_of(code, place.path)[:1])
    has_get = False
    for method, terms in [each for model in models for each in public_methods(code, model)]:
        if not (found := HANDLER.fullmatch(terms[0].text)) or attributes(code, terms, "NonHandler"):
            continue
        verb, name = found[1].upper(), page_name(area, page, found[2])
        has_get |= verb == "GET" and not found[2]
        at = Place(terms[0].path, terms[0].at, terms[0].text_end)
        for path in paths:
            if "{handler}" in path and found[2]:
                pattern = path.replace("{handler}", found[2])
            else:
                pattern = f"{path}?handler={found[2]}" if found[2] else path
            if "{handler}" not in pattern:
                # Bound properties and other handlers get the same parameters.
                yield Route(
                    verb, pattern, at, method, name, models, (place,), True, shares_parameters=True
                )
    for path in paths if not has_get else ():
        yield Route("GET", path, place, None, page_name(area, page), models, (), True)
