"""Move a top-level declaration to another module.

First its users are led to the destination. Then the code is carried over, and each of the two
modules gets the imports that it lacks. Last, the loading of the modules is played through.
"""

from lodemap_base.errors import Refusal, quoted
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import DATA_KINDS, Symbol
from lodemap_index.model.facts import Role
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.cuts import Cut, carry, cut_of
from lodemap_index.refactor.moves.needs import Needs, needs_of
from lodemap_index.refactor.moves.python import header, references, runners, syntax
from lodemap_index.refactor.moves.python.bringing import Bringing
from lodemap_index.refactor.moves.python.deferring import settle_cycles
from lodemap_index.refactor.moves.python.import_edits import ImportEdits, NewImport, by_habit
from lodemap_index.refactor.moves.python.layout import Layout
from lodemap_index.refactor.moves.python.new_modules import (
    check_hides_no_module,
    check_replaces_no_name,
    doubt_standard_names,
    doubt_unsure_roots,
)
from lodemap_index.refactor.moves.python.placing import place_for
from lodemap_index.refactor.moves.python.program import Program, PythonFile, is_builtin
from lodemap_index.refactor.moves.python.side_effects import side_effects
from lodemap_index.refactor.moves.python.symbol_doubts import logger_doubts, symbol_doubts
from lodemap_index.refactor.moves.python.users import Users
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import line_end
from lodemap_index.resolve.values import Decl


