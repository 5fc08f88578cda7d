"""Which files name which, over the whole workspace."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.typescript import LANGUAGE
from lodemap_index.languages.typescript.file_lookup import FileLookup
from lodemap_index.refactor.edit_targets import check_is_complete
from lodemap_index.refactor.moves.typescript.literals import Kind, Literal, literals_in


class Link(NamedTuple):
    path: str
    literal: Literal


class Links:
    """Nothing is parsed, so a link may stand in a comment."""

    def __init__(self, query: Query, lookup: FileLookup) -> None:
        self.to = defaultdict[str, list[Link]](list)
        self.patterns: list[Link] = []
        self._targets = defaultdict[str, list[str]](list)
        for path in query.in_time(list(query.snapshot.files(LANGUAGE))):
            for literal in literals_in(path, query.snapshot.source(path).data):
                if literal.kind is Kind.PATTERN:
                    self.patterns.append(Link(path, literal))
                elif literal.kind in (Kind.MODULE, Kind.MOCK) and (
                    target := lookup.file(path, literal.text)
                ):
                    self.to[target].append(Link(path, literal))
                    self._targets[path].append(target)
        check_is_complete(query)

    def importers(self, path: str) -> list[str]:
        return list(dict.fromkeys(link.path for link in self.to.get(path, ())))

    def targets(self, path: str) -> list[str]:
        return self._targets.get(path, [])


def reached(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """The starts and all that they lead to, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for each in found:
        yield each
        following = [other for other in dict.fromkeys(step(each)) if other not in seen]
        seen.update(following)
        found += following
