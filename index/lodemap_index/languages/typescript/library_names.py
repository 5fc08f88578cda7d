"""The names by which JavaScript's runtimes and the common frameworks find our code."""

import re

_ERROR = re.compile(r"(Type|Range|Syntax|Reference|Aggregate)?Error")
_ROUTED = re.compile(
    r"(^|/)(pages|app|routes|api|functions)/|(^|/)(\+\w+|middleware|proxy|hooks)\."
)
_OF_A_ROUTE = re.compile(
    r"GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|get(Static|ServerSide)(Props|Paths)|metadata|viewport"
    r"|generate(Metadata|StaticParams|Viewport)|config|dynamic|revalidate|runtime|maxDuration"
    r"|middleware|proxy|(client)?([lL]oader|[aA]ction)|actions|load|meta|links|headers|handle\w*"
    r"|ErrorBoundary|Layout|Route|prerender|ssr|csr|onRequest\w*"
)
_ENTRY_POINTS = ("handler", "activate", "deactivate")


def is_found_by_name(path: str, name: str) -> bool:
    return name in _ENTRY_POINTS or bool(_ROUTED.search(path) and _OF_A_ROUTE.fullmatch(name))


def library_has(full_name: str, member: str) -> bool | None:
    if _ERROR.fullmatch(full_name):
        return member in ("name", "message", "stack", "cause")
    return False if full_name == "Object" else None
