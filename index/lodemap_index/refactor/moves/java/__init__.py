"""Moves in Java. A symbol, a file and a folder all come down to types that change their package.

`relocation.py` says which do. `checks.py` refuses what cannot compile, `import_plan.py` keeps the
meaning of each simple name, and `mending.py` writes it. The rest find what else rests on a package.
"""

import posixpath
from collections.abc import Mapping

from lodemap_base.errors import Refusal, quoted
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.cuts import Cut, carry, cut_of
from lodemap_index.refactor.moves.java.checks import check_access, check_names
from lodemap_index.refactor.moves.java.class_paths import check_class_paths
from lodemap_index.refactor.moves.java.conventions import convention_doubts
from lodemap_index.refactor.moves.java.java_file import JavaFile
from lodemap_index.refactor.moves.java.mending import Mending, files_concerned, header_of
from lodemap_index.refactor.moves.java.module_info import DESCRIPTOR, mend_descriptors
from lodemap_index.refactor.moves.java.relocation import (
    Piece,
    Relocation,
    packages_of,
    top_level_types,
)
from lodemap_index.refactor.moves.java.source_roots import SourceRoots, is_resource
from lodemap_index.refactor.moves.java.spellings import Spellings
from lodemap_index.refactor.moves.java.spring_scans import fragment_doubts, scan_doubts
from lodemap_index.refactor.moves.mover import Mover
from lodemap_index.refactor.revision import Revision

_WITHOUT_TYPES = (DESCRIPTOR, "package-info.java")


class JavaMover(Mover):
    def mend_for_files(self, revision: Revision, paths: Mapping[str, str]) -> list[str]:
        packages = packages_of(revision.query)
        sources = {a: b for a, b in paths.items() if a in packages and a.endswith(".java")}
        if not sources:
            return []
        roots = SourceRoots(packages, paths)
        pieces = [_whole(roots, old, new) for old, new in sources.items()]
        _relocate(revision, Relocation(revision.query, pieces), paths)
        return []

    def move_symbol(self, revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
        query, source = revision.query, symbol.path
        packages, types = packages_of(query), top_level_types(query, source)
        if symbol.symbols[0] not in types:
            raise Refusal(f"{symbol.symbols[0].name} is not a type, and in Java only types move")
        for path in source, destination:
            if is_resource(path) or posixpath.basename(path) in _WITHOUT_TYPES:
                raise Refusal(f"{quoted(path)} is not a place for compiled types; choose another")
        is_new, is_alone = destination not in packages, len(types) == 1
        if is_new and is_alone:
            self.mend_for_files(revision, {source: destination})
            revision.move({source: destination})
            return []
        cut = cut_of(revision.overlay, symbol)
        if is_new:
            package = SourceRoots(packages, {}).package_for(source, destination)
            header = header_of(JavaFile(revision.overlay, Relocation(query, []), source))
            clause = f"package {package};\n".encode() if package else b""
            revision.create(destination, header + clause, like=source)
        else:
            package = packages[destination]
        piece = Piece(source, destination, package, cut.start, cut.end)
        _relocate(revision, Relocation(revision.query, [piece]), {})
        if is_alone:
            revision.delete(source)
            return [f"{source} had nothing else, and is deleted"]
        return []


def _whole(roots: SourceRoots, old: str, new: str) -> Piece:
    names = posixpath.basename(old), posixpath.basename(new)
    if names[0] != names[1] and (fixed := [name for name in names if name in _WITHOUT_TYPES]):
        raise Refusal(f"the name {fixed[0]} is the compiler's; keep the file's name as it is")
    if is_resource(new):
        raise Refusal(f"{quoted(new)} is among the resources, where it would not be compiled")
    package = roots.package_for(old, new)
    if names[0] == DESCRIPTOR and package:
        raise Refusal(f"{DESCRIPTOR} has to lie at a source root, and {quoted(new)} does not")
    if names[0] in _WITHOUT_TYPES[1:] and not package:
        raise Refusal(f"{names[0]} has to lie in a package, and {quoted(new)} does not")
    return Piece(old, new, package)


def _relocate(revision: Revision, move: Relocation, paths: Mapping[str, str]) -> None:
    check_names(revision, move)
    check_access(revision, move)
    overlay, concerned = revision.overlay, move.query.each(files_concerned(move))
    files = {path: JavaFile(overlay, move, path) for path in concerned}
    check_class_paths(revision, move, files.values())
    mending = Mending(revision, files)
    for more in mend_descriptors(revision, move), Spellings(revision, move).splices:
        for path, splices in more.items():
            mending.splices[path] += splices
    of_spring = *scan_doubts(move), *fragment_doubts(move)
    for doubt in (*of_spring, *convention_doubts(move, files.values(), paths)):
        revision.doubt(*doubt)
    if piece := next((each for each in move.pieces.values() if not each.is_whole), None):
        cut = Cut(piece.path, piece.start, piece.end)
        carry(revision, [cut], piece.destination, mending.splices)
    else:
        revision.splice(mending.splices)
    mending.finish()


MOVER = JavaMover()
