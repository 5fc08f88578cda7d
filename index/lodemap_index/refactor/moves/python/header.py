"""Add imports to a module's header, those for the type checker too, and drop what fell unused."""

from collections.abc import Iterable, Sequence

from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.refactor.imports import add_imports, remove_imports
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.import_edits import NewImport, statements_of
from lodemap_index.refactor.moves.python.program import Import, Program, PythonFile
from lodemap_index.refactor.moves.python.references import is_wanted_outside
from lodemap_index.refactor.revision import Revision


def add_to_header(revision: Revision, path: str, imports: Sequence[NewImport]) -> None:
    if imports:
        add_imports(revision, {path: statements_of(imports)})


def add_for_types(revision: Revision, path: str, imports: Sequence[NewImport]) -> None:
    lines = sorted(statements_of(imports))
    add_imports(revision, {path: [f"if TYPE_CHECKING:\n    {line}" for line in lines]})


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
    program = Program(revision.overlay)
    dropped = {
        (path, each.name)
        for path, keys in used.items()
        for each in program.file(path).imports
        if _key(file := program.file(path), each) in keys
        and not file.starts_of_uses(each)
        and not _is_exported(file, each)
    }
    paths = sorted({path for path, _ in dropped})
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
