"""Lead those that import a moved symbol to its new file.

What cannot be followed, such as a module that is passed as a value, is served by a re-export that
stays in the old file.
"""

import posixpath
import re
from collections.abc import Sequence

from tree_sitter import Node

from lodemap_index.languages.typescript.library_names import is_found_by_name
from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.lowering.manifests import join
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.imports import rewritten
from lodemap_index.refactor.moves.typescript import bringing, writing
from lodemap_index.refactor.moves.typescript.literals import COMPONENTS, Kind, Literal, is_real
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, ScriptFile, is_whole
from lodemap_index.refactor.moves.typescript.spelling import Model, stem_and_ending
from lodemap_index.refactor.moves.typescript.surroundings import finder_of, glob_matches
from lodemap_index.refactor.moves.typescript.taken_names import member_after, taken_from
from lodemap_index.refactor.moves.typescript.writing import Name
from lodemap_index.refactor.splices import Splice, line_end
from lodemap_index.refactor.trivia import indent_at

_AUGMENTS = re.compile(rb"module\s*.\Z")
_NEAR = 40


def mend_users(move: Move) -> None:
    source = move.source.path
    _keep_if_found_from_outside(move)
    for path, literal in move.links.to[source] if move.exports else ():
        file = move.file(path)
        span = literal.start, literal.end
        statement = next((each for each in file.imports if each.module_span == span), None)
        if statement is not None and statement.is_top_level and file is move.destination:
            _mend_namespaces(move, file, statement)
        elif statement is not None and not _is_by_package(move, path, literal):
            _mend_statement(move, file, statement)
        elif statement is None and is_real(move.overlay, path, literal):
            _mend_call(move, file, literal)


def drop_own_imports(move: Move) -> list[str]:
    """The destination no longer imports it. Returns the names under which it passed it on."""
    there, name, passed_on = move.destination, move.name, []
    for statement in (each for each in there.imports if each.is_top_level):
        target = move.target(there, statement)
        for each in statement.names:
            if each.name in ("", EVERYTHING) or not move.is_moved(target, each.name):
                continue
            move.drop(there, statement, each)
            if statement.is_export:
                passed_on.append(each.local)
                continue
            listed = [e for e in there.exports if e.local == each.local]
            move.splices[there.path] += writing.without_exports(there, listed)
            passed_on += [e.exported for e in listed]
            spans = [(e.item or e.statement).byte_range for e in listed]
            uses = there.uses.get(each.local, ()) if each.local != name else ()
            uses = [use for use in uses if not any(a <= use.start < b for a, b in spans)]
            if uses and name == DEFAULT:
                raise move.refusal("that file uses it, and it has no name; give it one first")
            bringing.rename_uses(move, there, uses, name)
    return passed_on


def mend_barrels(move: Move) -> None:
    """What has `export *` of the source goes on passing the symbol on."""
    source = move.source.path
    names = [name for name in move.exports if name != DEFAULT]
    if move.kept_for or not names or move.passes_on_destination(source):
        return
    for barrel in map(move.file, move.barrels(source)):
        star = next(each for each, target in move.stars(barrel.path) if target == source)
        is_type = move.is_type or star.names[0].is_type
        lost = [Name(name, name, is_type) for name in names if name not in barrel.export_names]
        if lost and not move.passes_on_destination(barrel.path):
            specifier = move.specifier(barrel, move.destination.path, Model(star.module, source))
            _put_after(move, barrel, star, move.manner(barrel).reexports(lost, specifier))


def _keep(move: Move, why: str) -> None:
    move.kept_for = move.kept_for or why


def _keep_if_found_from_outside(move: Move) -> None:
    source, finder = move.source.path, finder_of(move.lookup, move.source.path)
    if not move.exports:
        return
    if move.lookup.entries_naming(source):
        _keep(move, "it is an entry point of its package")
    is_sought = DEFAULT in move.exports or any(is_found_by_name(source, n) for n in move.exports)
    if (finder and is_sought) or ".stories." in source:
        _keep(move, f"{finder[0] if finder else 'Storybook'} looks for it there")
    if is_sought and not move.links.to[source]:
        _keep(move, "nothing imports the file, so a tool may load it")
    for path, literal in move.links.patterns:
        glob = join(posixpath.dirname(path), literal.text)
        fits = glob_matches(glob, source) or glob_matches(glob, stem_and_ending(source)[0])
        if fits and is_path(literal.text) and is_real(move.overlay, path, literal):
            _keep(move, f"{path} may load the file by a pattern")


def _is_by_package(move: Move, path: str, literal: Literal) -> bool:
    """Whether it takes the symbol from an entry point, which goes on exporting it."""
    lookup, source = move.lookup, move.source.path
    name = lookup.manifest(lookup.package_of(source)).get("name")
    return f"{literal.text}/".startswith(f"{name}/") and bool(lookup.entries_naming(source))


def _to_destination(move: Move, file: ScriptFile, written: str) -> str:
    return move.specifier(file, move.destination.path, Model(written, move.source.path))


