"""Put a name into an import statement that a file already has."""

from collections import Counter
from collections.abc import Sequence

from lodemap_index.languages.import_syntax.written import Written
from lodemap_index.model.imports import EVERYTHING, ImportedName
from lodemap_index.refactor.imports.name_lists import with_item
from lodemap_index.refactor.imports.ordering import order_of, sorted_place
from lodemap_index.refactor.imports.reading import ImportFile
from lodemap_index.refactor.imports.wrapping import laid_out
from lodemap_index.refactor.splices import Splice


def joined(
    file: ImportFile,
    others: Sequence[Written],
    new: Written,
    name: ImportedName,
    spelled: bytes,
    width: int,
) -> ImportFile | None:
    """None if it needs a statement of its own."""
    if _keeps_names_apart(others):
        return None

    def unfitness(old: Written) -> tuple[bool, int, bool]:
        """isort keeps aliases in statements of their own."""
        is_like = any(_has_alias(each) == _has_alias(name) for each in old.statement.names)
        return old.form != new.form, -len(old.statement.module), not is_like

    for old in sorted(others, key=unfitness):
        item = file.syntax.joined(file.parsed, old, new, name, spelled)
        if isinstance(item, Splice):
            splices = [item]
        elif item is not None and old.names is not None:
            is_direct = old.statement.module == new.statement.module
            listed = name if is_direct else name._replace(name=item.decode())
            splices = with_item(file.text, old.names, _index_in(file, old, listed), item)
        else:
            continue
        first = next(each for each in file.imports if each.span == old.span)
        return laid_out(file.after(splices), old.span[0], width, (file, first))
    return None


def _has_alias(name: ImportedName) -> bool:
    return name.local not in ("", name.name)


def _keeps_names_apart(others: Sequence[Written]) -> bool:
    """Whether the habit is a statement for each name."""
    if any(len(each.statement.names) > 1 for each in others):
        return False
    counts = Counter(
        (each.statement.module, each.form)
        for each in others
        for name in each.statement.names
        if name.name not in ("", EVERYTHING) and not _has_alias(name)
    )
    return any(count > 1 for count in counts.values())


def _listed(file: ImportFile, written: Written) -> list[ImportedName]:
    """One for each item of its list. An item with a path in it goes by its text."""
    names = {(name.start, name.end): name for name in written.statement.names}
    return [
        names.get(item) or ImportedName(file.parsed.between(*item), "", *item)
        for item in (written.names.items if written.names else ())
    ]


def _index_in(file: ImportFile, old: Written, name: ImportedName) -> int:
    """Of the orders that its list keeps, by the one that the whole file keeps best."""
    names = _listed(file, old)
    kept = [order for order in file.syntax.name_orders if order_of([names], [order])]
    order = order_of([_listed(file, each) for each in file.imports], kept)
    order = order or (order_of([names], kept) if len(names) > 2 else None)
    return sorted_place(names, name, order) if order else len(names)
