"""One move of a symbol: what its steps know, and what they plan to change."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.typescript import LANGUAGE
from lodemap_index.model.imports import ImportedName, ImportStatement
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.needs import NameUse
from lodemap_index.refactor.moves.typescript.layout import Layout, relative
from lodemap_index.refactor.moves.typescript.links import Links, reached
from lodemap_index.refactor.moves.typescript.literals import COMPONENTS
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, ScriptFile
from lodemap_index.refactor.moves.typescript.spelling import Model, spelled
from lodemap_index.refactor.moves.typescript.surroundings import Projects, finder_of
from lodemap_index.refactor.moves.typescript.writing import Manner, Name, manner_of
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice
from lodemap_index.resolve.modules import exported
from lodemap_index.resolve.values import Decl

_IMPORTS_TYPES = re.compile(rb"(?m)^import type\b|[{,]\s*type [\w$]+\s*(?:[,}]|as\b)")
_STAR = re.compile(rb"export\s*(?:type\s*)?\*")
_FOLLOWS_NODE = re.compile(r"(?i)node(?!10)\w")
_FEW_FILES = 20
_KEEPS_IMPORTS = ("verbatimModuleSyntax", "preserveValueImports", "importsNotUsedAsValues")


class Move:
    """Every place is one in the texts before the move. A new destination is there, but empty."""

    def __init__(
        self, revision: Revision, source: str, name: str, cuts: Sequence[Cut], destination: str
    ) -> None:
        self.revision, self.overlay, self.query = revision, revision.overlay, revision.query
        self.name, self.cuts = name, cuts
        self.lookup = Layout(self.query.snapshot).lookup
        self.projects = Projects(self.lookup)
        self.links = Links(self.query, self.lookup)
        self._files: dict[str, ScriptFile] = {}
        self.source, self.destination = self.file(source), self.file(destination)
        self.declarations = self.source.declarations[name]
        self.is_type = all(each.is_type for each in self.declarations)
        self.is_blank = self.destination.statements == self.destination.directives

        self.splices = defaultdict[str, list[Splice]](list)
        self.added = defaultdict[str, list[str]](list)
        """Import statements."""
        self.dropped: set[tuple[str, str, bool, str, str]] = set()
        self.to_list = defaultdict[str, list[Name]](list)
        """What the source and the destination have to add to their lists of exports."""
        self.remarks: list[str] = []
        self.kept_for = ""
        """Why the source has to go on exporting it, if it has to."""

    def file(self, path: str) -> ScriptFile:
        if path not in self._files:
            self._files[path] = ScriptFile(self.overlay, path)
        return self._files[path]

    @cached_property
    def exports(self) -> dict[str, str]:
        """The names that the source exports it by, and what the destination has for each."""
        there = self.destination
        has_default = DEFAULT in there.export_names or (
            not self.is_blank and finder_of(self.lookup, there.path) is not None
        )
        return {
            name: self.name if name == DEFAULT and has_default else name
            for name in self.source.exported_as(self.name)
        }

    @cached_property
    def statements(self) -> list[Node]:
        return [each for each in self.source.statements if self.is_cut(each.start_byte)]

    def is_cut(self, offset: int) -> bool:
        return any(cut.start <= offset < cut.end for cut in self.cuts)

    def refusal(self, cause: str) -> Refusal:
        return Refusal(f"{self.name} cannot move to {quoted(self.destination.path)}: {cause}")

    def manner(self, file: ScriptFile) -> Manner:
        """A file without imports takes after the nearest that has some."""
        near = [file.path, self.source.path, self.destination.path]
        models = map(self.file, near + self.links.importers(self.source.path)[:_FEW_FILES])
        model = next(
            (each for each in models if each.imports), file if file.statements else self.source
        )
        formats = (each.format for each in (file, self.source, self.destination))
        own = next((each for each in formats if each != "a script"), "")
        return manner_of(model)._replace(is_commonjs=own == "CommonJS")

    def target(self, file: ScriptFile, statement: ImportStatement) -> str:
        return self.lookup.file(file.path, statement.module)

    def drop(self, file: ScriptFile, statement: ImportStatement, name: ImportedName) -> None:
        self.dropped.add((file.path, statement.module, statement.is_export, name.name, name.local))

    def is_dropped(self, path: str, statement: ImportStatement, name: ImportedName) -> bool:
        key = path, statement.module, statement.is_export, name.name, name.local
        return statement.is_top_level and key in self.dropped

    def specifier(self, importer: ScriptFile, target: str, model: Model | None = None) -> str:
        """One that the importer already has for the file, or else one in the model's style."""
        for statement in importer.imports:
            if self.target(importer, statement) == target and "?" not in statement.module:
                return statement.module
        return spelled(self.lookup, importer.path, target, model or self._model(importer, target))

    def _model(self, importer: ScriptFile, target: str) -> Model:
        """Of the nearest files' specifiers, the one that goes about as far."""
        source, distance = self.source.path, _distance(importer.path, target)
        for paths in [importer.path], [source], self.links.importers(source)[:_FEW_FILES]:
            models = {
                model: abs(_distance(path, model.target) - distance)
                for path in paths
                for model in self._models_in(self.file(path))
            }
            if models:
                return min(models, key=models.__getitem__)
        option, package = self.projects.option, self.lookup.package_of(source)
        resolution = option(source, "moduleResolution") or option(source, "module")
        is_native = not importer.is_typed and self.lookup.manifest(package).get("type") == "module"
        is_native = is_native or importer.path.endswith((".mjs", ".mts"))
        has_ending = is_native or _FOLLOWS_NODE.match(str(resolution))
        return Model("./a.js" if has_ending else "./a", "a.ts")

    def _models_in(self, file: ScriptFile) -> Iterator[Model]:
        package = self.lookup.package_of(file.path)
        for statement in file.imports:
            target = self.target(file, statement)
            is_script = self.query.language_of(target) is LANGUAGE and "?" not in statement.module
            is_module = is_script and not target.endswith(COMPONENTS)
            if is_module and self.lookup.package_of(target) == package:
                yield Model(statement.module, target)

    def keeps_imports(self, path: str) -> bool:
        """Whether the compiler leaves in an import of what is only used as a type."""
        return any(
            self.projects.option(path, each) not in (None, False, "remove")
            for each in _KEEPS_IMPORTS
        )

    def takes_as_type(self, into: ScriptFile, name: str, uses: Sequence[NameUse]) -> bool:
        """Whether one of the source's names is imported with `import type`, for some uses."""
        source, option = self.source, self.projects.option
        is_type = all(each.is_type for each in source.declarations[name])
        is_marked = self._marks_types(into)
        if option(into.path, "emitDecoratorMetadata"):  # An annotation may then be a value.
            is_marked = is_marked or bool(option(into.path, "isolatedModules"))
        else:
            is_type = is_type or all(map(source.is_type_use, uses))
        return is_type and is_marked and into.is_typed

    def _marks_types(self, file: ScriptFile) -> bool:
        texts = file.text, self.source.text, self.destination.text
        return self.keeps_imports(file.path) or any(map(_IMPORTS_TYPES.search, texts))

    def meaning(self, path: str, name: str) -> frozenset[Decl]:
        """The declarations behind one of a file's exports."""
        if self.query.language_of(path) is not LANGUAGE:
            return frozenset()
        return frozenset(exported(self.query.resolver, self.query.unit(path), name).decls)

    def is_moved(self, path: str, name: str) -> bool:
        """Whether one of a file's exports is the symbol."""
        if path == self.source.path and name in self.exports:
            return True
        decls = self.meaning(path, name) if path and self.exports else ()
        return any(d.unit.path == self.source.path and self.is_cut(d.binding.at) for d in decls)

    def stars(self, path: str) -> Iterator[tuple[ImportStatement, str]]:
        """A file's `export *` statements, with the files that they lead to."""
        for each in self.file(path).stars if _STAR.search(self.query.source(path).data) else ():
            if self.query.language_of(found := self.target(self.file(path), each)) is LANGUAGE:
                yield each, found

    def barrels(self, path: str) -> list[str]:
        """The files that pass on all of a file's exports."""
        importers = self.links.importers(path)
        return [each for each in importers if any(found == path for _, found in self.stars(each))]

    def passes_on_destination(self, path: str) -> bool:
        def starred(barrel: str) -> list[str]:
            return [
                found
                for each, found in self.stars(barrel)
                if self.is_type or not each.names[0].is_type
            ]

        return self.destination.path in reached([path], starred)


def _distance(importer: str, target: str) -> int:
    """How many folders a path from one file to another goes up, to at most three."""
    return min(3, relative(posixpath.dirname(importer), target).count("../"))
