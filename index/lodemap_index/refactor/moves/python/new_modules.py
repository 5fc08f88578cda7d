"""Check that a module's new name takes no other's, and that its importers can reach it."""

import posixpath
import sys
from collections.abc import Collection, Mapping

from lodemap_base.errors import Refusal, quoted
from lodemap_index.refactor.moves.python.paths import is_package_file, module_place, module_word
from lodemap_index.refactor.moves.python.program import Import, Program
from lodemap_index.refactor.revision import Revision


def _package_above(path: str) -> str:
    """The `__init__.py` without which a module is a top-level one."""
    return posixpath.join(posixpath.dirname(module_place(path)), "__init__.py")


def check_replaces_no_name(before: Program, origins: Mapping[str, str], symbol: str = "") -> None:
    """Each new path comes with its old one, if any. A package may give one symbol the same name."""
    for path, origin in origins.items():
        word, package = module_word(path), _package_above(path)
        if before.has(package) and word != symbol and before.file(package).bindings(word):
            found = before.member(package, word).decls
            is_from_it = bool(found) and all(decl.unit.path == origin for decl in found)
            if not is_from_it and before.child(package, word) is None:
                raise Refusal(
                    f"importing {quoted(path)} would replace the {word} of {quoted(package)};"
                    " choose another name"
                )


def check_hides_no_module(
    revision: Revision, before: Program, after: Program, origins: Mapping[str, str]
) -> None:
    """An import that an edit of the same call has written is meant for the new module."""
    original = Program(revision.base)
    for path, origin in origins.items():
        word, is_module = module_word(path), is_package_file(path) or path.endswith(".py")
        is_top = is_module and not after.has(_package_above(path))
        for file in before.mentioning(word) if is_top and word != module_word(origin) else ():
            found = _imports_under(before, file.path, word)
            if (
                found
                and _imports_under(original, file.path, word)
                and before.find(file.path, word) not in (origin, module_place(path))
                and after.find(file.path, word) == path
            ):
                raise Refusal(
                    f"{quoted(path)} would hide the `{word}` that"
                    f" {file.place(found[0].statement.start)} imports; choose another name"
                )


def _imports_under(program: Program, path: str, top: str) -> list[Import]:
    imports = program.file(path).imports if program.has(path) else []
    return [each for each in imports if each.module.partition(".")[0] == top]


def doubt_standard_names(revision: Revision, origins: Mapping[str, str]) -> None:
    """A library may import the standard module, though no file of the workspace does."""
    for path, origin in origins.items():
        word, package = module_word(path), _package_above(path)
        is_top = package not in revision.query.snapshot.entries
        is_new = (word, package) != (module_word(origin), _package_above(origin))
        if is_top and is_new and word in sys.stdlib_module_names:
            revision.doubt(path, 0, 0, f"hides Python's own {word} from the scripts beside it")


def doubt_unsure_roots(revision: Revision, unsure: Collection[tuple[str, str]]) -> None:
    program = Program(revision.overlay)
    for path, specifier in sorted(unsure):
        for each in program.file(path).imports if program.has(path) else ():
            if specifier in (each.module, f"{each.module}.{each.name.name}"):
                why = "works only if its folder is on sys.path when this file runs"
                revision.doubt(path, *each.statement.module_span, why)
