"""Check that code which goes to another source root still sees what it uses, and is still seen."""

import posixpath
import re
from collections.abc import Iterable

from lodemap_base.errors import Refusal
from lodemap_index.languages.java.modules import BUILD_FILES
from lodemap_index.refactor.moves.java.java_file import Import, JavaFile
from lodemap_index.refactor.moves.java.relocation import Relocation
from lodemap_index.refactor.moves.java.source_roots import is_for_tests, module_of
from lodemap_index.refactor.moves.java.wording import place
from lodemap_index.refactor.revision import Revision

_PARENT = re.compile(rb"<parent>.*?</parent>", re.DOTALL)
_ARTIFACT = re.compile(rb"<artifactId>\s*([^<\s]+)")
_DEPENDENCIES = re.compile(rb"<dependency>.*?</dependency>|project\([^)]*\)", re.DOTALL)


def check_class_paths(revision: Revision, move: Relocation, files: Iterable[JavaFile]) -> None:
    staying = {move.old_root(path) for path in move.packages if path not in move.pieces}
    staying |= {move.old_root(path) for path, piece in move.pieces.items() if not piece.is_whole}
    shifts = {(move.old_root(p), move.new_root(p, piece.start)) for p, piece in move.pieces.items()}
    # A root that moves as a whole takes its place in the build along.
    taken = {new for old, new in shifts if old in staying and old != new}
    taken |= {new for old, new in shifts if old != new and new in staying}
    doubted = set()
    for file in files if taken else ():
        _doubt_libraries(revision, file, taken)
        for name, used in file.types_used(file.names):
            old = move.old_root(file.path), move.old_root(used.path)
            user, owner = new = (
                move.new_root(file.path, name.start),
                move.new_root(used.path, used.at),
            )
            if new == old or user == owner or new in doubted:
                continue
            if is_for_tests(owner) and not is_for_tests(user):
                raise Refusal(
                    f"{used.name} would be among the tests in {owner}, which"
                    f" {place(move.query, file.path, name.start)} could not see from {user};"
                    " keep the two in one source root"
                )
            if not _is_known_to_see(move, user, owner):
                doubted.add(new)
                why = f"needs {owner} on the class path of {user}"
                revision.doubt(file.path, *name.head_span, why)


def _is_known_to_see(move: Relocation, user: str, owner: str) -> bool:
    if is_for_tests(owner):
        return False
    if module_of(user) == module_of(owner):
        return is_for_tests(user)
    names = {posixpath.basename(module_of(owner)).encode()}
    names.update(_ARTIFACT.findall(_PARENT.sub(b"", _build_of(move, owner)))[:1])
    return any(
        re.search(rb"[>:'\"]%b[<'\"]" % re.escape(name), dependency)
        and (is_for_tests(user) or b"<scope>test" not in dependency)
        for dependency in _DEPENDENCIES.findall(_build_of(move, user))
        for name in filter(None, names)
    )


def _build_of(move: Relocation, root: str) -> bytes:
    snapshot = move.query.snapshot
    paths = [posixpath.join(module_of(root), name) for name in BUILD_FILES]
    return b"".join(snapshot.source(path).data for path in paths if path in snapshot.entries)


def _doubt_libraries(revision: Revision, file: JavaFile, roots: set[str]) -> None:
    """A library is taken to be on a class path if code that is already there imports from it."""
    move = file.move
    if (piece := move.pieces.get(file.path)) is None:
        return
    old, new = move.old_root(file.path), move.new_root(file.path, piece.start)
    if (
        old == new
        or new not in roots
        or (module_of(old) == module_of(new) and not is_for_tests(old))
    ):
        return
    heads = {name.head for name in file.names if piece.start <= name.start < piece.end}
    for statement in file.statements:
        one = Import.of(statement)
        is_ours = file.is_ours(one) or move.spelled_by(one.name.split("."), file.path)
        is_taken = piece.is_whole or one.is_star or one.local in heads
        if is_taken and not is_ours and not _is_imported_in(move, new, one):
            why = f"its library may not be on the class path of {new}"
            revision.doubt(file.path, *statement.module_span, why)


def _is_imported_in(move: Relocation, root: str, one: Import) -> bool:
    package = re.split(r"\.[A-Z]", one.name)[0]
    if package.startswith("java."):
        return True
    snapshot = move.query.snapshot
    statement = re.compile(rb"import\s+(?:static\s+)?%b\.[A-Z*]" % re.escape(package.encode()))
    return any(
        statement.search(snapshot.source(path).data)
        for path in snapshot.mentioning(package.rpartition(".")[2])
        if path in move.packages
        and module_of(other := move.old_root(path)) == module_of(root)
        and (other == root or (is_for_tests(root) and not is_for_tests(other)))
    )
