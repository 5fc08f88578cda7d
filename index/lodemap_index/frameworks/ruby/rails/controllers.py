"""Find controllers and mailers by the names that routes and views give them."""

import posixpath
import re
from collections import defaultdict

from lodemap_index.frameworks.ruby.rails.calls import macros, words
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import UNRESOLVED, Decl, Instance, Resolution
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.nearness import nearest

FILTERS = tuple(
    f"{how}{when}_{what}"
    for how in ("", "prepend_", "append_", "skip_")
    for when in ("before", "around", "after")
    for what in ("action", "filter")
)
_FILE = re.compile(r"(?:^|/)app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$")


def name_of(path: str) -> str:
    """Such as `admin/books`; empty for a file that is no controller's or mailer's."""
    return found[1] or found[2] if (found := _FILE.search(path)) else ""


@remembered
def _files(code: Code) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in code.snapshot.code:
        found[name_of(path)].append(path)
    return {name: paths for name, paths in found.items() if name}


def file_of(code: Code, name: str, near: str) -> str | None:
    return nearest(_files(code).get(name, ()), near)


def class_in(code: Code, path: str | None) -> Term | None:
    """The one that a file is named after, however its acronyms are written."""
    if path is None:
        return None
    wanted = posixpath.basename(path).removesuffix(".rb").replace("_", "")
    return next((c for c in code.terms(path).of_kind("class") if c.text.lower() == wanted), None)


@remembered
def member_of(code: Code, holder: Term | None, name: str) -> Resolution:
    """On an instance of a class or a module."""
    instances = tuple([Instance(decl) for decl in code.decls(holder)[:1]])
    return code.r.member(instances, name) if instances else UNRESOLVED


@remembered
def _filters(code: Code, controller: Term) -> list[Term]:
    """Those of its furthest ancestor first."""
    classes = [c for decl in code.decls(controller)[:1] for c in ancestry(code.r, decl).classes]
    holders = (code.term_of(each) for each in reversed(classes) if each.is_ours)
    return [call for holder in holders if holder for call in macros(holder, *FILTERS)]


@remembered
def run_around(code: Code, controller: Term, action: str) -> list[Decl]:
    """The controller, and its filters that apply to an action."""
    names: dict[str, None] = {}
    for call in _filters(code, controller):
        only, others = (call.keyword(key) for key in ("only", "except"))
        listed = [each.text for each in words(only)]
        if (listed and action not in listed) or action in [each.text for each in words(others)]:
            continue
        is_sure = not call.keyword("if", "unless") and (listed or only is None)
        for word in words(*call.arguments):
            if not call.text.startswith("skip_"):
                names[word.text] = None
            elif is_sure:
                names.pop(word.text, None)
    found = [decl for name in names for decl in member_of(code, controller, name).decls]
    return code.decls(controller)[:1] + found
