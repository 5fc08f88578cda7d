"""Add import statements to a file: join one that is there, or place a new one, and never double."""

import re
from collections.abc import Iterator, Mapping, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax import Home, Written, is_comment
from lodemap_index.languages.spec import Modules
from lodemap_index.model.imports import ImportedName
from lodemap_index.refactor.imports.name_lists import with_item
from lodemap_index.refactor.imports.ordering import order_of, sorted_place
from lodemap_index.refactor.imports.placing import first_import, next_to, place_among
from lodemap_index.refactor.imports.reading import ImportFile, given_for, import_file
from lodemap_index.refactor.imports.removing import without
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice

_DEFINITION = re.compile(r"function|class|method|decorated|struct|impl|interface|^module$")


def add_imports(revision: Revision, statements: Mapping[str, Sequence[str]]) -> None:
    """Each is source text, and may be several statements."""
    overlay, splices = revision.overlay, {}
    for path, texts in statements.items():
        if not texts:
            continue
        file, language = import_file(overlay, path), overlay.query.snapshot.language(path)
        if file is None or language is None:
            raise Refusal(
                f"{quoted(path)} is in no language that has imports; change its text with `old`"
                " and `new`"
            )
        modules = overlay.query.snapshot.modules(language)
        for text in dict.fromkeys(texts):
            given = given_for(overlay, file, text)
            for new in given.imports:
                file = _with_statement(file, given, new, modules)
        splices[path] = file.splices
    revision.splice(splices)


def _with_statement(
    file: ImportFile, given: ImportFile, new: Written, modules: Modules
) -> ImportFile:
    left: list[ImportedName] = []
    for name in new.statement.names:
        if _has(file, new, name):
            continue
        _check_is_free(file, given, new, name)
        if weaker := _only_for_types(file, new, name):
            file = file.after(without(file, weaker))
        if splices := _joining(file, given, new, name):
            file = file.after(splices)
        else:
            left.append(name)
    if not left:
        return file
    if dropped := {n for each in given.imports for n in each.statement.names} - {*left}:
        given = given.after(without(given, dropped))
        new = given.imports[0]
    return _with_line(file, given, new, modules)


def _at_home(file: ImportFile, home: Home) -> list[Written]:
    nodes = {node.id for node in home.nodes}
    return [each for each in file.imports if each.declaration.id in nodes]


def _in_force(file: ImportFile, new: Written) -> Iterator[tuple[Written, ImportedName]]:
    at_home = _at_home(file, file.syntax.home(file.parsed, new))
    for old in file.imports:
        if old.statement.is_top_level or old.is_certain or old in at_home:
            yield from ((old, name) for name in old.statement.names)


def _has(file: ImportFile, new: Written, name: ImportedName) -> bool:
    return any(file.syntax.covers(old, has, new, name) for old, has in _in_force(file, new))


def _check_is_free(file: ImportFile, given: ImportFile, new: Written, name: ImportedName) -> None:
    syntax = file.syntax
    if not (local := syntax.bound_by(new, name)):
        return
    for old, has in _in_force(file, new):
        is_other = syntax.origin(old, has) != syntax.origin(new, name)
        if is_other and syntax.bound_by(old, has) == local:
            raise Refusal(
                f"{quoted(file.parsed.path)} already imports `{local}`, by"
                f" {quoted(' '.join(file.parsed.of(old.node).split()))}, so"
                f" {quoted(given.parsed.of(new.node).strip())} would clash with it; give it an"
                " alias, or change that import with `old` and `new`"
            )


def _only_for_types(file: ImportFile, new: Written, name: ImportedName) -> list[ImportedName]:
    """The imports of a name that one of its value takes the place of."""
    return [
        has
        for old, has in _in_force(file, new)
        if has.is_type and file.syntax.covers(old, has._replace(is_type=False), new, name)
    ]


def _leading(file: ImportFile, home: Home, names: Sequence[ImportedName]) -> list[Written]:
    """The imports above the first definition, and above the first use of some names."""
    imports = _at_home(file, home)
    declarations = {each.declaration.id for each in imports}
    words = b"|".join(re.escape(name.local.encode()) for name in names if name.local)
    use = re.compile(rb"(?<![\w.])(?:%b)\b" % words) if words else None
    for node in home.nodes:
        if node.start_byte < home.start or node.id in declarations or is_comment(node):
            continue
        if _DEFINITION.search(node.type) or (use and use.search(file.text, *node.byte_range)):
            return [each for each in imports if each.statement.start < node.start_byte]
    return imports


def _joining(file: ImportFile, given: ImportFile, new: Written, name: ImportedName) -> list[Splice]:
    syntax, spelled = file.syntax, given.text[name.start : name.end]
    others = _leading(file, syntax.home(file.parsed, new), [name])
    same = [each for each in others if each.statement.module == new.statement.module]
    for old in sorted(same, key=lambda each: each.form != new.form):
        joined = syntax.joined(file.parsed, old, new, name, spelled)
        if isinstance(joined, Splice):
            return [joined]
        if joined is not None and old.names is not None:
            return with_item(file.text, old.names, _index_in(file, old, name), joined)
    return []


def _listed(written: Written) -> list[ImportedName]:
    items = written.names.items if written.names else ()
    return [name for name in written.statement.names if (name.start, name.end) in items]


def _index_in(file: ImportFile, old: Written, name: ImportedName) -> int:
    assert old.names is not None
    names, orders = _listed(old), file.syntax.name_orders
    kept = [order for order in orders if order_of([names], [order])]
    order = order_of([_listed(each) for each in file.imports], kept)
    index = sorted_place(names, name, order) if order else len(names)
    if index == len(names):
        return len(old.names.items)
    return old.names.items.index((names[index].start, names[index].end))


def _with_line(file: ImportFile, given: ImportFile, new: Written, modules: Modules) -> ImportFile:
    syntax, names = file.syntax, new.statement.names
    if room := syntax.grouped(file.parsed, _leading(file, syntax.home(file.parsed, new), names)):
        file = file.after([room])
    home = syntax.home(file.parsed, new)
    statement = syntax.spelled(file.parsed, file.imports, given.parsed, new).strip()
    if others := _leading(file, home, names):
        place = place_among(file, others, given.parsed, new, modules)
        return file.after([next_to(file, home, place, statement)])
    return file.after([first_import(file, home, statement)])
