"""ASP.NET Core's notation for paths, and the names by which links find actions and pages."""

import re
from collections.abc import Mapping

from lodemap_index.wiring.url_patterns import parameter

_PARAMETER = re.compile(r"\{(\*{0,2})(\w+)((?:[^{}]|\{\{[^{}]*\}\})*)\}")


def patterns(
    template: str, values: Mapping[str, str] = {}, defaults: Mapping[str, str] = {}
) -> list[str]:
    """The whole path, and those that leave out what is optional at its end.

    `values` are filled in, and may be left out only if they are the defaults.
    """
    segments: list[tuple[str, bool]] = []
    for text in filter(None, re.split(r"/(?![^{}]*\})", template.lstrip("~"))):
        alone = _PARAMETER.fullmatch(text)
        is_optional = False
        if alone is not None:
            name, rest = alone[2].lower(), alone[3]
            default = defaults.get(name, default_in(rest))
            if name in values:
                is_optional = values[name].lower() == (default or "").lower()
            else:
                is_optional = not alone[1] and (default is not None or rest.endswith("?"))
        segments.append((_PARAMETER.sub(lambda m: _spelled(m, values), text), is_optional))
    found = ["/" + "/".join(text for text, _ in segments)]
    while segments and segments.pop()[1]:
        found.append("/" + "/".join(text for text, _ in segments))
    return found


def default_in(rest: str) -> str | None:
    return found[1] if (found := re.search(r"=([^()]*)$", rest)) else None


def parameters(template: str) -> set[str]:
    return {found[2].lower() for found in _PARAMETER.finditer(template)}


def _spelled(found: re.Match[str], values: Mapping[str, str]) -> str:
    constraint = "int" if re.search(r":(int|long)\b", found[3]) else ""
    return values.get(found[2].lower()) or parameter(found[2], constraint, bool(found[1]))


def below(outer: str, inner: str) -> str:
    return inner if inner.startswith(("/", "~/")) else f"{outer}/{inner}"


def action_name(area: str, controller: str, action: str) -> str:
    return f"{area}:{controller}/{action}".lower()


def page_name(area: str, page: str, handler: str = "") -> str:
    return f"{area}:{page}?{handler}".lower()
