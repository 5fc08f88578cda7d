"""Collect changes to imports and to the code that uses them, and make them together.

An import in a module's header goes where the file's habits put it. Any other keeps its place, since
it may be in a function, a branch or the end of a file to be run at just that time.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lodemap_base.errors import Refusal
from lodemap_index.model.imports import EVERYTHING, ImportStatement
from lodemap_index.refactor.imports import add_imports, remove_imports
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.layout import Layout
from lodemap_index.refactor.moves.python.paths import is_package_file
from lodemap_index.refactor.moves.python.program import Import, Program, PythonFile
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, applied, line_end, line_start
from lodemap_index.refactor.trivia import indent_at

_SILENCER = re.compile(rb"[ \t]*#.*\b(?:noqa|type: *ignore|pylint:|pyright:|isort:).*")


class NewImport(NamedTuple):
    module: str
    name: str = ""
    alias: str = ""

    @property
    def item(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    @property
    def text(self) -> str:
        return f"from {self.module} import {self.item}" if self.name else f"import {self.item}"


def reaimed(imported: Import, module: str) -> NewImport:
    return NewImport(module, imported.name.name, imported.local if imported.has_alias else "")


def module_import(specifier: str, local: str) -> NewImport:
    """`from a import b`, or `import b` for one that is in no package. It binds `local`."""
    if not (word := specifier.rpartition(".")[2]):
        raise Refusal(
            "the workspace's own `__init__.py` would have to be imported by a name, which it has"
            " none of here; choose a path in a package, or another name"
        )
    package = specifier.removesuffix(word)
    package = package.removesuffix(".") if package.strip(".") else package
    alias = "" if local == word else local
    return NewImport(package, word, alias) if package else NewImport(word, "", alias)


def _by_kind_of_name(new: NewImport) -> tuple[bool, bool, str]:
    """As isort has it: constants, then classes, then the rest."""
    return not new.name.isupper(), not new.name[:1].isupper(), new.name.lower()


def statements_of(imports: Sequence[NewImport]) -> list[str]:
    """The names of one module share a statement."""
    found: dict[object, list[NewImport]] = {}
    for each in sorted(dict.fromkeys(imports), key=_by_kind_of_name):
        is_listed = each.name not in ("", EVERYTHING)
        found.setdefault(each.module if is_listed else each, []).append(each)
    return [", ".join([first.text, *(n.item for n in rest)]) for first, *rest in found.values()]


class ImportEdits:
    def __init__(self, program: Program, layout: Layout) -> None:
        self.program, self.layout = program, layout
        self._splices = defaultdict[str, list[Splice]](list)
        self._replaced = defaultdict[str, dict[Import, NewImport | None]](dict)
        self._beside = defaultdict[str, dict[ImportStatement, list[NewImport]]](dict)
        self._headers = defaultdict[str, list[str]](list)
        self._dropped: list[tuple[str, int]] = []

    def write(self, path: str, start: int, end: int, text: str) -> None:
        if self.program.query.source(path).data[start:end] != text.encode():
            self._splices[path].append(Splice(start, end, text.encode()))

    def replace(self, file: PythonFile, old: Import, new: NewImport | None) -> None:
        if new != reaimed(old, old.module):
            self._replaced[file.path][old] = new

    def add_beside(self, file: PythonFile, old: Import, new: NewImport) -> None:
        self._beside[file.path].setdefault(old.statement, []).append(new)

    def name_module(self, file: PythonFile, like: Import, module: str) -> str:
        """How to spell a module where another import holds, which it is then imported like."""
        layout = self.layout
        limit = max(like.statement.start, syntax.header_end(file.root))
        for each in file.imports if module == layout.moved(module) else ():
            is_in_force = each.statement.is_top_level and each.statement.start <= limit
            known = file.source_of(each) if each.is_plain else file.module_of(each)
            is_hidden = each.local != like.local and file.declares_locally(each.local)
            if is_in_force and known == module and not is_hidden:
                return each.module if each.is_plain else each.local
        specifier = layout.specifier(file.path, module, like.module)
        if not specifier.strip(".") or (specifier.startswith(".") and is_package_file(module)):
            specifier = layout.absolute(file.path, module)
        top, word = specifier.partition(".")[0], specifier.rpartition(".")[2]
        if like.is_plain and can_bind(file, top):
            self.add_beside(file, like, NewImport(specifier))
            return specifier
        local = free_name(file, word, f"{word}_module")
        self.add_beside(file, like, module_import(specifier, local))
        return local

    def apply(self, revision: Revision, moves: Mapping[str, str] = {}) -> None:
        """Any files are moved before imports are placed, which goes by where those lead."""
        mark = revision.mark()
        for path in {*self._replaced, *self._beside}:
            file = self.program.file(path)
            for statement in dict.fromkeys(each.statement for each in file.imports):
                self._rewrite(file, statement)
        revision.splice(self._splices)
        if moves:
            revision.move(moves)
        dropped = {revision.follow(*place, mark) for place in self._dropped}
        paths = sorted({path for path, _ in dropped})
        remove_imports(revision, paths, lambda path, _, name: (path, name.start) in dropped)
        add_imports(revision, {moves.get(path, path): new for path, new in self._headers.items()})

    def _rewrite(self, file: PythonFile, statement: ImportStatement) -> None:
        changes = {o: n for o, n in self._replaced[file.path].items() if o.statement == statement}
        added = self._beside[file.path].get(statement, [])
        if not changes and not added:
            return
        is_movable = _is_movable(file, statement)
        splices = _in_place(file, statement, changes)
        if splices is None:
            added = [*filter(None, changes.values()), *added]
            self._dropped += [(file.path, old.name.start) for old in changes]
        elif is_movable and _is_misplaced(file, statement, next(filter(None, changes.values()))):
            text = applied(splices, file.text)
            end = statement.end + sum(splice.growth for splice in splices)
            self._headers[file.path].append(text[statement.start : end].decode())
            self._dropped += [(file.path, old.name.start) for old in changes]
        else:
            self._splices[file.path] += splices
        if is_movable:
            self._headers[file.path] += statements_of(added)
        elif added:
            self._splices[file.path].append(_after(file.text, statement, statements_of(added)))


def can_bind(file: PythonFile, top: str) -> bool:
    """Whether `import top.x` would take no name from anything else."""
    bound = [each for each in file.imports if each.local == top]
    if not bound:
        return file.is_free(top)
    return all(each.is_plain for each in bound) and all(
        b.kind == "alias" for b in file.bindings(top)
    )


def free_name(file: PythonFile, *wanted: str) -> str:
    numbered = (f"{wanted[-1]}_{number}" for number in range(2, len(file.text) + 3))
    return next(name for names in (wanted, numbered) for name in names if file.is_free(name))


def _in_place(
    file: PythonFile, statement: ImportStatement, changes: Mapping[Import, NewImport | None]
) -> list[Splice] | None:
    """None unless the statement is left with one module, and keeps its form."""
    new = [each for each in changes.values() if each]
    if len(new) < len(statement.names) or len({each.module for each in new}) > 1:
        return None
    pairs = sorted(zip((old.name for old in changes), new, strict=True), key=lambda p: p[0].start)
    if any(bool(name.name) != bool(each.name) for name, each in pairs):
        return None
    found = [Splice(name.start, name.end, each.item.encode()) for name, each in pairs]
    if new[0].name:
        found.insert(0, Splice(*statement.module_span, new[0].module.encode()))
    return [each for each in found if file.text[each.start : each.end] != each.text]


def _is_movable(file: PythonFile, statement: ImportStatement) -> bool:
    """A comment would be lost, and the order matters with a star, and in a package's own file."""
    text, start = file.text, statement.start
    line = text[line_start(text, start) : line_end(text, statement.end)]
    is_in_header = statement.is_top_level and statement.end <= syntax.header_end(file.root)
    is_alone = sum(each.statement.start == start for each in file.imports) == len(statement.names)
    has_stars = any(each.is_star for each in file.imports)
    is_bare = not re.search(rb"[#;]", line) and not file.path.endswith(".ipynb")
    return (
        is_in_header and is_alone and is_bare and not has_stars and not is_package_file(file.path)
    )


