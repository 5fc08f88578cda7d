"""The workspace's Python files at one moment: their imports, and the uses of what those bind."""

import builtins
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import MODULE_SCOPE, Binding
from lodemap_index.model.exprs import Name
from lodemap_index.model.facts import Role
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.imports import statements_in
from lodemap_index.refactor.moves.needs import NameUse, top_level_bindings, uses_of
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.modules import module_member
from lodemap_index.resolve.scopes import alias_of
from lodemap_index.resolve.values import Decl, Resolution

_ATTRIBUTE = re.compile(rb"[\s\\]*\.[\s\\]*([\w\x80-\xff]+)")


def is_builtin(name: str) -> bool:
    return hasattr(builtins, name)


class Import(NamedTuple):
    """One name of an import statement."""

    statement: ImportStatement
    name: ImportedName

    @property
    def module(self) -> str:
        return self.statement.module

    @property
    def local(self) -> str:
        return self.name.local

    @property
    def is_star(self) -> bool:
        return self.name.name == EVERYTHING

    @property
    def is_plain(self) -> bool:
        """As `import a.b`, which binds `a`."""
        return not self.name.name and self.name.end == self.statement.module_span[1]

    @property
    def has_alias(self) -> bool:
        """Even `a as a`, which marks a name as exported."""
        if not self.name.name:
            return not self.is_plain
        return self.name.end - self.name.start > len(self.name.name.encode())


class Chain(NamedTuple):
    """`a.b.c`, where an import binds `a`."""

    head: Import
    start: int
    words: list[str]
    ends: list[int]
    modules: list[str]
    """What its first words stand for, as far as those are modules of the workspace."""


class Program:
    def __init__(self, overlay: Overlay) -> None:
        self.overlay, self.query = overlay, overlay.query
        self.entries = self.query.snapshot.entries
        self.modules = self.query.modules(PYTHON)
        self._files: dict[str, PythonFile] = {}

    def has(self, path: str) -> bool:
        return path in self.entries and self.query.language_of(path) is PYTHON

    def file(self, path: str) -> "PythonFile":
        if path not in self._files:
            self._files[path] = PythonFile(self, path)
        return self._files[path]

    def mentioning(self, word: str) -> Iterator["PythonFile"]:
        return map(self.file, self.query.each(self.query.mentioning(word, PYTHON)))

    def find(self, importer: str, specifier: str) -> str | None:
        """A file of the workspace, or a folder that is a package without `__init__.py`."""
        found = self.modules.find(importer, specifier)
        return found if isinstance(found, str) and not found.startswith("(") else None

    def child(self, module: str, name: str) -> str | None:
        found = self.modules.child(module, name)
        return found if isinstance(found, str) else None

    def member(self, module: str, name: str) -> Resolution:
        resolver = self.query.resolver
        return module_member(resolver, resolver.unit(module, PYTHON), name)

    def submodule(self, module: str, name: str) -> str | None:
        """None as well where the package gives the name to something else."""
        child = self.child(module, name)
        if child is None or not self.has(module):
            return child
        return child if _module_in(self.member(module, name)) == child else None


def _module_in(found: Resolution) -> str | None:
    modules = [d.unit.path for d in found.decls if d.binding.kind == "module" and d.is_ours]
    return modules[0] if len(modules) == len(found.decls) == 1 else None


