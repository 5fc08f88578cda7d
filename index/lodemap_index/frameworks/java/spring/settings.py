"""Spring Boot's settings, as `application.properties` and `application.yml` have them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from lodemap_base.optional_parts import YAML
from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.java.sources import module_of
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.url_patterns import joined

_FILE = re.compile(r"(?:^|/)(?:application|bootstrap)(?:-([\w-]+))?\.(?:properties|ya?ml)$")
_PROPERTY = re.compile(r"(?m)^[ \t]*+([^\s#!=:]++)[ \t]*+[=:][ \t]*+(.*)")
_FILTERED = re.compile(r"(?<=: )@[\w.-]+@")
"""What Maven fills in, and YAML does not allow."""
_PLACEHOLDER = re.compile(r"\\?\$\{([^{}:]*+)(?::((?:[^{}]|\{[^{}]*+\})*+))?\}")
_BASES: Final = (
    "server.servlet.context-path",
    "server.context-path",
    "spring.webflux.base-path",
    "spring.mvc.servlet.path",
)
_DEEPEST: Final = 4


def filled(code: Code, near: str, text: str) -> str:
    """With each `${name:default}` as the application that a file belongs to has it."""
    return _filled(code, module_of(near), text, 0) if "${" in text else text


def _filled(code: Code, module: str, text: str, depth: int) -> str:
    def value(found: re.Match[str]) -> str:
        given = setting(code, module, found[1])
        given = found[2] if given is None else given
        return (
            HOLE if given is None or depth > _DEEPEST else _filled(code, module, given, depth + 1)
        )

    return _PLACEHOLDER.sub(value, text)[:2000]


def context_path(code: Code, near: str) -> str:
    """What comes before every path that the application serves."""
    return _context_path(code, module_of(near))


@remembered
def _context_path(code: Code, module: str) -> str:
    base = ""
    for key in _BASES:
        base = joined(base, _filled(code, module, f"${{{key}:}}", 0).rstrip("/"))
    return base


@remembered
def setting(code: Code, module: str, key: str) -> str | None:
    """A module with no settings of its own is part of an application that has some."""
    modules = _files(code)
    homes = [module] if module in modules else modules
    values = {_in_module(code, home, _relaxed(key)) for home in homes}
    return HOLE if len(values) > 1 else next(iter(values), None)


def _relaxed(key: str) -> str:
    return re.sub(r"[-_]", "", key.lower())


@remembered
def _files(code: Code) -> dict[str, list[tuple[str, str]]]:
    """Each module's, with their profiles."""
    found = defaultdict(list)
    for path in code.snapshot.not_code:
        if (named := _FILE.search(path)) and not is_test_file(path) and "src/test/" not in path:
            found[module_of(path)].append((path, named[1] or ""))
    return found


def _in_module(code: Code, module: str, key: str) -> str | None:
    """An active profile's value counts before the plain one."""
    if YAML.is_missing and any(_may_set(code, path, key) for path, _ in _files(code)[module]):
        return HOLE
    by_profile = defaultdict(list)
    for path, profile in _files(code)[module]:
        for document in _documents(code, path):
            marks = "spring.config.activate.onprofile", "spring.profiles"
            named = [value for mark in marks for value in _values(document, mark)]
            by_profile[named[0] if named else profile].append(document)
    active = [value for each in by_profile[""] for value in _values(each, "spring.profiles.active")]
    profiles = re.findall(r"[\w-]+", active[0]) if active else ["default"]
    documents = [each for profile in (*reversed(profiles), "") for each in by_profile[profile]]
    return next((value for each in documents for value in _values(each, key)), None)


def _may_set(code: Code, path: str, key: str) -> bool:
    """Whether a file of YAML, which cannot be parsed here, has every step of a key."""
    text = _relaxed(code.text(path).decode(errors="replace"))
    return not path.endswith(".properties") and all(step in text for step in key.split("."))


@remembered
def _documents(code: Code, path: str) -> list[object]:
    text = code.text(path).decode(errors="replace")
    if path.endswith(".properties"):
        return [dict(_PROPERTY.findall(each)) for each in re.split(r"(?m)^#---$", text)]
    if YAML.is_missing:
        return []
    import yaml

    try:
        return list(yaml.load_all(_FILTERED.sub("${}", text), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return []


def _values(document: object, key: str) -> Iterator[str]:
    """A key's steps may be nested, joined by dots, or both."""
    entries = {_relaxed(k): v for k, v in document.items()} if isinstance(document, dict) else {}
    for name, value in entries.items():
        if name == key and isinstance(value, str):
            yield value.strip()
        elif key.startswith(f"{name}."):
            yield from _values(value, key[len(name) + 1 :])
