"""Export the moved symbol from its new file, and what it needs from its old one."""

from collections.abc import Sequence

from lodemap_index.languages.import_syntax.written import child
from lodemap_index.refactor.moves.typescript import writing
from lodemap_index.refactor.moves.typescript.links import reached
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, ScriptFile, is_whole
from lodemap_index.refactor.moves.typescript.surroundings import finder_of
from lodemap_index.refactor.moves.typescript.taken_names import is_enumerated
from lodemap_index.refactor.moves.typescript.writing import Name
from lodemap_index.refactor.splices import Splice


def export_siblings(move: Move, names: Sequence[str]) -> None:
    source = move.source
    for name in names:
        _check_can_export(move, source, name)
        declarations = source.declarations[name]
        if _has_only_lists(move, source) or any(each.names[1:] for each in declarations):
            is_type = all(each.is_type for each in declarations)
            move.to_list[source.path].append(Name(name, name, is_type))
        else:
            move.splices[source.path] += [writing.export_keyword(d.statement) for d in declarations]
    values = [name for name in names if not all(d.is_type for d in source.declarations[name])]
    for name in values[:1]:
        _doubt_enumerations(move, source.path, name)
        if reader := reader_of_exports(move, source):
            start = source.declarations[name][0].statement.start_byte
            move.revision.doubt(source.path, start, start + 1, f"is now exported to {reader}")
    if names:
        move.remarks.append(f"{source.path} now exports {', '.join(names)}")


def export_symbol(move: Move, wanted: Sequence[str]) -> None:
    """Under each of some names. What stands before its declarations goes along with them."""
    source, there, name = move.source, move.destination, move.name
    names = set(wanted)
    for each in sorted(names):
        _check_can_export(move, there, each)
    if names and not move.is_type:
        _doubt_enumerations(move, there.path, name)
    statements = [each.statement for each in move.declarations]
    keywords = [keyword for each in statements if (keyword := child(each, DEFAULT))]
    if keywords and DEFAULT not in names:
        move.splices[source.path] += [
            Splice(each.start_byte, (each.next_sibling or each).start_byte, b"")
            for each in keywords
        ]
        names.discard(name)
    elif (first := move.declarations[0]).is_property:
        if there.whole_export is None and there.path not in move.links.importers(source.path):
            names.discard(name)
        else:
            target = first.inner.children[0]
            move.splices[source.path].append(Splice(*target.byte_range, f"const {name}".encode()))
        if move.kept_for:
            move.to_list[source.path].append(Name(name, name))
    elif statements[0].type == "export_statement":
        names.discard(DEFAULT if keywords else name)
    elif name in names and not _has_only_lists(move, there):
        move.splices[source.path] += map(writing.export_keyword, statements)
        names.discard(name)
    listed = [
        each for each in source.exports if each.local == name and each.statement not in statements
    ]
    if any(move.is_cut(each.statement.start_byte) for each in listed):
        names.discard(DEFAULT)
    if not (move.kept_for and move.manner(source).is_commonjs):
        staying = [each for each in listed if not move.is_cut(each.statement.start_byte)]
        move.splices[source.path] += writing.without_exports(source, staying)
    move.to_list[there.path] += [Name(name, each, move.is_type) for each in sorted(names)]


def reader_of_exports(move: Move, file: ScriptFile) -> str:
    """What gives a meaning to every value that a file exports; empty for a plain module."""
    if any(file.of(each).strip("\"';") == "use server" for each in file.directives):
        return "the browser, as a server action"
    if ".stories." in file.path:
        return "Storybook"
    finder = finder_of(move.lookup, file.path)
    return finder[0] if finder and finder[0] in ("next", "@sveltejs/kit") else ""


def _doubt_enumerations(move: Move, path: str, name: str) -> None:
    """Code that goes through all of a module's exports, as `{ ...filters }` does, gets one more."""
    had_it = set(reached([move.source.path], move.barrels)) if name in move.exports else set()
    for module in reached([path], move.barrels):
        for file in map(move.file, () if module in had_it else move.links.importers(module)):
            for local, (statement, imported) in file.imported.items():
                if is_whole(imported) and move.target(file, statement) == module:
                    for use in file.uses.get(local, ()):
                        if is_enumerated(file.node_at(use.start, use.end)):
                            move.revision.doubt(
                                file.path, use.start, use.end, f"now has {name} too"
                            )


def _has_only_lists(move: Move, file: ScriptFile) -> bool:
    named = [each for each in file.exports if each.exported != DEFAULT]
    return move.manner(file).is_commonjs or (bool(named) and all(each.item for each in named))


def _check_can_export(move: Move, file: ScriptFile, name: str) -> None:
    """Two of a name behind `export *` would both be lost."""
    if file.whole_export is not None and not move.manner(file).is_commonjs:
        raise move.refusal(f"{file.path} has `export =`, so it cannot export {name} too")

    def barrels(path: str) -> list[str]:
        return [each for each in move.barrels(path) if name not in move.file(each).export_names]

    for path in [file.path] if name == DEFAULT else reached([file.path], barrels):
        is_taken = name in move.file(path).export_names or (
            name != DEFAULT and move.meaning(path, name)
        )
        if is_taken and not move.is_moved(path, name):
            raise move.refusal(
                f"{path} would export two things as {name}; rename one of them first"
            )