def _mend_statement(move: Move, file: ScriptFile, statement: ImportStatement) -> None:
    _mend_namespaces(move, file, statement)
    taken = [name for name in statement.names if name.name in move.exports]
    if not taken:
        return
    specifier = _to_destination(move, file, statement.module)
    keeps_names = all(move.exports[name.name] == name.name for name in taken)
    is_all = keeps_names and len(taken) == len(statement.names)
    # A component may have two scripts, and an import has to stay in its own.
    is_placed = statement.is_export or not statement.is_top_level or file.path.endswith(COMPONENTS)
    has_others = sum(not each.is_export for each in file.imports) > 1
    if is_all and (is_placed or not has_others):
        move.splices[file.path].append(Splice(*statement.module_span, specifier.encode()))
        return
    manner = move.manner(file)
    names = [Name(move.exports[name.name], name.local, name.is_type) for name in taken]
    if keeps_names:
        lines = writing.narrowed(file, statement, taken, specifier)
    else:
        lines = (manner.reexports if statement.is_export else manner.imports)(names, specifier)
    if is_placed or file is move.destination:
        _split(move, file, statement, taken, lines)
    else:
        move.added[file.path] += lines
        for name in taken:
            move.drop(file, statement, name)


def _split(
    move: Move,
    file: ScriptFile,
    statement: ImportStatement,
    taken: Sequence[ImportedName],
    lines: Sequence[str],
) -> None:
    if kept := [name for name in statement.names if name not in taken]:
        move.splices[file.path].append(rewritten(move.overlay, file.path, statement, kept))
        _put_after(move, file, statement, lines)
    else:
        move.splices[file.path].append(
            Splice(statement.start, statement.end, "\n".join(lines).encode())
        )


def _put_after(
    move: Move, file: ScriptFile, statement: ImportStatement, lines: Sequence[str]
) -> None:
    end = line_end(file.text, statement.end)
    is_last = file.text[statement.end : end].strip()[:2] in (b"", b"//")
    at, lead = end if is_last else statement.end, b"\n" + indent_at(file.text, statement.start)
    move.splices[file.path].append(Splice(at, at, b"".join(lead + line.encode() for line in lines)))


def _mend_namespaces(move: Move, file: ScriptFile, statement: ImportStatement) -> None:
    is_commonjs = move.source.format == "CommonJS"
    for name in statement.names:
        if not is_whole(name) and not (is_commonjs and name.name == DEFAULT):
            continue
        is_rest = name.name == EVERYTHING and file.text.startswith(b"...", name.start)
        if statement.is_export or is_rest or file.path.endswith(COMPONENTS):
            _keep(move, f"{file.path} takes the module whole")
        elif not statement.is_top_level:
            _mend_call(move, file, Literal(Kind.MODULE, statement.module, *statement.module_span))
        else:
            _mend_members(move, file, statement, name)


def _mend_members(
    move: Move, file: ScriptFile, statement: ImportStatement, whole: ImportedName
) -> None:
    """`shapes.area` becomes `area`, unless all that is taken from `shapes` moves."""
    uses = file.uses.get(whole.local, [])
    members = {use: member_after(file, file.node_at(use.start, use.end)) for use in uses}
    moved = {use: found for use, found in members.items() if found and found[0] in move.exports}
    for use in (use for use, found in members.items() if found is None):
        taken = taken_from(file, file.node_at(use.start, use.end))
        if taken is None or not taken.isdisjoint(move.exports):
            _keep(move, f"{file.path} takes the module whole")
        if re.match(
            rb"""\s*,\s*["']%b["']""" % re.escape(move.name.encode()), file.text[use.end :]
        ):
            move.revision.doubt(file.path, use.start, use.end, "may replace it in the old module")
    for use, (_, node) in moved.items():
        if _is_assigned(node):
            move.revision.doubt(file.path, use.start, use.end, "may replace it in the old module")
            _keep(move, f"{file.path} assigns to it")
            return
    if not moved:
        return
    specifier, is_own = _to_destination(move, file, statement.module), file is move.destination
    keeps_names = all(move.exports[member] == member for member, _ in moved.values())
    if len(moved) == len(uses) and keeps_names and len(statement.names) == 1 and not is_own:
        move.splices[file.path].append(Splice(*statement.module_span, specifier.encode()))
        return
    name, had = move.name, file.imported.get(move.name)
    has_it = had is not None and move.is_moved(move.target(file, had.statement), had.name.name)
    is_free = has_it or not (had or name in file.declarations or file.uses.get(name))
    if name == DEFAULT or not is_free or any(bringing.is_hidden(file, use, name) for use in moved):
        _keep(move, f"{file.path} has another {name}")
        return
    move.splices[file.path] += [
        Splice(*node.byte_range, name.encode()) for _, node in moved.values()
    ]
    if not is_own:
        is_type = whole.is_type or (move.is_type and move.keeps_imports(file.path))
        imported = Name(next(iter(move.exports.values())), name, is_type)
        move.added[file.path] += move.manner(file).imports([imported], specifier)
    if len(moved) == len(uses):
        move.drop(file, statement, whole)


def _is_assigned(node: Node) -> bool:
    holder = node.parent
    return holder is not None and "assignment" in holder.type and holder.children[0] == node


def _mend_call(move: Move, file: ScriptFile, literal: Literal) -> None:
    """Such as `import()`, or a `require` that declares nothing."""
    path, span = file.path, (literal.start, literal.end)
    if literal.kind is Kind.MOCK:
        return
    if _AUGMENTS.search(file.text, max(0, literal.start - _NEAR), literal.start):
        block = file.node_at(literal.start - 2, literal.end + 2)
        if re.search(rf"\b{re.escape(move.name)}\b", file.of(block)):
            move.revision.doubt(path, *span, "adds to the old module")
        return
    taken = taken_from(file, literal)
    if taken is not None and taken.isdisjoint(move.exports):
        return
    is_in_cut = file is move.source and move.is_cut(literal.start)
    if taken is None or is_in_cut or any(move.exports.get(name) != name for name in taken):
        _keep(move, f"{path} takes the module whole")
    else:
        move.splices[path].append(Splice(*span, _to_destination(move, file, literal.text).encode()))
