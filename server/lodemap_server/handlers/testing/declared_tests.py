"""The tests that the code declares, each under the id that its runner knows it by."""

import re

from lodemap_index.api import relations
from lodemap_index.api.relations import Node
from lodemap_index.api.types import Outline, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_verify import ids
from lodemap_verify.projects import kind_of_source
from lodemap_verify.runners.cargo import DOCTEST

_MARKS = {
    "cargo": re.compile(r"#\[\s*(\w+::)*(\w*test|test_case)\b"),
    "maven": re.compile(r"@(\w+\.)*(\w*Test|TestFactory|TestTemplate)\b"),
    "dotnet": re.compile(r"[\[,]\s*(\w+\.)*(\w*(Fact|Theory|TestMethod)|Test|TestCase\w*)\b"),
}
_GO_TEST = re.compile(r"(Test(?!Main$)|Example|Fuzz)([^a-z]\w*)?$")
# A title that is computed, or has escapes, is not the one that the runner reports.
_PLAIN_TITLE = re.compile(r"""\w+(\.(only|skip|concurrent|sequential))*\(\s*['"`][^\\$]{1,150}$""")


class DeclaredTests:
    def __init__(self, query: Query, layout: ProjectLayout) -> None:
        self._query, self._layout = query, layout
        self._known: dict[str, dict[int, str]] = {}

    def in_file(self, path: str) -> dict[int, str]:
        """By the number of the symbol; groups, such as classes, are among them."""
        if path not in self._known:
            may = self._layout.is_code(path) and self._layout.may_hold_tests(path)
            self._known[path] = self._find(path) if may else {}
        return self._known[path]

    def leaves(self, path: str) -> list[str]:
        every = dict.fromkeys(self.in_file(path).values())
        groups = {wider for test in every for wider in list(ids.enclosing(test))[1:]}
        return [test for test in every if test not in groups]

    def of(self, node: Node) -> list[str]:
        """The ids that a symbol is, under its own class and under each that inherits it."""
        found = self.in_file(node.path).get(node.number)
        symbol = node.symbol(self._query)
        if symbol is None or kind_of_source(node.path) not in ("python", "maven", "dotnet"):
            return [found] if found else []
        is_method = symbol.kind == "method" and self._is_test(node.path, symbol)
        if not is_method and not (found and symbol.kind == "class"):
            return [found] if found else []
        owner = Node(node.path, symbol.parent) if is_method else node
        heirs = relations.implementers(self._query, owner).nodes
        classes = [self.in_file(heir.path).get(heir.number) for heir in heirs]
        inherited = [ids.made_of(each, symbol.name * is_method) for each in classes if each]
        return [found, *inherited] if found else inherited

    def examples(self, node: Node) -> list[str]:
        """Rust runs the code in an item's documentation."""
        symbol = node.symbol(self._query)
        if not node.path.endswith(".rs") or symbol is None or symbol.doc is None:
            return []
        if "```" not in self._query.snapshot.source(node.path).text(*symbol.doc):
            return []
        return [
            ids.made_of(
                node.path, *self._query.outline(node.path).qualified(symbol).split("."), DOCTEST
            )
        ]

    def head(self, path: str, symbol: Symbol) -> str:
        """A symbol's decorators, attributes and modifiers."""
        return self._query.snapshot.source(path).text(symbol.start, symbol.at)

    def _find(self, path: str) -> dict[int, str]:
        outline, found = self._query.outline(path), {}
        for number, symbol in enumerate(outline.symbols):
            chain = _chain(outline, symbol)
            if symbol.kind == "test":
                found[number] = ids.made_of(path, *self._titles(path, chain))
            elif self._is_test(path, symbol) or self._is_group(path, symbol):
                *outer, _ = chain
                if path.endswith(".py") and not all(self._is_group(path, each) for each in outer):
                    continue
                kept = [s for s in chain if s.kind != "namespace" or path.endswith(".rs")]
                for depth, each in enumerate(kept, 1):
                    names = [s.name for s in kept[:depth]] if kind_of_source(path) else []
                    found[outline.number_of(each)] = ids.made_of(path, *names)
        return found

    def _titles(self, path: str, chain: list[Symbol]) -> list[str]:
        if kind_of_source(path) != "node" or any(symbol.kind != "test" for symbol in chain):
            return []
        source, titles = self._query.snapshot.source(path), []
        for symbol in chain:
            if not _PLAIN_TITLE.match(source.text(*symbol.signature)):
                break
            titles.append(symbol.name)
        return titles

    def _is_group(self, path: str, symbol: Symbol) -> bool:
        if symbol.kind != "class" or kind_of_source(path) not in ("python", "maven", "dotnet"):
            return False
        name, _, bases = (
            self._query.snapshot.source(path).text(*symbol.signature).partition(symbol.name)
        )
        if not path.endswith(".py"):
            return "abstract" not in name and "Test" in symbol.name and "Test" in bases
        return (
            symbol.name.startswith("Test")
            or "Test" in bases
            or ("Test" in symbol.name and "(" in bases)
        )

    def _is_test(self, path: str, symbol: Symbol) -> bool:
        if symbol.kind not in ("function", "method"):
            return False
        kind = kind_of_source(path)
        if kind == "go":
            return (
                path.endswith("_test.go") and not symbol.owner and bool(_GO_TEST.match(symbol.name))
            )
        if kind in _MARKS:
            is_old_style = kind == "maven" and symbol.name.startswith("test")
            return is_old_style or bool(_MARKS[kind].search(self.head(path, symbol)))
        is_named = kind != "node" and symbol.name.startswith("test")
        return is_named and "fixture" not in self.head(path, symbol)


def _chain(outline: Outline, symbol: Symbol) -> list[Symbol]:
    """The symbols around one, outermost first, and then itself."""
    chain = [symbol]
    while (parent := outline.parent(chain[0])) is not None:
        chain.insert(0, parent)
    return chain
