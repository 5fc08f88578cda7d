"""Which file uses which outermost symbol of another. Tests are left out: they use everything."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.navigation import relations
from lodemap_index.navigation.centrality import outermost
from lodemap_index.navigation.relations import Node
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered

_SAMPLED_SITES = 4


@dataclass
class UseGraph:
    paths: list[str]
    uses: dict[str, list[Node]] = field(default_factory=dict)
    users: dict[Node, list[str]] = field(default_factory=lambda: defaultdict(list))
    unresolved: int = 0


def program_files(query: Query) -> list[str]:
    snapshot = query.snapshot
    languages = ((path, snapshot.language(path)) for path in snapshot.code)
    return [path for path, language in languages if language and language.is_program]


def graph_of(query: Query, report: Callable[[int, int], None]) -> UseGraph:
    every = program_files(query)
    paths = list(query.outlines([path for path in every if not is_test_file(path)] or every))
    graph = UseGraph(paths)
    add_links(query, graph, paths, report)
    return graph


def add_links(
    query: Query, graph: UseGraph, users: list[str], report: Callable[[int, int], None]
) -> None:
    """Add what some files use of the graph's."""
    declared = {symbol.name for path in graph.paths for symbol in outermost(query, path)}
    inside = set(graph.paths)
    for done, path in enumerate(query.each(users)):
        if done % 50 == 0:
            report(done, len(users))
        used = {n for n in _used_by(query, graph, path, declared) if n.path in inside}
        graph.uses[path] = sorted(node for node in used if node.path != path)
        for node in graph.uses[path]:
            graph.users[node].append(path)


def _used_by(query: Query, graph: UseGraph, path: str, declared: set[str]) -> Iterable[Node]:
    query.resolver.memo.evict_if_large()
    names = tuple(sorted(declared.intersection(query.unit(path).facts.names)))
    decls, unresolved = _meanings(Code(query), path, names)
    graph.unresolved += unresolved
    for decl in decls:
        is_outer = decl.owner is None or decl.owner.binding.kind == "namespace"
        node = relations.node_of(query, decl) if is_outer else None
        if node and node.number != NONE and decl.binding.kind != "namespace":
            yield node


@remembered
def _meanings(code: Code, path: str, names: tuple[str, ...]) -> tuple[tuple[Decl, ...], int]:
    """In one file a name nearly always means one thing, so its first few uses stand for all.

    With how many of them are unresolved. The result outlasts the resolver's own entries, which a
    pass over every file has to evict.
    """
    code.text(path)  # Its sites rest on it.
    unit, decls, unresolved = code.query.unit(path), list[Decl](), 0
    for name in names:
        sites = (site for site in unit.facts.sites(name) if site.role != Role.DECLARE)
        for site in islice(sites, _SAMPLED_SITES):
            resolved = code.r.site(unit, site)
            unresolved += resolved.open and not resolved.hits
            decls += resolved.decls[:1]
    return tuple(dict.fromkeys(decls)), unresolved
