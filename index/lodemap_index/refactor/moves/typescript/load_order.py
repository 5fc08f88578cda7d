"""What runs as modules are loaded, and which names an import cycle leaves unready by then.

A module's imports are loaded first, in order, but for those that are already being loaded. So if
`a` imports `b` and `b` imports `a`, loading `a` runs `b` first, and `b` fails on
`class B extends A`. Loading `b` works. This is played through from each file that nothing imports.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.import_syntax.written import ancestors, child
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.typescript import LANGUAGE
from lodemap_index.languages.typescript.file_lookup import FileLookup
from lodemap_index.model.imports import ImportStatement
from lodemap_index.refactor.moves.cycles import Imports
from lodemap_index.refactor.moves.needs import NameUse
from lodemap_index.refactor.moves.typescript.literals import COMPONENTS
from lodemap_index.refactor.moves.typescript.script_file import ScriptFile, is_whole
from lodemap_index.refactor.moves.typescript.taken_names import member_after
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.modules import exported
from lodemap_index.resolve.values import Decl

_REQUIRED = re.compile(rb"""\b(require)\(\s*["']([^"'\n]+)["']\s*\)""")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_DEFERRING = ("function_declaration", "generator_function_declaration", "method_definition")
_FIELDS = ("public_field_definition", "field_definition")
_CALLS = ("call_expression", "new_expression", "decorator")
_CALLING_AT_ONCE = word_set("map flatMap forEach filter reduce find some every sort from describe")


class EarlyUse(NamedTuple):
    """A use, made while some module is loaded, of a name that a module declares."""

    path: str
    start: int
    end: int
    name: str
    declared_in: str
    is_sure: bool
    """Whether it fails if that module has not run. A function may have been hoisted."""
    passed_from: str = ""
    """If that module only passes the name on, the one from which it has it."""


def runs_at_load(file: ScriptFile, use: NameUse) -> bool:
    node = file.node_at(use.start, use.end)
    if file.is_type_use(use) or (node.parent and node.parent.type == "export_specifier"):
        return False
    is_decorating = False  # A decorator runs with its class, wherever in it it stands.
    for holder in ancestors(node):
        if _defers(file, holder) and not is_decorating:
            return False
        is_decorating = holder.type == "decorator" or (
            is_decorating and holder.type != "class_body"
        )
    return True


def _required_at_load(file: ScriptFile) -> dict[int, str]:
    """By their places, the specifiers of calls such as that in `exports.a = require("./a")`."""
    found = {}
    for match in _REQUIRED.finditer(file.text):
        node = file.node_at(*match.span(1))
        if node.type == "identifier" and not any(_defers(file, each) for each in ancestors(node)):
            found[match.start(2)] = match[2].decode()
    return found


def _defers(file: ScriptFile, node: Node) -> bool:
    if node.type in _FUNCTIONS:
        return not _is_called_at_once(file, node)
    return node.type in _DEFERRING or (node.type in _FIELDS and not child(node, "static"))


def _is_called_at_once(file: ScriptFile, function: Node) -> bool:
    holder = function.parent
    if holder is None or holder.parent is None or holder.parent.type != "call_expression":
        return False
    callee = file.of(holder.parent.children[0]).rpartition(".")[2]
    return holder.type == "parenthesized_expression" or callee in _CALLING_AT_ONCE


def _is_called(file: ScriptFile, use: NameUse) -> bool:
    node = file.node_at(use.start, use.end)
    while member := member_after(file, node):
        node = member[1]
    return node.parent is not None and node.parent.type in _CALLS


class Loading:
    """Of one state of the workspace."""

    def __init__(
        self, overlay: Overlay, lookup: FileLookup, keeps_imports: Callable[[str], bool]
    ) -> None:
        self._query, self._lookup, self._keeps_imports = overlay.query, lookup, keeps_imports
        self.file = cache(lambda path: ScriptFile(overlay, path))
        self.imports = cache(self._imports)
        self._early_uses = cache(self._find_early_uses)

    def within(self, among: Collection[str]) -> Imports:
        return lambda path: [each for each in self.imports(path) if each in among]

    def failures(self, root: str, among: Collection[str]) -> tuple[list[EarlyUse], set[str]]:
        """The uses that come too early when a file is the first to load, and what it loads."""
        found: list[EarlyUse] = []
        imports = self.within(among)
        loading, awaited, done = {root: iter(imports(root))}, set[str](), set[str]()
        latest: dict[str, str] = {}

        def is_ready(use: EarlyUse) -> bool:
            module = use.declared_in
            if module in loading and use.passed_from:
                order = self.imports(module)
                return use.passed_from in order[: order.index(latest[module])]
            return module in done or module not in among

        while loading:
            path = next(reversed(loading))
            following = next(loading[path], None)
            if following is None:
                del loading[path]
                done.add(path)
                awaited.discard(path)
                early = self._early_uses(path) if awaited else ()
                found += [use for use in early if not is_ready(use)]
            elif following in loading:
                awaited.add(following)
            elif following not in done:
                latest[path] = following
                loading[following] = iter(imports(following))
        return found, done

    def _is_known(self, path: str) -> bool:
        return self._query.language_of(path) is LANGUAGE

    def _imports(self, path: str) -> list[str]:
        if not self._is_known(path):
            return []
        file = self.file(path)
        loaded = {
            each.module_span[0]: each.module
            for each in file.imports
            if each.is_top_level and self._loads(file, each)
        }
        loaded |= _required_at_load(file)
        return [found for at in sorted(loaded) if (found := self._lookup.file(path, loaded[at]))]

    def _loads(self, file: ScriptFile, statement: ImportStatement) -> bool:
        """The compiler drops an import that only types use."""
        names = [name for name in statement.names if not name.is_type]
        if not file.is_typed or file.path.endswith(COMPONENTS) or statement.is_export:
            return bool(names)
        if self._keeps_imports(file.path):
            return not file.text.startswith(b"import type", statement.start)
        uses = (use for name in names for use in file.uses.get(name.local, ()))
        return any(not name.local for name in names) or not all(map(file.is_type_use, uses))

    def _find_early_uses(self, path: str) -> list[EarlyUse]:
        if not self._is_known(path) or path.endswith(COMPONENTS):
            return []
        file, found = self.file(path), list(self._stars(path))
        pending = [
            (file, name, use, True)
            for name, uses in file.uses.items()
            for use in uses
            if runs_at_load(file, use)
        ]
        entered = set()
        for user, name, use, is_direct in pending:
            for barrel, origin in self._barrels(*self._imported(user, name, use)):
                found.append(EarlyUse(user.path, use.start, use.end, name, barrel, False, origin))
            for home, local in self._declared(user, name, use):
                declarations = home.declarations[local]
                is_sure = is_direct and not any(each.is_hoisted for each in declarations)
                found.append(EarlyUse(user.path, use.start, use.end, local, home.path, is_sure))
                if _is_called(user, use) and (home.path, local) not in entered:
                    entered.add((home.path, local))
                    spans = [each.statement.byte_range for each in declarations]
                    pending += [
                        (home, inner_name, inner, False)
                        for inner_name, uses in home.uses.items()
                        for inner in uses
                        if any(a <= inner.start < b for a, b in spans)
                        and not home.is_type_use(inner)
                    ]
        return found

    def _stars(self, path: str) -> Iterator[EarlyUse]:
        """Compiled to CommonJS, `export *` copies the names that a module has at that moment."""
        for statement in self.file(path).stars:
            target = self._lookup.file(path, statement.module)
            if self._is_known(target) and self.file(target).stars:
                yield EarlyUse(path, *statement.module_span, "`export *`", target, False)

    def _imported(self, file: ScriptFile, name: str, use: NameUse) -> tuple[str, str]:
        """The file from which a name is imported, and what that calls it. Empty if it is not."""
        if (imported := file.imported.get(name)) is None:
            return "", ""
        target, taken = self._lookup.file(file.path, imported.statement.module), imported.name.name
        if is_whole(imported.name):
            taken = (member_after(file, file.node_at(use.start, use.end)) or [""])[0]
        return (target, taken) if self._is_known(target) else ("", "")

    def _barrels(self, path: str, name: str) -> Iterator[tuple[str, str]]:
        """Those that a name comes through, each with the next file on its way.

        Compiled to CommonJS, one has the name only when it has loaded that file.
        """
        seen = set()
        while self._is_known(path) and path not in seen and not self.file(path).exports_own(name):
            seen.add(path)
            file = self.file(path)
            ways = [
                (s, n.name)
                for s in file.imports
                for n in s.names
                if s.is_export and n.local == name
            ]
            for statement, there in ways or [(each, name) for each in file.stars]:
                origin = self._lookup.file(path, statement.module)
                if self._is_known(origin) and self._decls(origin, there):
                    yield path, origin
                    path, name = origin, there
                    break

    def _decls(self, path: str, name: str) -> Sequence[Decl]:
        return exported(self._query.resolver, self._query.unit(path), name).decls if path else ()

    def _declared(
        self, file: ScriptFile, name: str, use: NameUse
    ) -> Iterator[tuple[ScriptFile, str]]:
        if name in file.declarations:
            yield file, name
        for decl in self._decls(*self._imported(file, name, use)):
            if self._is_known(decl.unit.path):
                home, local = self.file(decl.unit.path), decl.binding.name
                if not all(each.is_type for each in home.declarations.get(local, ())):
                    yield home, local
