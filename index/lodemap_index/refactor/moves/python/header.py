"""Add imports to a module's header, those for the type checker too, and drop what fell unused."""

from collections.abc import Collection, Iterable, Sequence

from tree_sitter import Node

from lodemap_index.lowering.walker import code_end, parts
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.refactor.imports import add_imports, remove_imports
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.import_edits import NewImport, statements_of
from lodemap_index.refactor.moves.python.program import Import, Program, PythonFile
from lodemap_index.refactor.moves.python.references import is_wanted_outside
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_end, line_start
from lodemap_index.refactor.trivia import blanks_above, blanks_below, indent_at

_TYPE_CHECKING = "TYPE_CHECKING"


def add_to_header(revision: Revision, path: str, imports: Sequence[NewImport]) -> None:
    if imports:
        add_imports(revision, {path: statements_of(imports)})


def add_for_types(revision: Revision, path: str, imports: Sequence[NewImport]) -> None:
    if not imports:
        return
    file = Program(revision.overlay).file(path)
    if not _type_blocks(file) and not file.bindings(_TYPE_CHECKING):
        add_to_header(revision, path, [NewImport("typing", _TYPE_CHECKING)])
        file = Program(revision.overlay).file(path)
    lines, text = [each.encode() for each in sorted(statements_of(imports))], file.text
    if blocks := _type_blocks(file):
        body = parts(blocks[0].child_by_field_name("consequence"))
        first = body[0].start_byte
        last = [body[0], *(each for each in body if each.type.startswith("import"))][-1]
        is_inline = text[line_start(text, first) : first].strip()
        lead = b"; " if is_inline else b"\n" + indent_at(text, first)
        at = last.end_byte if is_inline else line_end(text, code_end(last))
        if not last.type.startswith("import"):
            revision.splice({path: [Splice(first, first, b"".join(e + lead for e in lines))]})
        else:
            revision.splice({path: [Splice(at, at, b"".join(lead + each for each in lines))]})
        return
    bound = max(binding.end for binding in file.bindings(_TYPE_CHECKING))
    at = line_end(
        text, max(syntax.header_end(file.root), code_end(syntax.statement_at(file.root, bound - 1)))
    )
    block = b"\n\nif TYPE_CHECKING:" + b"".join(b"\n" + indent_unit(file) + e for e in lines)
    revision.splice({path: [Splice(at, at, block)]})


def indent_unit(file: PythonFile) -> bytes:
    starts = (line_end(file.text, node.start_byte) + 1 for node in parts(file.root))
    tabs = any(file.text.startswith(b"\t", start) for start in starts)
    return b"\t" if tabs else b"    "


def _type_blocks(file: PythonFile) -> list[Node]:
    return [node for node in parts(file.root) if syntax.is_type_block(node)]


def drop_own_imports(revision: Revision, path: str, name: str) -> None:
    """Those by which a function that has just arrived takes names from its new module."""
    file = Program(revision.overlay).file(path)
    node = syntax.statement_at(file.root, file.bindings(name)[-1].at)
    own = {
        each.name
        for each in file.imports
        if node.start_byte <= each.name.start < node.end_byte
        if not each.has_alias and file.source_of(each) == path and file.bindings(each.name.name)
        if syntax.functions_around(file.root, each.name.start)
        if not any(syntax.is_for_types(file.root, b.at) for b in file.bindings(each.local))
    }
    remove_imports(revision, [path], lambda path, _, name: name in own)


def _key(file: PythonFile, imported: Import) -> tuple[str, ...]:
    outline = file.program.query.outline(file.path)
    holder = (
        None if file.scope_of(imported) == MODULE_SCOPE else outline.around(imported.name.start)
    )
    within = outline.qualified(holder) if holder else ""
    return within, imported.module, imported.name.name, imported.local


def drop_unused(revision: Revision, before: Program, origins: Iterable[tuple[str, str]]) -> None:
    """Each file comes with its path before. What was unused then stays, as does a re-export."""
    used = {
        path: {_key(file, each) for each in file.imports if file.starts_of_uses(each)}
        for path, origin in origins
        if before.has(origin) and (file := before.file(origin))
    }
    _drop(revision, used)
    emptied = {path: _emptied_blocks(Program(revision.overlay).file(path)) for path in used}
    if any(emptied.values()):
        revision.splice(emptied)
        _drop(revision, used)


def _drop(revision: Revision, used: dict[str, set[tuple[str, ...]]]) -> None:
    program = Program(revision.overlay)
    dropped = {
        (path, each.name)
        for path, keys in used.items()
        for each in program.file(path).imports
        if _key(file := program.file(path), each) in keys
        and not file.starts_of_uses(each)
        and not _is_exported(file, each)
    }
    paths: Collection[str] = sorted({path for path, _ in dropped})
    remove_imports(revision, paths, lambda path, _, name: (path, name) in dropped)


def _is_exported(file: PythonFile, imported: Import) -> bool:
    if file.scope_of(imported) != MODULE_SCOPE:
        return False
    if not imported.statement.is_top_level and not imported.name.is_type:
        return True  # One branch of a `try` or an `if` says little without the others.
    if imported.is_plain and any(map(file.starts_of_uses, file.imports_of(imported.local))):
        return False
    is_marked = imported.has_alias and imported.local == (imported.name.name or imported.module)
    return is_marked or is_wanted_outside(file, imported.local)


def _emptied_blocks(file: PythonFile) -> list[Splice]:
    found, text = [], file.text
    for block in _type_blocks(file):
        if text[block.start_byte : block.end_byte].split()[2:] == [b"pass"]:
            start, end = block.start_byte, line_end(text, block.end_byte - 1)
            above = blanks_above(text, start)
            found.append(Splice(above, (end if above else blanks_below(text, end)) + 1, b""))
    return [each._replace(end=min(each.end, len(text))) for each in found]
