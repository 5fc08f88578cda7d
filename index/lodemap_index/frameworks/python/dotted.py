"""Links for a string that something imports: `shop.views.home`, or `shop.main:app`."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.resolve.values import NOTHING, Decl, Hit, Resolution
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning, meaning_of

PATH = re.compile(r"(?!\d)\w+(?:\.\w+)*(?::\w+(?:\.\w+)*)?")
_STEP = re.compile(r"\w+")

Prefix = Callable[[Code], str | None]
"""What stands before the text; None if it turns out to be no path."""


def module_at(code: Code, near: str, dotted: str) -> str | None:
    """The path of a module of ours."""
    found = code.r.modules(PYTHON).find(near, dotted) if PATH.fullmatch(dotted) else None
    return found if isinstance(found, str) and code.snapshot.has(found) else None


def ours_at(code: Code, near: str, dotted: str) -> Resolution:
    """Nothing, if the text is no path. It reads no library."""
    if not PATH.fullmatch(dotted):
        return NOTHING
    r, modules = code.r, code.r.modules(PYTHON)
    module, colon, _ = dotted.partition(":")
    steps, most = _STEP.findall(dotted), module.count(".") + 1
    for count in [most] if colon else range(most, 0, -1):
        if isinstance(path := modules.find(near, ".".join(steps[:count])), str):
            if not (unit := r.unit(path, PYTHON)).is_ours:
                break
            found = Resolution((Hit(Decl(unit, MODULE_BINDING)),))
            for step in steps[count:]:
                found = r.member(r.values_of(found), step)
            return found
    return NOTHING


def links_in(path: str, at: int, text: str, prefix: Prefix = lambda code: "") -> Iterator[Link]:
    """One for each step."""
    for step in _STEP.finditer(text):
        start = at + len(text[: step.start()].encode())
        meaning = partial(_meaning, path, prefix, text[: step.end()], text)
        yield Link(path, start, start + len(step[0].encode()), step[0], meaning)


def _meaning(path: str, prefix: Prefix, steps: str, whole: str, code: Code) -> Meaning:
    if (before := prefix(code)) is None or not PATH.fullmatch(before + whole):
        return UNKNOWN_MEANING
    found = ours_at(code, path, before + steps)
    # A package on the way is not used by it, any more than by an import.
    if not found.decls or (steps != whole and found.decls[0].binding.kind == "module"):
        return UNKNOWN_MEANING
    return meaning_of(found)


def spellings(code: Code, decl: Decl) -> tuple[str, ...]:
    """Of what a path can reach."""
    if decl.binding.kind != "module":
        return (decl.binding.name,) if decl.owner is None or decl.is_member else ()
    return (decl.unit.language.module_name(decl.unit.path).rpartition(".")[2],)
