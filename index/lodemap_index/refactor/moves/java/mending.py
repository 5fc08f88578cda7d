"""Rewrite the package clauses, the imports and the full names in Java files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from lodemap_base.errors import Refusal
from lodemap_index.model.facts import Role
from lodemap_index.model.imports import ImportStatement
from lodemap_index.refactor.imports import add_imports, remove_imports
from lodemap_index.refactor.moves.java.import_plan import ImportPlan, Passage
from lodemap_index.refactor.moves.java.java_file import Import, JavaFile
from lodemap_index.refactor.moves.java.relocation import Relocation
from lodemap_index.refactor.moves.java.wording import place
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_start

_HEADER = re.compile(rb"(?:\s*(?:/\*(?:(?!\*/).)*\*/[ \t]*\n|(?://[^\n]*\n)+)[ \t]*\n)*", re.DOTALL)
"""Comments that a blank line sets apart from the code."""
_REST_OF_CLAUSE = re.compile(rb"\s*;[ \t]*\n*")


def files_concerned(move: Relocation) -> list[str]:
    """The Java files that may name a type which moves, or import a package that is left empty."""
    snapshot, found = move.query.snapshot, set(move.pieces)
    found |= {piece.destination for piece in move.pieces.values() if not piece.is_whole}
    for name in move.names:
        found.update(snapshot.mentioning(name))
    for package in move.left:
        # A name may be part of a generated one, as in `QCart`.
        names = "|".join(re.escape(e.name) for e in move.repackaged if e.package == package)
        last = package.rpartition(".")[2]
        imported = re.compile(rf"\b{re.escape(last)}\s*\.\s*(?:\*|\w*(?:{names}))".encode())
        suspects = snapshot.mentioning(last) if last else ()
        found.update(path for path in suspects if imported.search(snapshot.source(path).data))
        named = re.compile(names.encode())
        found.update(p for p in move.members[package] if named.search(snapshot.source(p).data))
    return sorted(path for path in found if path in move.packages and path.endswith(".java"))


def header_of(file: JavaFile) -> bytes:
    """The comments that a file starts with, such as its licence."""
    end = line_start(file.text, file.clause[0].start) if file.clause else None
    found = _HEADER.match(file.text)
    return file.text[:end] if end is not None else found[0] if found else b""


class Mending:
    """Everything is worked out on the texts as they are, before any is changed."""

    def __init__(self, revision: Revision, files: Mapping[str, JavaFile]) -> None:
        self._revision = revision
        self.splices = defaultdict[str, list[Splice]](list)
        self._dropped = defaultdict[str, set[Import]](set)
        self._added = defaultdict[str, list[Import]](list)
        passages = {path: _passages(file) for path, file in files.items()}
        arriving = {
            file.move.pieces[path].destination: passages[path][1]
            for path, file in files.items()
            if passages[path][1].names
        }
        for path, file in files.items():
            self.splices[path] += [*_package_clause(file), *self._full_names(file)]
            self._take(ImportPlan(*passages[path], arriving.get(path)))

    def finish(self) -> None:
        """Once the splices are made."""
        dropped = self._dropped
        remove_imports(self._revision, list(dropped), lambda p, s, _: Import.of(s) in dropped[p])
        added = {path: [each.text for each in new] for path, new in self._added.items()}
        add_imports(self._revision, added)

    def _take(self, plan: ImportPlan) -> None:
        file, added = plan.file, list(plan.added)
        for path, splices in plan.splices.items():
            self.splices[path] += splices
        kept = {old for old, new in plan.successors.items() if old == new}
        for statement in file.statements:
            old = Import.of(statement)
            if (new := plan.successors[old]) == old:
                continue
            if new and new not in kept and _keeps_its_place(plan, old, new):
                self.splices[file.path].append(_in_place(file, statement, new))
                kept.add(new)
            else:
                self._dropped[file.path].add(old)
                added += [new] if new and new not in kept else []
        if self._dropped.get(file.path, set()) & kept:
            # Two packages have traded places, so one's new import is the other's old one.
            added += self._dropped[file.path] & kept
        for new in dict.fromkeys(added):
            self._add(plan, new)

    def _add(self, plan: ImportPlan, new: Import) -> None:
        """`add_imports` takes a star to cover a name, which is not so where another has it too."""
        file, star = plan.file, Import(new.name.rpartition(".")[0], new.is_static, True)
        covering = [s for s in file.statements if plan.successors[Import.of(s)] == star]
        if covering and not new.is_star:
            at = covering[0].start
            self.splices[file.path].append(Splice(at, at, f"{new.text}\n".encode()))
        else:
            self._added[file.path].append(new)

    def _full_names(self, file: JavaFile) -> Iterator[Splice]:
        move = file.move
        for name in file.names:
            is_suspect = not move.names.isdisjoint(name.parts[1:])
            ours = move.spelled_by(name.parts, file.path) if is_suspect else None
            if ours is None or (package := move.package_after(ours)) == ours.package:
                continue
            if name.where == "code":
                if file.free(name) is None:
                    continue
                if not package and move.new_package(file.path, name.start):
                    raise Refusal(
                        f"{ours.name} would be in the unnamed package, which"
                        f" {place(move.query, file.path, name.start)} cannot name; choose another"
                    )
                first = package.partition(".")[0]
                variables = (s for s in file.unit.facts.sites(first) if s.role == Role.DECLARE)
                if first != name.head and any(variables):
                    why = f"a variable named {first} may hide the package"
                    self._revision.doubt(file.path, name.start, name.end, why)
            end = name.start_of(file.text, ours.package.count(".") + 1)
            yield Splice(name.start, end, f"{package}.".encode() if package else b"")


def _passages(file: JavaFile) -> tuple[Passage, Passage]:
    """What stays in a file, and what is cut out of it."""
    piece = file.move.pieces.get(file.path)
    if piece is None or piece.is_whole:
        return Passage(file, file.names), Passage(file, [])
    leaving = [name for name in file.names if piece.start <= name.start < piece.end]
    staying = [name for name in file.names if not piece.start <= name.start < piece.end]
    return Passage(file, staying), Passage(file, leaving)


def _package_clause(file: JavaFile) -> Iterator[Splice]:
    package = file.move.new_package(file.path).encode()
    if package == file.package.encode():
        return
    if file.clause is None:
        at = len(header_of(file))
        yield Splice(at, at, b"package %b;\n\n" % package)
    elif package:
        yield Splice(file.clause[1].start, file.clause[1].end, package)
    else:
        rest = _REST_OF_CLAUSE.match(file.text, file.clause[1].end)
        yield Splice(file.clause[0].start, rest.end() if rest else file.clause[1].end, b"")


def _keeps_its_place(plan: ImportPlan, old: Import, new: Import) -> bool:
    """Whether an import sorts among the others as it did."""
    return all(
        (other.name < old.name) == (successor.name < new.name)
        for other, successor in plan.successors.items()
        if successor and other.is_static == old.is_static
    )


def _in_place(file: JavaFile, statement: ImportStatement, new: Import) -> Splice:
    module = new.name if new.is_star else new.name.rpartition(".")[0]
    return Splice(*statement.module_span, module.encode())
