"""Django's settings: `settings.X` is the `X` of the project's settings modules."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from lodemap_index.frameworks.python.names import (
    assigned,
    call_given,
    called_name,
    found_at,
    is_current,
    library_name,
    receiver_of,
)
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import NONE, Keyword, Member, Name
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, Hit, ModuleValue, Resolution, Unit
from lodemap_index.wiring.code import Code, memoized
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning

_SETTINGS = "django.conf.settings"
_DEFAULTS = "django.conf.global_settings"
_VARIABLE = "DJANGO_SETTINGS_MODULE"
_TELLING = ("INSTALLED_APPS", "ROOT_URLCONF", "DATABASES", "MIDDLEWARE")
_LIKELY_PATH = re.compile(r"settings|conf(?!test)")
_OVERRIDING = ("override_settings", "modify_settings", "settings", "configure")
_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object")


def settings_modules(code: Code) -> tuple[str, ...]:
    """The paths of those for every environment, and of their parts."""
    return _modules(code, ())


@memoized(())
def _modules(code: Code, _: tuple[()]) -> tuple[str, ...]:
    units = [code.r.unit(path, PYTHON) for path in code.files(PYTHON.name, *_TELLING)]
    found = [u for u in units if any(name in u.scopes[MODULE_SCOPE].names for name in _TELLING)]
    for path in code.files(PYTHON.name, _VARIABLE):
        for text in code.terms(path).of_kind("text", _VARIABLE):
            named = _given_with(text)
            decls = found_at(code, code.r.unit(path, PYTHON), named).decls if named else []
            found += [decl.unit for decl in decls if decl.binding.kind == "module"]
    likely = [p for p in code.snapshot.code if _LIKELY_PATH.search(p) and is_current(code, p)]
    stars = {unit: _starred(code, unit) for unit in code.r.units(likely if found else (), PYTHON)}
    pending, known = list(found), set[Unit]()
    while pending:
        if (unit := pending.pop()) not in known:
            known.add(unit)
            pending += _starred(code, unit)
            pending += [other for other, taken in stars.items() if unit in taken]
    return tuple(sorted(unit.path for unit in known if code.snapshot.has(unit.path)))


def _given_with(variable: Term) -> str:
    """By `setdefault(variable, "a.b")` or `environ[variable] = "a.b"`."""
    above = variable.parent
    above = above.parent if above and above.kind == "item" else above
    value = above.parts[-1] if above else variable
    return value.text if value.kind == "text" and value != variable else ""


def _starred(code: Code, unit: Unit) -> list[Unit]:
    values = [v for star in unit.scopes[MODULE_SCOPE].stars for v in code.r.value(unit, star)]
    return [value.unit for value in values if isinstance(value, ModuleValue) and value.unit.is_ours]


def definitions(code: Code, name: str) -> list[Decl]:
    """Each assignment of a setting."""
    found = []
    for path in settings_modules(code):
        unit = code.r.unit(path, PYTHON)
        for number in unit.scopes[MODULE_SCOPE].names.get(name, ()):
            binding = unit.bindings[number]
            if binding.kind != "alias":
                found.append(Decl(unit, number))
            else:
                found += [
                    d for d in code.r.resolve(unit, binding.value).decls if d.binding.name == name
                ]
    return list(dict.fromkeys(found))


def setting(code: Code, name: str) -> list[Term]:
    """The values that it is given."""
    return [value for decl in definitions(code, name) if (value := assigned(code, decl))]


def _is_settings(code: Code, unit: Unit, expr: int) -> bool:
    if library_name(code, unit, expr) == _SETTINGS:
        return True
    if expr == NONE or not isinstance(name := unit.exprs[expr], Name) or name.name != "settings":
        return False
    # pytest-django's fixture.
    taken = [decl for decl in code.r.resolve(unit, expr).decls if decl.binding.kind == "parameter"]
    return any(each.owner and each.owner.binding.name.startswith("test") for each in taken)


def _overrides(code: Code, unit: Unit, keyword: Keyword) -> bool:
    call = call_given(unit, keyword)
    name, receiver = called_name(unit, call), receiver_of(unit, call)
    if name not in _OVERRIDING or code.r.resolve(unit, call.callee).decls:
        return False
    is_on_self = receiver != NONE and getattr(unit.exprs[receiver], "name", "") == "self"
    return is_on_self or library_name(code, unit, call.callee).startswith("django.")


def _is_setting(code: Code, decl: Decl) -> bool:
    name = decl.binding.name
    return name.isupper() and decl.binding.scope == MODULE_SCOPE and decl in definitions(code, name)


def _named(name: str, holder: Term | None, code: Code) -> Meaning:
    site = code.site(holder) if holder else None
    if holder and not (site and _is_settings(code, site[0], site[1].node)):
        return UNKNOWN_MEANING
    return Meaning(tuple(decls)) if (decls := definitions(code, name)) else UNKNOWN_MEANING


class DjangoSettings(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        return is_library(code, "django")

    def resolution(self, code: Code, unit: Unit, expr: int, found: Resolution) -> Resolution:
        use = unit.exprs[expr]
        if not isinstance(use, Member | Keyword) or not use.name.isupper() or found.decls:
            return found
        if isinstance(use, Member) and not _is_settings(code, unit, use.base):
            return found
        if isinstance(use, Keyword) and not _overrides(code, unit, use):
            return found
        if decls := definitions(code, use.name):
            return Resolution(tuple(map(Hit, decls)))
        default = found_at(code, unit, f"{_DEFAULTS}.{use.name}")
        return default if default.installed else found

    def members_at(self, code: Code, unit: Unit, use: Member) -> dict[str, Resolution]:
        if not _is_settings(code, unit, use.base):
            return {}
        defaults = [hit.decl.unit for hit in found_at(code, unit, _DEFAULTS).hits]
        return {
            name: Resolution((Hit(Decl(module, numbers[-1])),))
            for module in (*defaults, *code.r.units(settings_modules(code), PYTHON))
            for name, numbers in module.scopes[MODULE_SCOPE].names.items()
            if name.isupper()
        }

    def reads(self, code: Code, path: str) -> bool:
        return is_current(code, path) and code.mentions(path, "settings")

    def may_link(self, code: Code, path: str, start: int, end: int) -> bool:
        return code.is_in_string(path, start)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for text in code.terms(path).of_kind("text"):
            owner, _, name = text.text.rpartition(".")
            call = text.parent
            if not name.isupper() or call is None or call.kind != "call":
                continue
            if owner == _SETTINGS:
                holder = None
            elif not owner and call.text in _BY_NAME and call.argument(1) == text:
                holder = call.arguments[0]
            else:
                continue
            start = text.text_end - len(name.encode())
            yield Link(path, start, text.text_end, name, partial(_named, name, holder))

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        return (decl.binding.name,) if _is_setting(code, decl) else ()

    def renamed_with(self, code: Code, decl: Decl) -> list[Decl]:
        return definitions(code, decl.binding.name) if _is_setting(code, decl) else []


FRAMEWORK = DjangoSettings()
