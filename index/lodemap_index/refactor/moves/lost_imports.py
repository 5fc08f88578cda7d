"""Check a move's work: an import that led somewhere before has to lead somewhere still."""

from collections.abc import Collection, Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import END
from lodemap_index.model.facts import Role, Site
from lodemap_index.refactor.revision import Revision
from lodemap_index.resolve.values import Resolution


def doubt_lost_imports(
    revision: Revision, start: Query, mark: int, others: Collection[str]
) -> None:
    """In the files that were changed since a mark, and in some others, by their paths then."""
    after, touched = revision.query, set(revision.touched(mark))
    origins = {revision.follow(path, -1, mark)[0]: path for path in others}
    for path in touched:
        file = revision.files[path]
        origins[path] = path if path in start.snapshot.entries else file.origin
    unknown = {
        name
        for origin in origins.values()
        for name, _, found in _imports(start, origin)
        if not found.hits
    }
    for path in after.each([path for path in sorted(origins) if path in after.snapshot.entries]):
        had = {name for name, _, found in _imports(start, origins[path]) if found.hits}
        for name, site, found in _imports(after, path):
            if not found.hits and name not in unknown and (found.open or name in had):
                revision.doubt(path, site.start, site.end, "no longer resolves")


def _imports(query: Query, path: str) -> Iterator[tuple[bytes, Site, Resolution]]:
    language = query.language_of(path)
    if language is not None and language.is_program:
        unit, text = query.unit(path), query.source(path).data
        for site in unit.facts.sites_between(0, END):
            if site.role == Role.IMPORT:
                # A specifier's folders are respelled when its file moves.
                name = text[site.start : site.end].rpartition(b"/")[2]
                yield name, site, query.resolver.site(unit, site)
