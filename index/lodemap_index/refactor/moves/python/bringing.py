"""Work out the imports that moved code needs in its new module, and how its own text changes."""

import re
from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.needs import NameUse, Needs
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.import_edits import (
    NewImport,
    by_habit,
    can_bind,
    free_name,
    reaimed,
)
from lodemap_index.refactor.moves.python.layout import Layout
from lodemap_index.refactor.moves.python.paths import module_word
from lodemap_index.refactor.moves.python.program import Import, PythonFile, is_builtin
from lodemap_index.refactor.splices import Splice

_OWN_LOGGER = re.compile(rb"\w+(?:: *[\w.]+)? *= *[\w.]*get_?[lL]ogger\(__name__\)")
_PLAIN_ANNOTATION = re.compile(rb"""None|str|int|float|bool|bytes|object|(["']).*\1""")


class Bringing:
    def __init__(
        self, layout: Layout, cut: Cut, source: PythonFile, destination: PythonFile
    ) -> None:
        self._layout, self._cut, self._source, self._destination = layout, cut, source, destination
        self.imports: list[NewImport] = []
        self.for_types: list[NewImport] = []
        self.splices: list[Splice] = []
        self.remarks: list[str] = []
        self.changes_logger = False
        self.own_names: dict[str, list[NameUse]] = {}
        """What the destination binds already, with the moved code's uses of it."""

    def bring(self, needs: Needs) -> None:
        source = self._source
        for name, uses in needs.imported.items():
            found = source.imports_of(name)
            is_certain = all(i.statement.is_top_level or i.name.is_type for i in found)
            is_one = len({reaimed(i, i.module) for i in found}) == 1 or all(
                i.is_plain for i in found
            )
            if found and is_certain and is_one:
                self._bring_imported(name, uses, found)
            else:
                self._bring_sibling(name, uses)
        for name, uses in needs.siblings.items():
            self._bring_sibling(name, uses)
        for name, uses in needs.unbound.items():
            self._bring_unbound(name, uses)
        for each in source.imports:
            if self._cut.holds(source.path, each.statement.start):
                span, specifier = each.statement.module_span, self._specifier(each)
                if specifier != each.module:
                    self.splices.append(Splice(*span, specifier.encode()))
        if self._needs_lazy_annotations():
            self.imports.insert(0, NewImport("__future__", "annotations"))

    def _specifier(self, imported: Import) -> str:
        source, here = self._source, self._destination.path
        module = source.source_of(imported)
        if module is None and imported.module.startswith("."):
            module = self._layout.unresolved(source.path, imported.module)
        if module is None:
            return imported.module
        if imported.module.startswith("."):
            return self._layout.specifier(here, module, imported.module)
        return self._layout.carried(source.path, here, imported.module)

    def _bring_imported(self, name: str, uses: Sequence[NameUse], found: list[Import]) -> None:
        source, destination = self._source, self._destination
        if not (uses := self._unqualify(uses)):
            return
        starts = {use.start for use in uses}
        needed = [each for each in found if starts.intersection(source.starts_of_uses(each))]
        decls = source.meaning(needed[0]).decls
        if decls and all(
            d.unit.path == destination.path and d.binding.kind != "module" for d in decls
        ):
            self._use_own(decls[0].binding.name, uses)
            return
        is_type = all(each.name.is_type for each in needed)
        for each in needed:
            self._add(name, uses, reaimed(each, self._specifier(each)), is_type, each)

    def _unqualify(self, uses: Sequence[NameUse]) -> list[NameUse]:
        """`destination.x` becomes `x`. Returns the other uses."""
        source, here, left = self._source, self._destination.path, {use.start: use for use in uses}
        for chain in source.chains:
            if (
                chain.start in left
                and chain.modules[-1] == here
                and chain.words[len(chain.modules) :]
            ):
                word, end = chain.words[len(chain.modules)], chain.ends[len(chain.modules)]
                is_written = any(s.role == Role.WRITE for s in source.unit.facts.sites_at(end - 1))
                if not is_written and not source.declares_locally(word):
                    self.splices.append(Splice(chain.start, end, word.encode()))
                    self.own_names.setdefault(word, []).append(left.pop(chain.start))
        return list(left.values())

    def _use_own(self, name: str, uses: Sequence[NameUse]) -> None:
        self.own_names.setdefault(name, []).extend(uses)
        if self._source.text[uses[0].start : uses[0].end] != name.encode():
            if self._source.declares_locally(name):
                raise self._clash(name, "is a local name in the code that moves")
            self.splices += [Splice(use.start, use.end, name.encode()) for use in uses]

    def _bring_sibling(self, name: str, uses: Sequence[NameUse]) -> None:
        source, destination = self._source, self._destination
        ours, theirs = _definition(source, name), _definition(destination, name)
        if ours == theirs and _OWN_LOGGER.fullmatch(ours):
            self.changes_logger = True
            self.remarks.append(f"it now logs through the `{name}` of {destination.path}")
            self._use_own(name, uses)
            return
        is_type = all(syntax.is_for_types(source.root, b.at) for b in source.bindings(name))
        specifier = by_habit(self._layout, [destination, source], source.path)
        self._add(name, uses, NewImport(specifier, name), is_type, None)

    def _bring_unbound(self, name: str, uses: Sequence[NameUse]) -> None:
        source, destination = self._source, self._destination
        if star := source.star_with(name):
            if source.source_of(star) == destination.path:
                self._use_own(name, uses)
            else:
                self._add(
                    name, uses, NewImport(self._specifier(star), name), star.name.is_type, None
                )
            return
        if name.startswith("__") and name.endswith("__"):
            return
        if is_builtin(name) and (destination.bindings(name) or destination.star_with(name)):
            raise self._clash(name, f"is built in here, and {quoted(destination.path)} has its own")
        for each in source.imports if not is_builtin(name) else ():
            module = source.source_of(each)
            if each.is_star and (module is None or source.program.member(module, name).open):
                self.imports.append(reaimed(each, self._specifier(each)))

    def _add(
        self, name: str, uses: Sequence[NameUse], new: NewImport, is_type: bool, old: Import | None
    ) -> None:
        source, destination = self._source, self._destination
        theirs = destination.imports_of(name)
        alike = [each for each in theirs if self._is_same(each, new)]
        if alike and len(destination.bindings(name)) == len(theirs):
            if is_type or any(not each.name.is_type for each in alike):
                self.own_names.setdefault(name, []).extend(uses)
                return
            new = reaimed(alike[0], alike[0].module)
        elif not (can_bind(destination, name) and old and old.is_plain) and self._is_taken(
            name, new
        ):
            if old and old.is_plain and "." in old.module:
                raise self._clash(name, f"means something else in {quoted(destination.path)}")
            wanted = f"{module_word(source.path).strip('_')}_{name.lstrip('_')}"
            alias = free_name(source, free_name(destination, wanted))
            self.remarks.append(f"{destination.path} has another `{name}`, so it uses `{alias}`")
            self.splices += [Splice(use.start, use.end, alias.encode()) for use in uses]
            new = new._replace(alias=alias)
        (self.for_types if is_type else self.imports).append(new)

    def _is_taken(self, name: str, new: NewImport) -> bool:
        destination = self._destination
        if destination.bindings(name):
            return True
        if not destination.uses(name):
            return False
        if destination.star_with(name) is None:
            return is_builtin(name)
        return self._meant(destination, name) != self._meant(self._source, name)

    def _is_same(self, theirs: Import, new: NewImport) -> bool:
        source, destination = self._source, self._destination
        if theirs.is_plain or not (new.name or new.alias):
            return reaimed(theirs, theirs.module) == new
        found = self._meant(source, theirs.local)
        spelled = [
            [part for part in each[:2] if part] for each in (reaimed(theirs, theirs.module), new)
        ]
        is_as_spelled = ".".join(spelled[0]) == ".".join(spelled[1])
        return is_as_spelled or (bool(found) and found == self._meant(destination, theirs.local))

    def _meant(self, file: PythonFile, name: str) -> object:
        return set(file.program.member(file.path, name).decls)

    def _needs_lazy_annotations(self) -> bool:
        source = self._source
        if not source.has_lazy_annotations or self._destination.has_lazy_annotations:
            return False
        return any(
            not _PLAIN_ANNOTATION.fullmatch(annotation.text or b"")
            for node in source.root.named_children
            if self._cut.holds(source.path, node.start_byte)
            for annotation in syntax.annotations_in(node)
        )

    def _clash(self, name: str, why: str) -> Refusal:
        return Refusal(f"the moved code uses `{name}`, which {why}; rename one of them first")


def _definition(file: PythonFile, name: str) -> bytes:
    bindings = file.bindings(name)
    return (
        (syntax.statement_at(file.root, bindings[0].at).text or b"") if len(bindings) == 1 else b""
    )
