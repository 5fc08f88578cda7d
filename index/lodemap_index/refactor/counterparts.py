"""Pair a declaration with what stands for it after the edits of a call, which may rename it."""

from collections import defaultdict
from collections.abc import Sequence

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Symbol
from lodemap_index.refactor.steps import Step
from lodemap_index.resolve.values import Decl


class Counterparts:
    """Symbols are paired by name, since an edit may write one anew."""

    def __init__(self, before: Query, after: Query, steps: Sequence[Step]) -> None:
        self.before, self.after = before, after
        self._at: dict[tuple[str, int], str] = {}
        self._in_file = defaultdict[str, dict[str, str]](dict)
        for renaming in [step.renaming for step in steps if step.renaming]:
            for path, splices in renaming.splices.items():
                self._in_file[path][renaming.subject.name] = renaming.new
                self._at |= {(path, splice.start): renaming.new for splice in splices}

    def is_renamed_at(self, path: str, offset: int) -> bool:
        return (path, offset) in self._at

    def type_name(self, path: str, name: str) -> str:
        """The new name of a type that a file mentions, as a base or as a method's receiver."""
        return self._in_file[path].get(name, name)

    def name(self, path: str, symbol: Symbol) -> str:
        return self._at.get((path, symbol.at), symbol.name)

    def qualified(self, path: str, symbol: Symbol) -> str:
        parent = self.before.outline(path).parent(symbol)
        around = self.qualified(path, parent) if parent else ""
        names = around, self.type_name(path, symbol.owner), self.name(path, symbol)
        return ".".join(filter(None, names))

    def of(self, path: str, symbol: Symbol) -> list[Symbol]:
        outline, name = self.after.outline(path), self.qualified(path, symbol)
        return [s for s in outline.named(self.name(path, symbol)) if outline.qualified(s) == name]

    def decls(self, path: str, symbol: Symbol) -> list[Decl]:
        return [Decl(self.after.unit(path), each.binding) for each in self.of(path, symbol)]
