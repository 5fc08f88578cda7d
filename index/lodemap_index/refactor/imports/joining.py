"""Put a name into an import statement that a file already has."""

from collections import Counter
from collections.abc import Iterable, Sequence

from lodemap_index.languages.import_syntax.written import Written
from lodemap_index.model.imports import EVERYTHING, ImportedName
from lodemap_index.refactor.imports.habits import Nearby
from lodemap_index.refactor.imports.name_lists import with_item
from lodemap_index.refactor.imports.ordering import faults, order_of, sorted_place
from lodemap_index.refactor.imports.reading import ImportFile
from lodemap_index.refactor.imports.wrapping import laid_out
from lodemap_index.refactor.splices import Splice


class Joiner:
    def __init__(self, file: ImportFile, nearby: Nearby, width: int) -> None:
        self._file, self._nearby, self._width = file, nearby, width

    def joined(
        self, others: Sequence[Written], new: Written, name: ImportedName, spelled: bytes
    ) -> ImportFile | None:
        """None if it needs a statement of its own."""
        file = self._file

        def unfitness(old: Written) -> tuple[bool, int, bool]:
            """isort keeps aliases in statements of their own."""
            is_like = any(_has_alias(each) == _has_alias(name) for each in old.statement.names)
            return old.form != new.form, -len(old.statement.module), not is_like

        for old in sorted(others, key=unfitness):
            item = file.syntax.joined(file.parsed, old, new, name, spelled)
            if item is None or self._keeps_names_apart():
                continue
            if isinstance(item, Splice):
                splices = [item]
            else:
                assert old.names is not None, "only a list has items"
                is_direct = old.statement.module == new.statement.module
                listed = name if is_direct else name._replace(name=item.decode())
                splices = with_item(file.text, old.names, self._index_in(old, listed), item)
            first = next(each for each in file.imports if each.span == old.span)
            return laid_out(file.after(splices), old.span[0], self._width, (file, first))
        return None

    def _keeps_names_apart(self) -> bool:
        """Whether the habit is a statement for each name."""
        shown = _apart_or_together([self._file]) or _apart_or_together(self._nearby())
        return shown > 0

    def _index_in(self, old: Written, name: ImportedName) -> int:
        """Of the orders that its list keeps, by the one that the other lists keep best."""
        names, orders = _listed(self._file, old), self._file.syntax.name_orders
        fewest = min(faults([names], order) for order in orders)
        order = order_of(
            [names] if len(names) > 3 else _lists([self._file]),
            lambda: _lists([self._file, *self._nearby()]),
            [order for order in orders if faults([names], order) == fewest],
            lambda order: sorted_place(names, name, order),
        )
        is_sorted = fewest * 4 < len(names)
        return sorted_place(names, name, order) if order and is_sorted else len(names)


def _has_alias(name: ImportedName) -> bool:
    return name.local not in ("", name.name)


def _apart_or_together(files: Iterable[ImportFile]) -> int:
    """Negative if any statement has several names; else how many need not have been written."""
    needless = 0
    for file in files:
        imports = [each for each in file.imports if each.statement.is_top_level]
        if any(len(each.statement.names) > 1 or len(_listed(file, each)) > 1 for each in imports):
            return -1
        counts = Counter(
            (each.statement.module, each.form)
            for each in imports
            for name in each.statement.names
            if name.name not in ("", EVERYTHING) and not _has_alias(name)
        )
        needless += counts.total() - len(counts)
    return needless


def _lists(files: Iterable[ImportFile]) -> list[list[ImportedName]]:
    return [_listed(file, each) for file in files for each in file.imports]


def _listed(file: ImportFile, written: Written) -> list[ImportedName]:
    """One for each item of its list. An item with a path in it goes by its text."""
    names = {(name.start, name.end): name for name in written.statement.names}
    return [
        names.get(item) or ImportedName(file.parsed.between(*item), "", *item)
        for item in (written.names.items if written.names else ())
    ]
