"""Find the import cycle that a change has made."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from lodemap_index.model.locations import printable

Imports = Callable[[str], Iterable[str]]
"""The workspace's files that a file imports as it is loaded; none, if there is no such file."""


def new_cycle(changed: Iterable[str], before: Imports, after: Imports) -> list[str]:
    """The shortest one through an import that a changed file has gained; empty if there is none.

    Each file imports the next, and the last imports the first. Two files that already led to each
    other make no new cycle. Both functions take and give the paths that hold after the change.
    """
    old = cache(lambda path: sorted(set(before(path))))
    new = cache(lambda path: sorted(set(after(path))))
    cycles = [
        [path, *back[:-1]]
        for path in changed
        for gained in new(path)
        if gained != path and gained not in old(path)
        if (back := import_chain(gained, path, new))
        and not (import_chain(path, gained, old) and import_chain(gained, path, old))
    ]
    return min(cycles, key=len, default=[])


def import_chain(start: str, goal: str, imports: Imports) -> list[str]:
    """The shortest, with both ends; empty if there is none."""
    importer_of, reached = {start: start}, [start]
    for path in reached:
        if path == goal:
            chain = [path]
            while chain[-1] != start:
                chain.append(importer_of[chain[-1]])
            return chain[::-1]
        for imported in imports(path):
            if imported not in importer_of:
                importer_of[imported] = path
                reached.append(imported)
    return []


def spelled(cycle: Sequence[str]) -> str:
    return " -> ".join(printable(path) for path in (*cycle, cycle[0]))


def cycle_remark(cycle: Sequence[str]) -> str:
    return f"this makes an import cycle: {spelled(cycle)}"
