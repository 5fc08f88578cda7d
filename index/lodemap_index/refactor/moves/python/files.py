"""Mend the imports of and in modules that get other paths.

The work is done on a trial revision, in which the files do move, so that imports are placed and
loading is played through as things will be. Only its changes of text are then taken over.
"""

import posixpath
from collections.abc import Iterator, Mapping

from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.python import header, references, runners
from lodemap_index.refactor.moves.python.deferring import settle_cycles
from lodemap_index.refactor.moves.python.file_doubts import doubt_places
from lodemap_index.refactor.moves.python.file_strings import mend_strings
from lodemap_index.refactor.moves.python.import_edits import (
    ImportEdits,
    NewImport,
    can_bind,
    free_name,
    module_import,
    reaimed,
)
from lodemap_index.refactor.moves.python.layout import Layout
from lodemap_index.refactor.moves.python.new_modules import (
    check_hides_no_module,
    check_replaces_no_name,
    doubt_standard_names,
    doubt_unsure_roots,
)
from lodemap_index.refactor.moves.python.paths import is_package_file, module_place
from lodemap_index.refactor.moves.python.program import Chain, Import, Program, PythonFile
from lodemap_index.refactor.revision import Revision


def mend_for_files(revision: Revision, paths: Mapping[str, str]) -> list[str]:
    before = Program(revision.overlay)
    moves = {old: new for old, new in paths.items() if before.has(old)}
    if not moves:
        return []
    layout = Layout(before, paths)
    packages = layout.add_packages({o: n for o, n in moves.items() if n.endswith(".py")})
    for new in moves.values():
        layout.check_is_unrivalled(new)
    trial, edits = Revision(revision.overlay), ImportEdits(before, layout)
    for file in _affected(before, layout, moves):
        _FileMender(edits, file).mend()
    remarks = mend_strings(trial, edits, moves)
    for path in packages:
        trial.create(path, b"")
    edits.apply(trial, {old: new for old, new in paths.items() if old in before.entries})
    origins = {new: old for old, new in moves.items()}
    check_replaces_no_name(before, origins)
    check_hides_no_module(revision, before, Program(trial.overlay), origins)
    doubt_standard_names(trial, origins)
    changed = [path for path in trial.touched(0) if Program(trial.overlay).has(path)]
    header.drop_unused(trial, before, [(path, origins.get(path, path)) for path in changed])
    remarks += settle_cycles(trial, before, lambda path: origins.get(path, path), changed, origins)
    doubt_unsure_roots(trial, [(layout.moved(path), name) for path, name in layout.unsure])
    doubt_places(trial, before, layout, moves)
    runners.doubt_lost_fixtures(trial, before, 0, runners.tests_affected(before, moves))
    _take_over(revision, trial, next(iter(moves)))
    return remarks


def _affected(program: Program, layout: Layout, moves: Mapping[str, str]) -> Iterator[PythonFile]:
    paths = set(moves)
    for module in *moves, *layout.folders:
        paths.update(file.path for file in references.near(program, module))
    return map(program.file, sorted(paths))


def _take_over(revision: Revision, trial: Revision, like: str) -> None:
    files = trial.changed()
    revision.splice({file.origin: file.splices for file in files.values() if not file.is_new})
    for path, file in files.items():
        if file.is_new:
            revision.create(path, file.text, like)
    for doubt in trial.followed(trial.take_doubts()):
        origin = files[doubt.path].origin if doubt.path in files else doubt.path
        revision.doubt(origin, doubt.start, doubt.end, doubt.why)


