"""The tests that the code declares, each under the id that its runner knows it by."""

from collections.abc import Sequence

from lodemap_index.api import relations
from lodemap_index.api.files import is_test_file, test_rules_of
from lodemap_index.api.relations import Node
from lodemap_index.api.types import Outline, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_verify import ids
from lodemap_verify.projects import kind_of_source
from lodemap_verify.runners.cargo import DOCTEST


class DeclaredTests:
    def __init__(self, query: Query, layout: ProjectLayout) -> None:
        self._query, self._layout = query, layout
        self._known: dict[str, dict[int, str]] = {}
        self._heirs: dict[Node, list[Node]] = {}

    def in_file(self, path: str) -> dict[int, str]:
        """By the number of the symbol; groups, such as classes, are among them."""
        if path not in self._known:
            may = self._layout.is_code(path) and self._layout.may_hold_tests(path)
            self._known[path] = self._find(path) if may else {}
        return self._known[path]

    def loose_files(self, changed: Sequence[str]) -> list[str]:
        """The test files that belong to no tested project, and may concern some changed files."""
        owners = self._layout.projects.owners
        near = [
            file
            for file in sorted(self._layout.loose_test_files)
            if not owners(file) or any(map(owners(file)[0].holds, changed))
        ]
        return [file for file in self._query.each(near) if self.in_file(file)]

    def leaves(self, path: str) -> list[str]:
        every = dict.fromkeys(self.in_file(path).values())
        groups = {wider for test in every for wider in list(ids.enclosing(test))[1:]}
        return [test for test in every if test not in groups]

    def count(self, leaf: str) -> int:
        """A test that has no id of its own, as with a computed title, shares its holder's."""
        path = ids.file_of(leaf)
        sharing = {number for number, test in self.in_file(path).items() if test == leaf}
        symbols = self._query.outline(path).symbols
        return len(sharing - {symbols[number].parent for number in sharing})

    def of(self, node: Node) -> list[str]:
        """The ids that a symbol is, under its own class and under each that inherits it."""
        found = self.in_file(node.path).get(node.number)
        symbol = node.symbol(self._query)
        if symbol is None or test_rules_of(node.path).is_test_class is None:
            return [found] if found else []
        is_method = symbol.kind == "method" and self._is_test(node.path, symbol)
        if not is_method and not (found and symbol.kind == "class"):
            return [found] if found else []
        owner = Node(node.path, symbol.parent) if is_method else node
        if owner not in self._heirs:
            self._heirs[owner] = list(relations.implementers(self._query, owner).nodes)
        classes = [self.in_file(heir.path).get(heir.number) for heir in self._heirs[owner]]
        inherited = [
            ids.made_of(each, symbol.name if is_method else "") for each in classes if each
        ]
        return [found, *inherited] if found else inherited

    def is_test_code(self, path: str, offset: int) -> bool:
        """Whether a place is in a test file, or in a module of tests inside another file."""
        if is_test_file(path):
            return True
        if not (tests := self.in_file(path)):
            return False
        outline = self._query.outline(path)
        symbol = outline.around(offset)
        return symbol is not None and any(
            outline.number_of(each) in tests for each in _chain(outline, symbol)
        )

    def examples(self, node: Node) -> list[str]:
        """The code in an item's documentation, where that is run as a test."""
        symbol = node.symbol(self._query)
        if not test_rules_of(node.path).has_inline_tests or symbol is None or symbol.doc is None:
            return []
        if "```" not in self._query.snapshot.source(node.path).text(*symbol.doc):
            return []
        return [
            ids.made_of(
                node.path, *self._query.outline(node.path).qualified(symbol).split("."), DOCTEST
            )
        ]

    def examples_at(self, path: str, offset: int) -> list[str]:
        symbols = self._query.outline(path).symbols if test_rules_of(path).has_inline_tests else []
        holding = [n for n, s in enumerate(symbols) if s.doc and s.doc[0] <= offset < s.doc[1]]
        return [test for number in holding for test in self.examples(Node(path, number))]

    def head(self, path: str, symbol: Symbol) -> str:
        """A symbol's decorators, attributes and modifiers."""
        return self._query.snapshot.source(path).text(symbol.start, symbol.at)

    def _find(self, path: str) -> dict[int, str]:
        outline, rules, found = self._query.outline(path), test_rules_of(path), {}
        has_names = kind_of_source(path) not in (None, "ruby", "cmake")
        for number, symbol in enumerate(outline.symbols):
            chain = _chain(outline, symbol)
            if symbol.kind == "test":
                found[number] = ids.made_of(path, *self._titles(path, chain))
            elif self._is_test(path, symbol) or self._is_group(path, symbol):
                *outer, _ = chain
                if rules.only_in_test_classes and not all(self._is_group(path, s) for s in outer):
                    continue
                kept = [s for s in chain if s.kind != "namespace" or rules.has_inline_tests]
                for depth, each in enumerate(kept, 1):
                    names = [s.name for s in kept[:depth]] if has_names else []
                    found[outline.number_of(each)] = ids.made_of(path, *names)
        return found

    def _titles(self, path: str, chain: list[Symbol]) -> list[str]:
        plain_title = test_rules_of(path).plain_title
        if plain_title is None or any(symbol.kind != "test" for symbol in chain):
            return []
        source, titles = self._query.snapshot.source(path), list[str]()
        for symbol in chain:
            if not plain_title.match(source.text(*symbol.signature)):
                break
            titles += symbol.owner, symbol.name
        return titles

    def _is_group(self, path: str, symbol: Symbol) -> bool:
        is_test_class = test_rules_of(path).is_test_class
        if symbol.kind != "class" or is_test_class is None:
            return False
        signature = self._query.snapshot.source(path).text(*symbol.signature)
        before, _, bases = signature.partition(symbol.name)
        return is_test_class(symbol.name, before, bases)

    def _is_test(self, path: str, symbol: Symbol) -> bool:
        if symbol.kind not in ("function", "method"):
            return False
        rules, source = test_rules_of(path), self._query.snapshot.source(path)
        if rules.doc_mark and symbol.doc and rules.doc_mark.search(source.text(*symbol.doc)):
            return True
        return rules.is_test(path, symbol, self.head(path, symbol))


def _chain(outline: Outline, symbol: Symbol) -> list[Symbol]:
    """The symbols around one, outermost first, and then itself."""
    chain = [symbol]
    while (parent := outline.parent(chain[0])) is not None:
        chain.insert(0, parent)
    return chain
