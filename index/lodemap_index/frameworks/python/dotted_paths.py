"""Dotted paths in settings, and in the calls that import or patch by name."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import accumulate

from lodemap_index.frameworks.python import dotted, names
from lodemap_index.frameworks.python.django_settings import settings_modules
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning, meaning_of
from lodemap_index.wiring.strings import strings

_MOCKS = ("unittest.mock", "mock")
_IMPORTERS = {
    "patch": _MOCKS,
    "dict": _MOCKS,
    "multiple": _MOCKS,
    "setattr": (),
    "delattr": (),
    "import_string": ("django", "werkzeug"),
    "import_module": ("importlib",),
    "run": ("uvicorn",),
    "Config": ("uvicorn",),
}
"""By their names, the packages of the functions whose first argument is a path."""
_CONFIGURING = ("from_object", "config_from_object")
_FIXTURES = ("mocker", "monkeypatch", "class_mocker", "module_mocker", "session_mocker")
_OF_MEMBERS = ("object", "setattr", "delattr")
_OVERRIDING = ("override_settings", "modify_settings", "settings")
_VARIABLES = ("default_app_config", "handler400", "handler403", "handler404", "handler500")
_WORDS = (
    *("patch", "monkeypatch", "import_string", "import_module", "uvicorn"),
    *(*_CONFIGURING, *_OVERRIDING, *_VARIABLES, "DJANGO_SETTINGS_MODULE"),
)
_BRACKET = re.compile(rb"[()]")
_LONGEST_CALL = 1000


class DottedPaths(Framework):
    def reads(self, code: Code, path: str) -> bool:
        if not names.is_current(code, path):
            return False
        return code.mentions(path, *_WORDS) or path in settings_modules(code)

    def may_link(self, code: Code, path: str, start: int, end: int) -> bool:
        facts, text = code.query.unit(path).facts, code.text(path)
        if (string := facts.regions("string").around(start)) is None:
            return False
        if b"." in text[string[0] : string[1]]:
            return True
        # A path of one step, or a member's name, is a link only as an argument.
        names = *_IMPORTERS, *_CONFIGURING, *_OF_MEMBERS
        ends = [site.end for name in names for site in facts.sites(name) if site.end <= start]
        return any(_is_still_open(text[end:start]) for end in ends if start - end < _LONGEST_CALL)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        terms = code.terms(path)
        for call in terms.of_kind("call", *_IMPORTERS, *_CONFIGURING, *_OF_MEMBERS):
            yield from _of_call(call)
        is_settings = path in settings_modules(code)
        for text in terms.of_kind("text"):
            if "." in text.text and dotted.PATH.fullmatch(text.text) and _is_set(text, is_settings):
                yield from dotted.links_in(path, text.at, text.text)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        return dotted.spellings(code, decl)


def _is_still_open(arguments: bytes) -> bool:
    depths = accumulate(1 if bracket == b"(" else -1 for bracket in _BRACKET.findall(arguments))
    return 0 not in depths


def _of_call(call: Term) -> Iterator[Link]:
    if (given := call.argument(0, "target", "app")) is None:
        return
    last = given.parts[-1] if given.kind == "join" and given.parts else given
    if last.kind == "text" and call.text != "object":
        if last == given or last.text.startswith((".", ":")):
            yield from dotted.links_in(call.path, last.at, last.text, partial(_before, call, given))
    elif call.text in _OF_MEMBERS and (name := call.argument(1, "attribute", "name")):
        meaning = partial(_member, call, given, name.text)
        if name.kind == "text":
            yield Link(call.path, name.at, name.text_end, name.text, meaning)


def _imports(code: Code, call: Term) -> bool:
    if call.text in _CONFIGURING:
        return not code.decls(call)
    if any(each.text in _FIXTURES for each in call.callee.walk()):
        return True
    site = code.site(call)
    name = names.library_name(code, site[0], site[1].node) if site else ""
    return name.startswith(tuple(f"{package}." for package in _IMPORTERS.get(call.text, _MOCKS)))


def _before(call: Term, given: Term, code: Code) -> str | None:
    if not _imports(code, call):
        return None
    parts = [strings(code, part) for part in given.parts[:-1]]
    return "".join(each[0] for each in parts) if all(len(each) == 1 for each in parts) else None


def _member(call: Term, holder: Term, name: str, code: Code) -> Meaning:
    found = code.r.member(code.values(holder), name) if _imports(code, call) else None
    return meaning_of(found) if found and found.decls else UNKNOWN_MEANING


def _is_set(text: Term, is_settings: bool) -> bool:
    """Whether a string is the value of a setting, or a part of one."""
    term = text
    while (above := term.parent) is not None and above.kind not in ("function", "file"):
        if above.kind == "pair" and (above.parts[0] == term or above.text == "task"):
            return False  # Loggers and tasks have names of their own.
        if above.kind == "join" and term == text:
            return False
        if above.kind == "call" and above.text in _OVERRIDING:
            return True
        if above.kind == "call" and any(
            a.text == "DJANGO_SETTINGS_MODULE" for a in above.arguments
        ):
            return True
        if above.kind == "assignment":
            name = above.parts[0].text
            return name in _VARIABLES or (is_settings and not name.endswith(("_URL", "_ROUTES")))
        term = above
    return is_settings


FRAMEWORK = DottedPaths()