class _FileMender:
    def __init__(self, edits: ImportEdits, file: PythonFile) -> None:
        self._edits, self._layout, self._file = edits, edits.layout, file
        self._has_moved = posixpath.dirname(self._layout.moved(file.path)) != posixpath.dirname(
            file.path
        )
        self._locals: dict[Import, str] = {}
        """The imports of a module that bind another name from now on."""
        self._loaded: dict[Import, str] = {}
        """What each `import a.b` names from now on."""

    def mend(self) -> None:
        for each in self._file.imports:
            if each.name.name:
                self._mend_from(each)
            else:
                self._mend_module(each)
        for chain in self._file.chains:
            self._mend_chain(chain)

    def _specifier(self, written: str, module: str) -> str:
        layout, path = self._layout, self._file.path
        moved = layout.moved(module)
        if written.startswith("."):
            is_same = module_place(moved) == module_place(module) and not self._has_moved
            return written if is_same else layout.specifier(path, moved, written)
        if module_place(moved) == module_place(module):
            return layout.carried(path, path, written) if self._has_moved else written
        return layout.absolute(path, moved, written)

    def _mend_from(self, imported: Import) -> None:
        file, layout, name = self._file, self._layout, imported.name.name
        if (source := file.source_of(imported)) is None:
            # Another edit may have written it for the file's new place already.
            is_ready = file.program.find(layout.moved(file.path), imported.module) is not None
            if imported.module.startswith(".") and self._has_moved and not is_ready:
                module = layout.unresolved(file.path, imported.module)
                specifier = layout.specifier(file.path, module, imported.module)
                self._edits.replace(file, imported, reaimed(imported, specifier))
            return
        child = None if imported.is_star else file.program.submodule(source, name)
        if child is None:
            self._edits.replace(
                file, imported, reaimed(imported, self._specifier(imported.module, source))
            )
            return
        written = imported.module + ("." if imported.module.strip(".") else "") + name
        specifier = self._specifier(written, child)
        if not specifier.strip("."):
            specifier = layout.absolute(file.path, layout.moved(child))
        if specifier != written:
            local = self._rebound(imported, specifier.rpartition(".")[2])
            new = module_import(specifier, local)
            self._edits.replace(
                file, imported, new._replace(alias=local) if imported.has_alias else new
            )

    def _mend_module(self, imported: Import) -> None:
        file = self._file
        if (module := file.source_of(imported)) is None:
            return
        specifier = self._specifier(imported.module, module)
        if not imported.is_plain:
            self._edits.replace(file, imported, _whole(specifier, imported.local))
            return
        top = specifier.partition(".")[0]
        is_kept = "." not in imported.module and self._is_shared(imported)
        if top == imported.local or (not is_kept and top and can_bind(file, top)):
            self._loaded[imported] = specifier
            self._edits.replace(file, imported, NewImport(specifier))
        elif "." not in imported.module:
            self._locals[imported] = imported.local
            self._edits.replace(file, imported, _whole(specifier, imported.local))
        else:
            word = specifier.rpartition(".")[2]
            self._locals[imported] = local = free_name(file, word, f"{word}_module")
            self._edits.replace(file, imported, module_import(specifier, local))

    def _is_shared(self, imported: Import) -> bool:
        """Whether more than the plain uses in its file rely on the name that an import binds."""
        file, name = self._file, imported.local
        if file.scope_of(imported) != MODULE_SCOPE:
            return False
        is_listed = any(use.role == Role.IMPORT for use in file.uses(name))
        is_rebound = len(file.bindings(name)) > 1 and not all(
            i.is_plain for i in file.imports_of(name)
        )
        is_rebound = is_rebound or any(binding.kind != "alias" for binding in file.bindings(name))
        if is_listed or is_rebound:
            return True
        return not is_package_file(file.path) and references.is_wanted_outside(file, name)

    def _rebound(self, imported: Import, word: str) -> str:
        """A renamed module goes by its new name, where nothing speaks against that."""
        file = self._file
        if (
            imported.has_alias
            or word == imported.local
            or not file.is_free(word)
            or self._is_shared(imported)
        ):
            return imported.local
        self._locals[imported] = word
        return word

    def _mend_chain(self, chain: Chain) -> None:
        file, layout, head = self._file, self._layout, chain.head
        hops = zip(chain.modules, chain.modules[1:], chain.words[1:], strict=False)
        inner = [file.program.child(package, word) == module for package, module, word in hops]
        last = (*inner, False).index(False)
        module, end = chain.modules[last], chain.ends[last]
        moved = layout.moved(module)
        if head in self._loaded or (head.is_plain and head not in self._locals):
            spelled = self._absolute(chain, ".".join(chain.words[: last + 1]), module)
        else:
            named = file.source_of(head) if head.is_plain else chain.modules[0]
            base, place = module_place(layout.moved(named or "")), module_place(moved)
            if f"{place}/".startswith(f"{base}/"):
                spelled = self._locals.get(head, head.local) + place[len(base) :].replace("/", ".")
            else:
                spelled = self._edits.name_module(file, head, moved)
        if spelled != ".".join(chain.words[: last + 1]):
            self._edits.write(file.path, chain.start, end, spelled)

    def _absolute(self, chain: Chain, written: str, module: str) -> str:
        """After `import a.b`. Where that no longer loads the module, another import does."""
        file, head = self._file, chain.head
        specifier = self._specifier(written, module)
        if specifier == written and self._loaded.get(head, head.module) == head.module:
            return written
        scope = file.scope_of(head)
        loaded = [name for each, name in self._loaded.items() if file.scope_of(each) == scope]
        if any(f"{name}.".startswith(f"{specifier}.") for name in loaded):
            return specifier
        return self._edits.name_module(file, head, self._layout.moved(module))


def _whole(specifier: str, local: str) -> NewImport:
    return (
        module_import(specifier, local)
        if specifier.startswith(".")
        else NewImport(specifier, "", local)
    )