class PythonFile:
    def __init__(self, program: Program, path: str) -> None:
        self.program, self.path = program, path
        self.unit, self.text = program.query.unit(path), program.query.source(path).data

    @cached_property
    def root(self) -> Node:
        return self.program.overlay.syntax(self.path, self.text).root

    @cached_property
    def imports(self) -> list[Import]:
        statements = statements_in(self.program.overlay, self.path)
        return [Import(each, name) for each in statements for name in each.names]

    @cached_property
    def has_lazy_annotations(self) -> bool:
        return any((i.module, i.name.name) == ("__future__", "annotations") for i in self.imports)

    @cached_property
    def _aliases(self) -> dict[Import, Binding]:
        aliases = [binding for binding in self.unit.bindings if binding.kind == "alias"]
        by_end = {(binding.name, binding.end): binding for binding in aliases}
        by_start = {(binding.name, binding.at): binding for binding in aliases}
        found = {
            each: by_end.get((each.local, each.name.end))
            or by_start.get((each.local, each.name.start))
            for each in self.imports
        }
        return {each: binding for each, binding in found.items() if binding}

    def scope_of(self, imported: Import) -> int:
        return self._aliases[imported].scope if imported in self._aliases else MODULE_SCOPE

    def bindings(self, name: str) -> list[Binding]:
        return top_level_bindings(self.unit, name)

    def imports_of(self, name: str) -> list[Import]:
        """Those that bind a name at the top level."""
        return [i for i in self.imports if i.local == name and self.scope_of(i) == MODULE_SCOPE]

    def source_of(self, imported: Import) -> str | None:
        return self.program.find(self.path, imported.module)

    def meaning(self, imported: Import) -> Resolution:
        binding = self._aliases.get(imported)
        if binding is None:
            return Resolution()
        return self.program.query.resolver.resolve(self.unit, binding.value)

    def module_of(self, imported: Import) -> str | None:
        """The module of the workspace that an import's name stands for."""
        if not imported.name.name:
            return self.program.find(
                self.path, imported.local if imported.is_plain else imported.module
            )
        source = self.source_of(imported)
        return None if source is None else _module_in(self.meaning(imported))

    def is_importing(self, imported: Import, decls: list[Decl]) -> bool:
        return bool(found := self.meaning(imported).decls) and set(found) <= set(decls)

    def uses(self, name: str) -> list[NameUse]:
        """Of a top-level name."""
        return sorted(uses_of(self.unit, name))

    def is_free(self, name: str) -> bool:
        """Whether no scope of the file binds or reads a name."""
        unit = self.unit
        return not any(each.local == name for each in self.imports) and not any(
            unit.bindings[site.node].kind not in ("method", "property", "field")
            if site.role == Role.DECLARE
            else isinstance(unit.exprs[site.node], Name)
            for site in unit.facts.sites(name)
        )

    def declares_locally(self, name: str) -> bool:
        return any(
            name in scope.names for scope in list(self.unit.scopes)[1:] if scope.kind != "members"
        )

    def starts_of_uses(self, imported: Import) -> list[int]:
        """`import a.b` is not used by `a.c.x`, where another statement imports `a.c`."""
        scope, local = self.scope_of(imported), imported.local
        if not local:
            return []
        if scope == MODULE_SCOPE:
            starts = [use.start for use in self.uses(local)]
        else:
            names = [
                expr
                for site in self.unit.facts.sites(local)
                if site.role != Role.DECLARE
                and isinstance(expr := self.unit.exprs[site.node], Name)
            ]
            aliases = ((name.at, alias_of(self.unit, name)) for name in names)
            starts = sorted({at for at, alias in aliases if alias and alias.binding.scope == scope})
        rivals = [
            each
            for each in self.imports
            if imported.is_plain and each.is_plain
            if each.local == local and self.scope_of(each) == scope
        ]
        return [
            at for at in starts if not rivals[1:] or imported in self._likest(rivals, at, local)
        ]

    def _likest(self, rivals: list[Import], start: int, local: str) -> list[Import]:
        words = self.words_at(start, local)[0]

        def likeness(each: Import) -> tuple[int, bool]:
            steps = each.module.split(".")
            shared = max(n for n in range(len(steps) + 1) if steps[:n] == words[:n])
            return shared, shared == len(steps)

        best = max(map(likeness, rivals))
        return [each for each in rivals if likeness(each) == best]

    def words_at(self, start: int, first: str) -> tuple[list[str], list[int]]:
        words, ends = [first], [start + len(first.encode())]
        while found := _ATTRIBUTE.match(self.text, ends[-1]):
            words.append(found[1].decode())
            ends.append(found.end())
        return words, ends

    @cached_property
    def chains(self) -> list[Chain]:
        """Those that start with a module of the workspace."""
        found: dict[int, Chain] = {}
        for head in self.imports:
            if head.is_star or (module := self.module_of(head)) is None:
                continue
            for start in self.starts_of_uses(head):
                words, ends = self.words_at(start, head.local)
                modules = [module]
                for word in words[1:]:
                    if (inner := _module_in(self.program.member(modules[-1], word))) is None:
                        break
                    modules.append(inner)
                if start not in found or found[start].head.name.is_type:
                    found[start] = Chain(head, start, words, ends, modules)
        return [found[start] for start in sorted(found)]

    def runs_at_load(self, offset: int) -> bool:
        """Whether running the file evaluates the name at a place."""
        kinds = [node.type for node in syntax.around(self.root, offset)]
        if "string_content" in kinds or "lambda" in kinds or "type_alias_statement" in kinds:
            return False
        if syntax.functions_around(self.root, offset) or syntax.is_for_types(self.root, offset):
            return False
        return not (self.has_lazy_annotations and syntax.annotation_around(self.root, offset))

    def exports(self, name: str) -> bool:
        """Whether a star import would take a name, were it bound here."""
        public = self.unit.facts.public
        return not name.startswith("_") if public is None else name in public

    def star_with(self, name: str) -> Import | None:
        """The star import that is known to supply a name."""
        program = self.program
        for each in reversed(self.imports):
            if not each.is_star or (source := self.source_of(each)) is None:
                continue
            if not program.has(source) or not program.file(source).exports(name):
                continue
            if program.file(source).bindings(name) or program.member(source, name).hits:
                return each
        return None

    def place(self, offset: int) -> str:
        line = self.program.query.source(self.path).line_of(offset)
        return f"{self.path}:{line}"
