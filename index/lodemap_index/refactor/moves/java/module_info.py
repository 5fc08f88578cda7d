"""Keep a module's `exports` and `opens` in step with its packages."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from lodemap_index.refactor.moves.java.relocation import Relocation
from lodemap_index.refactor.moves.java.source_roots import is_for_tests, module_of
from lodemap_index.refactor.moves.java.written_names import names_in
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_start

DESCRIPTOR = "module-info.java"
_REST = re.compile(rb"[^;]*;(?:[ \t]*\n)?")


def descriptor_of(move: Relocation, path: str) -> str:
    """The `module-info.java` of a source file. It may lie in a root of its own, as `java9`."""
    root = move.old_root(path)
    for other in move.members.get("", ()):
        theirs = posixpath.dirname(other)
        is_alike = (module_of(theirs), is_for_tests(theirs)) == (
            module_of(root),
            is_for_tests(root),
        )
        if posixpath.basename(other) == DESCRIPTOR and (theirs == root or is_alike):
            return other
    return ""


def mend_descriptors(revision: Revision, move: Relocation) -> dict[str, list[Splice]]:
    paths = {descriptor_of(move, each.path) for each in move.repackaged} - {""}
    return {path: list(_mended(revision, move, path)) for path in sorted(paths)}


def _mended(revision: Revision, move: Relocation, path: str) -> Iterator[Splice]:
    """A directive follows a package that gets a new name. No other package is laid open."""
    text = move.query.source(path).data
    code = [name for name in names_in(text) if name.where == "code"]
    directives = {
        (keyword.head, ".".join(name.parts)): (keyword, name)
        for keyword, name in pairwise(code)
        if keyword.parts in (("exports",), ("opens",))
    }
    listed = set(directives)
    for (verb, package), (keyword, name) in directives.items():
        leaving = [each for each in move.repackaged if each.package == package]
        leaving = [each for each in leaving if descriptor_of(move, each.path) == path]
        if not leaving:
            continue
        homes = {move.package_after(each) for each in leaving}
        is_gone, home = move.is_vacated(package, path), min(homes)
        is_new = not any(descriptor_of(move, other) == path for other in move.members.get(home, ()))
        if is_gone and homes == {home} and home and is_new and (verb, home) not in listed:
            listed.add((verb, home))
            yield Splice(name.start, name.end, home.encode())
            continue
        for each in leaving:
            to = move.package_after(each)
            if (verb, to) not in listed and (verb == "opens" or move.is_public(each)):
                why = f"{each.name} goes to a package that this module does not {verb[:-1]}"
                revision.doubt(path, name.start, name.end, why)
        if is_gone and (rest := _REST.match(text, name.end)):
            start = line_start(text, keyword.start)
            is_alone = not text[start : keyword.start].strip() and rest[0].endswith(b"\n")
            yield Splice(start if is_alone else keyword.start, rest.end(), b"")
