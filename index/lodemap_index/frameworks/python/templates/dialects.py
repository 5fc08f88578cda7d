"""Tell which engine a file is written for."""

import re
from typing import Final

from lodemap_index.wiring.code import Code, remembered

_TEMPLATE = re.compile(r"(?:templates?|jinja2)/.*(?<!\.py)\Z|\.(html?|jinja2?|j2)\Z")
_JINJAS = re.compile(r"(^|/)jinja2/|\.(jinja2?|j2)(\.\w+)?\Z")
_JINJA_HOSTS: Final = ("flask", "quart", "Jinja2Templates")
_ONLY_JINJA = re.compile(rb"""\{%[-+]? *(set|macro|import|from)\b|\{[{%][^{}"'\n(]*+(?<=\w)\(""")
_ONLY_DJANGO = re.compile(rb"\{% *(load|url|csrf_token|empty)\b")


def is_djangos(code: Code, path: str) -> bool:
    if not _TEMPLATE.search(path) or _JINJAS.search(path) or not _imports(code, "django"):
        return False
    return not (_imports(code, *_JINJA_HOSTS) and _has(code, path, _ONLY_JINJA))


def is_jinjas(code: Code, path: str) -> bool:
    """In a repository that has both, a template with no sign of either is read as both."""
    if not _TEMPLATE.search(path):
        return False
    if _JINJAS.search(path) or not _imports(code, "django"):
        return True
    return _imports(code, *_JINJA_HOSTS) and not _has(code, path, _ONLY_DJANGO)


@remembered
def _has(code: Code, path: str, sign: re.Pattern[bytes]) -> bool:
    return bool(sign.search(code.text(path)))


@remembered
def _imports(code: Code, *names: str) -> bool:
    """A comment that mentions the other framework is common."""
    statement = re.compile(rb"(?m)^ *(from|import) .*\b(%b)\b" % "|".join(names).encode())
    return any(statement.search(code.text(path)) for path in code.files("python", *names))
