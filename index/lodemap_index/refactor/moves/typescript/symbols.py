"""Move a top-level declaration to another file."""

import re
from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.imports import add_imports, remove_imports
from lodemap_index.refactor.moves.cuts import Cut, carry
from lodemap_index.refactor.moves.typescript import bringing, exporting, fitness, users, writing
from lodemap_index.refactor.moves.typescript.literals import COMPONENTS
from lodemap_index.refactor.moves.typescript.load_checks import check_loading
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.placing import PRAGMA, cuts_of, landing
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, ScriptFile
from lodemap_index.refactor.moves.typescript.writing import Name
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_end, line_start


def move_symbol(revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
    for path in symbol.path, destination:
        if path.endswith(COMPONENTS):
            raise Refusal(
                f"{quoted(path)} is a component, and declarations move only between modules;"
                " delete it in one file and insert it in the other"
            )
    source = ScriptFile(revision.overlay, symbol.path)
    name = _name_of(source, symbol)
    if destination not in revision.query.snapshot.entries:
        revision.create(destination, _preamble(source), like=symbol.path)
    mark = revision.mark()
    move = Move(revision, symbol.path, name, cuts_of(source, name, with_default=False), destination)
    if move.exports.get(DEFAULT) == DEFAULT:
        move.cuts = cuts_of(source, name, with_default=True)
    fitness.check_fits(move)
    _plan(move)
    fitness.note_doubts(move)
    _carry_out(move)
    check_loading(move, mark)
    return move.remarks


def _name_of(source: ScriptFile, symbol: EditTarget) -> str:
    at = symbol.symbols[0].at
    for name, declarations in source.declarations.items():
        for statement, _, names in declarations:
            if statement.start_byte <= at < statement.end_byte and names[1:]:
                raise Refusal(
                    f"{quoted(symbol.symbols[0].name)} is declared in one statement with others"
                    f" ({', '.join(names)}); give it a statement of its own first"
                )
            if statement.start_byte <= at < statement.end_byte:
                return name
    raise Refusal(
        f"{quoted(symbol.symbols[0].name)} is not declared by a top-level `function`, `class`,"
        " `const` or the like, so it cannot be imported; declare it so first, or move the file"
    )


def _preamble(source: ScriptFile) -> bytes:
    """The directives and pragmas that a new file needs, to be read as the source is."""
    first = source.statements[0].start_byte
    comments = [each for each in source.root.children if each.is_extra and each.end_byte <= first]
    pragmas = [each for each in comments if PRAGMA.search(source.text, *each.byte_range)]
    return "".join(f"{source.of(each)}\n" for each in (*pragmas, *source.directives)).encode()


def _plan(move: Move) -> None:
    source, there, name = move.source, move.destination, move.name
    passed_on = users.drop_own_imports(move)
    if name != DEFAULT:
        bringing.check_is_free(move, name)
    bringing.bring_what_it_needs(move)
    users.mend_users(move)
    users.mend_barrels(move)
    is_used = _import_back(move)
    wanted = [*move.exports.values(), *passed_on]
    if not move.exports and (is_used or there.format == "a script"):
        wanted.append(name)
    exporting.export_symbol(move, wanted)
    if move.kept_for:
        move.remarks.append(f"{source.path} still exports it, as {move.kept_for}")
        if not move.manner(source).is_commonjs:
            names = [Name(new, old, move.is_type) for old, new in move.exports.items()]
            specifier = move.specifier(source, there.path)
            move.added[source.path] += move.manner(source).reexports(names, specifier)


def _import_back(move: Move) -> bool:
    source, name = move.source, move.name
    is_commonjs = move.manner(source).is_commonjs
    entries = [each.item or each.statement for each in source.exports if each.local == name]

    def is_listed(offset: int) -> bool:
        return any(each.start_byte <= offset < each.end_byte for each in entries)

    uses = [use for use in source.uses.get(name, ()) if not move.is_cut(use.start)]
    uses = [use for use in uses if not is_listed(use.start)]
    reads = re.finditer(rb"\bexports\.%b\b" % re.escape(name.encode()), source.text)
    if is_commonjs and not all(is_listed(each.start()) for each in reads):
        raise move.refusal(f"{source.path} reads it from `exports`; use its bare name there first")
    if any(bringing.is_assignment(source, use) for use in uses):
        raise move.refusal(
            f"{source.path} assigns to it, and an import cannot be assigned to; keep them"
            " together, or change it through a function"
        )
    if uses or (move.kept_for and is_commonjs):
        exported = next(iter(move.exports.values()), name)
        imported = Name(exported, name, move.takes_as_type(source, name, uses))
        specifier = move.specifier(source, move.destination.path)
        move.added[source.path] += move.manner(source).imports([imported], specifier)
    return bool(uses)


def _carry_out(move: Move) -> None:
    revision, source, destination = move.revision, move.source.path, move.destination.path
    before, mark = landing(move), revision.mark()
    revision.splice(move.splices)

    def line_now(path: str, offset: int) -> tuple[int, int]:
        text, at = revision.text(path), revision.follow(path, offset, mark)[1]
        return line_start(text, at), line_end(text, at)

    cuts = [
        Cut(source, line_now(source, c.start)[0], line_now(source, c.end)[1]) for c in move.cuts
    ]
    before = None if before is None else line_now(destination, before)[0]
    carry(revision, cuts, destination, {}, before)
    remove_imports(revision, sorted({path for path, *_ in move.dropped}), move.is_dropped)
    if move.is_blank and (lines := move.added.pop(destination, None)):
        _start_with(move, lines)
    add_imports(revision, move.added)
    for file in move.source, move.destination:
        names, manner = move.to_list[file.path], move.manner(file)
        now = ScriptFile(revision.overlay, file.path)
        splices = writing.with_exports(now, names, manner)
        if not names and file.format == "an ES module" and now.format == "a script":
            splices = writing.at_the_end(now.text, [f"export {{}}{manner.semicolon}"])
        revision.splice({file.path: splices})


def _start_with(move: Move, imports: Sequence[str]) -> None:
    """A new file has no habits yet, so its imports stay as the source had them."""
    path = move.destination.path
    at = len(move.destination.text.rstrip())
    block = "\n".join(imports).encode()
    move.revision.splice({path: [Splice(at, at, b"\n\n" + block if at else block + b"\n\n")]})