def move_symbol(revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
    name, source = symbol.symbols[0].name, symbol.path
    before, mark = Program(revision.overlay), revision.mark()
    cut = _cut(before, symbol)
    needs = needs_of(before.query, [cut])
    _check_can_leave(before.file(source), symbol.symbols[0], cut, needs)
    if source.endswith(".pyi") != destination.endswith(".pyi"):
        raise Refusal(f"{name} cannot move between a stub and a module, as only one of them runs")
    for doubt in symbol_doubts(before.file(source), name, cut, needs, destination):
        revision.doubt(*doubt)
    if not before.has(destination):
        _create(revision, before, source, destination, name)
    _check_can_arrive(Program(revision.overlay), symbol, destination)
    unsure = _mend_users(revision, name, cut, needs, destination)
    remarks = _carry(revision, symbol, destination, unsure)
    changed = [path for path in revision.touched(mark) if Program(revision.overlay).has(path)]
    header.drop_unused(revision, before, [(path, path) for path in changed])

    def origin(path: str) -> str:
        return path if before.has(path) else source

    remarks += settle_cycles(revision, before, origin, changed, [destination, source])
    doubt_unsure_roots(revision, unsure)
    decl = Decl(before.file(source).unit, symbol.symbols[-1].binding)
    for doubt in side_effects(before, Program(revision.overlay), decl, destination):
        revision.doubt(*doubt)
    asking = [file.path for file in before.mentioning(name) if is_test_file(file.path)]
    runners.doubt_lost_fixtures(revision, before, mark, asking)
    return remarks


def _cut(program: Program, symbol: EditTarget) -> Cut:
    """A variable takes along the string that documents it."""
    cut, last = cut_of(program.overlay, symbol), symbol.symbols[-1]
    text = program.file(cut.path).text
    if last.doc is not None and last.doc[0] > cut.end and not text[cut.end : last.doc[0]].strip():
        return cut._replace(end=line_end(text, last.doc[1]))
    return cut


def _check_can_leave(file: PythonFile, symbol: Symbol, cut: Cut, needs: Needs) -> None:
    name, root = symbol.name, file.root
    if problem := file.program.overlay.problem(file.path):
        raise Refusal(f"{quoted(file.path)} has a {problem}; mend that first")
    if name.startswith("__") and name.endswith("__"):
        raise Refusal(f"{name} belongs to its module, and would mean something else in another")
    statement = syntax.statement_at(root, symbol.at)
    if statement.start_byte < cut.start:
        raise Refusal(
            f"{name} is declared inside the statement at {file.place(statement.start_byte)}, so it"
            " may depend on which branch runs; move that whole statement yourself"
        )
    for other in (name, *needs.still_used, *needs.siblings, *needs.imported):
        writes = [binding.at for binding in file.bindings(other)]
        writes += [use.start for use in file.uses(other) if use.role == Role.WRITE]
        inside = [at for at in writes if cut.holds(file.path, at)]
        outside = [at for at in writes if at not in inside]
        if other != name and inside:
            raise Refusal(
                f"{name} assigns to the global {other} at {file.place(inside[0])}, which the rest"
                " of its module uses too; keep that state in an object, or pass it in"
            )
        late = [at for at in outside if other == name or syntax.functions_around(root, at)]
        if late:
            raise Refusal(
                f"{other} is bound again at {file.place(late[0])}, which an import of it would not"
                " see; bind it once, or keep its value in an object"
            )


def _create(revision: Revision, program: Program, source: str, destination: str, name: str) -> None:
    layout = Layout(program)
    packages = layout.add_packages({source: destination})
    layout.check_is_unrivalled(destination)
    for path in dict.fromkeys([*packages, destination]):
        revision.create(path, b"", like=source)
    check_replaces_no_name(program, {destination: ""}, name)
    check_hides_no_module(revision, program, Program(revision.overlay), {destination: ""})
    doubt_standard_names(revision, {destination: ""})


def _check_can_arrive(program: Program, symbol: EditTarget, destination: str) -> None:
    file, name = program.file(destination), symbol.symbols[0].name
    if problem := program.overlay.problem(destination):
        raise Refusal(f"{quoted(destination)} has a {problem}; mend that first")
    decls = program.member(symbol.path, name).decls
    same = [each for each in file.imports_of(name) if file.is_importing(each, decls)]
    is_same_star = file.star_with(name) and program.member(destination, name).decls == decls
    others = [
        b.at
        for b in file.bindings(name)
        if not any(i.name.start <= b.at < i.name.end for i in same)
    ]
    if not file.bindings(name) and not is_same_star and (is_builtin(name) or file.star_with(name)):
        others += [use.start for use in file.uses(name)]
    if others:
        raise Refusal(
            f"{quoted(destination)} already has another {name}, at {file.place(others[0])}; rename"
            " one of them first"
        )
    child = program.child(destination, name)
    if child not in (None, symbol.path):
        raise Refusal(
            f"{name} would hide the module {quoted(child or '')}; rename one of them first"
        )


def _mend_users(
    revision: Revision, name: str, cut: Cut, needs: Needs, destination: str
) -> set[tuple[str, str]]:
    program = Program(revision.overlay)
    edits, source = ImportEdits(program, Layout(program)), program.file(cut.path)
    users = Users(edits, cut, name, program.file(destination), revision.doubt)
    users.mend()
    for needed in (*needs.imported, *needs.siblings):
        is_only_cuts = all(cut.holds(cut.path, use.start) for use in source.uses(needed))
        users.mend_patches(needed, is_only_cuts)
    edits.apply(revision)
    return edits.layout.unsure


def _carry(
    revision: Revision, symbol: EditTarget, target: str, unsure: set[tuple[str, str]]
) -> list[str]:
    program, first = Program(revision.overlay), symbol.symbols[0]
    source, destination, layout = program.file(symbol.path), program.file(target), Layout(program)
    named = program.query.outline(source.path).named(first.name)
    cut = _cut(program, symbol._replace(symbols=[s for s in named if s.parent == first.parent]))
    needs = needs_of(program.query, [cut])
    bringing = Bringing(layout, cut, source, destination)
    bringing.bring(needs)
    for doubt in logger_doubts(source) if bringing.changes_logger else ():
        revision.doubt(*doubt)
    back = []
    is_offered = any(references.importers(source, first.name))
    if first.name in needs.still_used or is_offered:
        back.append(NewImport(by_habit(layout, [source, destination], target), first.name))
    at = place_for(destination, source, first.name, bringing.own_names, first.kind in DATA_KINDS)
    carry(revision, [cut], target, {source.path: bringing.splices}, at)
    header.drop_own_imports(revision, target, first.name)
    header.add_to_header(revision, target, bringing.imports)
    header.add_for_types(revision, target, bringing.for_types)
    header.add_to_header(revision, source.path, back)
    unsure |= layout.unsure
    return bringing.remarks
