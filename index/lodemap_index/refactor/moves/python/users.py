"""Lead the users of a name to the module that it moves to."""

from functools import cached_property

from lodemap_base.errors import Refusal, quoted
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.python import dotted_strings, references, syntax
from lodemap_index.refactor.moves.python.dotted_strings import Doubt
from lodemap_index.refactor.moves.python.import_edits import (
    ImportEdits,
    NewImport,
    free_name,
    reaimed,
)
from lodemap_index.refactor.moves.python.paths import is_package_file, module_word
from lodemap_index.refactor.moves.python.program import Import, PythonFile
from lodemap_index.refactor.moves.python.references import Access


class Users:
    def __init__(
        self, edits: ImportEdits, cut: Cut, name: str, destination: PythonFile, doubt: Doubt
    ) -> None:
        self._edits, self._cut, self._name, self._doubt = edits, cut, name, doubt
        self._source, self._destination = edits.program.file(cut.path), destination
        staying = [u for u in self._source.uses(name) if not cut.holds(cut.path, u.start)]
        self._is_used_there = any(use.role != Role.IMPORT for use in staying)
        self.is_imported_back = bool(staying)

    def mend(self) -> None:
        self._leave_destination()
        for file, imported in references.importers(self._source, self._name):
            is_own = file is self._destination and (
                imported.local == self._name or file.scope_of(imported) == MODULE_SCOPE
            )
            if not is_own and not self._uses_facade(file):
                self._reaim(file, imported)
        for access in references.accesses(self._source, self._name):
            if access.rebinds and self._is_used_there:
                self._doubt_patch(access.file.path, *access.module_span)
            elif access.rebinds or not self._uses_facade(access.file):
                self._reach(access, self._name)
        for each in references.strings(self._source, self._name):
            is_patch = dotted_strings.is_patched(self._edits.program, each) and not each.rest[1:]
            if is_patch and self._is_used_there:
                self._doubt_patch(each.path, each.start, each.end)
            elif dotted_strings.is_certain(self._edits.program, each):
                self._respell(each)
        if not self.is_imported_back:
            self._mend_stars()

    def mend_patches(self, needed: str, is_only_cuts: bool) -> None:
        """A patch of what the moved code looks up has to follow it, or it no longer takes hold."""
        why = f"{self._name} now looks {needed} up in {self._destination.path}"
        is_only_cuts = is_only_cuts and not self._is_looked_up_late(needed)
        is_only_cuts = is_only_cuts and not self._destination.bindings(needed)
        is_leaving = is_only_cuts and all(b.kind == "alias" for b in self._source.bindings(needed))
        for access in references.accesses(self._source, needed):
            follows = is_only_cuts if access.rebinds else is_leaving
            if follows and is_test_file(access.file.path) and access.file is not self._destination:
                self._reach(access, needed)
            elif access.rebinds:
                self._doubt(access.file.path, *access.module_span, why)
        for each in references.strings(self._source, needed):
            is_patch = dotted_strings.is_patched(self._edits.program, each)
            if is_patch and (is_leaving or (is_only_cuts and not each.rest[1:])):
                self._respell(each)
            elif not each.rest[1:] and (
                is_patch or not dotted_strings.is_certain(self._edits.program, each)
            ):
                self._doubt(each.path, each.start, each.end, why)

    def _uses_facade(self, file: PythonFile) -> bool:
        """A package that lists the name goes on offering it to the code outside."""
        source = self._source
        is_listed = is_package_file(source.path) and self._name in (source.unit.facts.public or ())
        is_outside = not file.path.startswith(source.path.rpartition("__init__")[0])
        return is_listed and is_outside and file is not self._destination

    def _reaim(self, file: PythonFile, imported: Import) -> None:
        specifier = self._edits.layout.specifier(file.path, self._destination.path, imported.module)
        self._edits.replace(file, imported, reaimed(imported, specifier))

    def _leave_destination(self) -> None:
        """Its own imports of the name go, also those by way of another module."""
        file, name = self._destination, self._name
        decls = self._edits.program.member(self._source.path, name).decls
        for each in file.imports:
            if not each.name.name or not file.is_importing(each, decls):
                continue
            if file.scope_of(each) != MODULE_SCOPE:
                if each.local == name:
                    self._edits.replace(file, each, None)
                continue
            if each.local != name:
                is_shared = references.is_wanted_outside(file, each.local)
                if (
                    is_shared
                    or file.declares_locally(name)
                    or (file.exports(each.local) and file.unit.facts.public)
                ):
                    raise Refusal(
                        f"{quoted(file.path)} knows {name} as {each.local}, which cannot simply be"
                        " replaced there; import it under its own name first"
                    )
                for use in file.uses(each.local):
                    self._edits.write(file.path, use.start, use.end, name)
            self._edits.replace(file, each, None)

    def _reach(self, access: Access, name: str) -> None:
        file, chain, edits = access.file, access.chain, self._edits
        (start, end), target = access.module_span, self._destination.path
        is_home = file is self._destination or self._cut.holds(file.path, start)
        is_read = access.is_attribute and not access.rebinds
        if is_read and is_home and not file.declares_locally(name):
            edits.write(file.path, start, chain.ends[access.last + 1], name)
        elif is_read and name == module_word(target):  # Its package may give the name to either.
            local = free_name(file, name, f"{name}_")
            specifier = edits.layout.specifier(file.path, target, chain.head.module)
            edits.add_beside(
                file, chain.head, NewImport(specifier, name, "" if local == name else local)
            )
            edits.write(file.path, start, chain.ends[access.last + 1], local)
        else:
            edits.write(file.path, start, end, edits.name_module(file, chain.head, target))

    def _respell(self, found: dotted_strings.DottedString) -> None:
        dotted_strings.respell(self._edits, found, self._destination.path, self._doubt)

    def _doubt_patch(self, path: str, start: int, end: int) -> None:
        """It still holds for the old module's code, but no longer for what looks elsewhere."""
        if self._is_also_elsewhere:
            why = f"replaces {self._name} only for {self._source.path}, and not where it now is"
            self._doubt(path, start, end, why)

    @cached_property
    def _is_also_elsewhere(self) -> bool:
        source, name = self._source, self._name
        is_recursive = any(self._cut.holds(source.path, use.start) for use in source.uses(name))
        return is_recursive or self._is_looked_up_late(name)

    def _is_looked_up_late(self, name: str) -> bool:
        """Whether other modules would see it patched, as they ask for it at each use."""
        asking = references.importers(self._source, name)
        if any(syntax.functions_around(file.root, each.name.start) for file, each in asking):
            return True
        found = references.accesses(self._source, name)
        return any(not each.rebinds and not is_test_file(each.file.path) for each in found)

    def _mend_stars(self) -> None:
        source, destination, name = self._source, self._destination, self._name
        using = {file.path for file, _ in references.star_users(source, name)}
        for file, star in references.star_importers(source) if source.exports(name) else ():
            is_offering = (
                is_package_file(file.path) and file.exports(name) and not file.bindings(name)
            )
            is_supplied = destination.exports(name) and any(
                each.is_star and file.source_of(each) == destination.path for each in file.imports
            )
            if (file.path in using or is_offering) and file is not destination and not is_supplied:
                specifier = self._edits.layout.specifier(file.path, destination.path, star.module)
                self._edits.add_beside(file, star, NewImport(specifier, name))
