"""The sites of a file, by where they start."""

from collections import defaultdict
from collections.abc import Sequence

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import END
from lodemap_index.model.facts import Site
from lodemap_index.resolve.values import Decl


class Sites:
    """One word may be several sites, as where it is both a key and a variable."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._files: dict[str, dict[int, list[Site]]] = {}

    def at(self, path: str, start: int) -> Sequence[Site]:
        if path not in self._files:
            self._files[path] = starts = defaultdict[int, list[Site]](list)
            if self._query.snapshot.language(path):
                for site in self._query.unit(path).facts.sites_between(0, END):
                    starts[site.start].append(site)
        return self._files[path].get(start, ())

    def decls(self, path: str, site: Site) -> list[Decl]:
        """The declarations in files that a site stands for."""
        resolved = self._query.resolver.site(self._query.unit(path), site)
        return [decl for decl in resolved.decls if decl.unit.path in self._query.snapshot.entries]