def _order(module: str, is_from: bool) -> tuple[bool, bool, int, str]:
    dots = len(module) - len(module.lstrip("."))
    return is_from, bool(dots), -dots, module.lower()


def _is_misplaced(file: PythonFile, statement: ImportStatement, new: NewImport) -> bool:
    """Whether it could join another, or would spoil an order that its neighbours keep."""
    header = [
        each
        for each in dict.fromkeys(i.statement for i in file.imports)
        if each.is_top_level and each.end <= syntax.header_end(file.root)
    ]
    if any(
        each.module == new.module and each.names[0].name for each in header if each != statement
    ):
        return bool(new.name)
    run = [
        each
        for each in header
        if b"\n\n" not in file.text[min(each.end, statement.end) : max(each.start, statement.start)]
    ]
    before = [_order(each.module, bool(each.names[0].name)) for each in run]
    after = list(before)
    after[run.index(statement)] = _order(new.module, bool(new.name))
    return before == sorted(before) and after != sorted(after)


def _after(text: bytes, statement: ImportStatement, new: Sequence[str]) -> Splice:
    start, end = statement.start, line_end(text, statement.end)
    rest = text[statement.end : end]
    if text[line_start(text, start) : start].strip() or rest.lstrip().startswith(b";"):
        return Splice(statement.end, statement.end, "".join(f"; {each}" for each in new).encode())
    silencer = _SILENCER.search(text, start, line_end(text, start))
    ending, indent = silencer[0] if silencer else b"", indent_at(text, start)
    return Splice(end, end, b"".join(b"\n" + indent + each.encode() + ending for each in new))


def by_habit(layout: Layout, files: Sequence[PythonFile], module: str) -> str:
    """A specifier for the first file: relative if the first with any imports of ours likes that."""
    for file in files:
        ours = [i.module for i in file.imports if layout.is_beside(file.path, file.source_of(i))]
        if ours:
            relative = [each for each in ours if each.startswith(".")]
            if 2 * len(relative) < len(ours):
                break
            found = layout.specifier(files[0].path, module, ".")
            goes_up = any(each.startswith("..") for each in relative)
            if goes_up or len(relative) == len(ours) or not found.startswith(".."):
                return found
            break
    return layout.absolute(files[0].path, module)
