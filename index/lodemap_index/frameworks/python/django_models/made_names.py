"""The permissions and the admin's URLs that Django names after a model.

They are possible uses, since a database keeps the permissions that it has.
"""

import re
from collections.abc import Collection, Iterator
from functools import partial

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import schema
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.frameworks.python.templates import dialects
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import Framework, Link, Meaning, only_listed

_ACTIONS = ("add", "change", "delete", "view")
_PAGES = ("add", "change", "changelist", "delete", "history")
_PERMISSION = rf"""(?:["'](?:\w+\.)?|perms\.\w+\.)((?:{"|".join(_ACTIONS)})_([a-z0-9]+))\b"""
_PAGE = rf"admin:(\w+_([a-z0-9]+)_(?:{'|'.join(_PAGES)}))\b"
_PATTERNS = [re.compile(each.encode()) for each in (_PERMISSION, _PAGE)]
_CLASS = re.compile(rb"class (\w+)\(")


class MadeNames(Framework):
    def is_used(self, code: Code) -> bool:
        return is_library(code, "django")

    def reads(self, code: Code, path: str) -> bool:
        return names.is_current(code, path) or dialects.is_djangos(code, path)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for found in (each for pattern in _PATTERNS for each in pattern.finditer(code.text(path))):
            meaning = partial(_models, found[2].decode())
            yield Link(path, *found.span(1), found[1].decode(), meaning, only_listed)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        if decl.binding.kind != "class" or not schema.is_model(code, decl):
            return ()
        name, label = decl.binding.name.lower(), schema.app_label(code, decl)
        return [*(f"{each}_{name}" for each in _ACTIONS), *(f"{label}_{name}_{p}" for p in _PAGES)]


def _models(lowered: str, code: Code) -> Meaning:
    spelled = sorted(name for name in _classes(code) if name.lower() == lowered)
    is_model = partial(schema.is_model, code)
    found = [decl for name in spelled for decl in names.classes_named(code, name, is_model)]
    return Meaning(tuple(found), (), is_certain=False)


@remembered
def _classes(code: Code) -> set[str]:
    """The names of those that may be models."""
    paths = [path for path in code.files("python", "models") if not names.is_migration(path)]
    return {name.decode() for path in paths for name in _CLASS.findall(code.text(path))}


FRAMEWORK = MadeNames()
