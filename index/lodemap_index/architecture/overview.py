"""Work out a snapshot's `Architecture`, or find it in the cache."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Callable
from functools import cache

import msgspec

from lodemap_index.architecture.model import (
    WIKI_MARK,
    Architecture,
    Community,
    FileNode,
    Link,
    SymbolNode,
)
from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.cache_versions import lens_version
from lodemap_index.db.fact_store import key_of
from lodemap_index.db.query import Query
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.navigation.relations import Node

_KEY_SYMBOLS = 8
Report = Callable[[int, int], None]


def architecture_of(query: Query, store: BlobStore, report: Report) -> tuple[Architecture, bool]:
    """And whether it came from the cache, which keeps the last one of each root."""
    snapshot = query.snapshot
    key, basis = b"lens" + hashlib.sha256(snapshot.root.encode()).digest()[:16], _basis(snapshot)
    if (known := store.get(key)) and known.startswith(basis):
        return msgspec.msgpack.decode(zlib.decompress(known[len(basis) :]), type=Architecture), True
    architecture = _built(query, report)
    if not query.unsearched and not snapshot.unread:
        store.put({key: basis + zlib.compress(msgspec.msgpack.encode(architecture), 1)})
    return architecture, False


def is_wiki_page(snapshot: Snapshot, path: str) -> bool:
    return path.endswith(".md") and snapshot.source(path).data.startswith(WIKI_MARK.encode())


def _basis(snapshot: Snapshot) -> bytes:
    digest = hashlib.sha256(lens_version())
    for path in snapshot.ordered:
        if not is_wiki_page(snapshot, path):
            entry = snapshot.entries[path]
            digest.update(path.encode() + (key_of(entry) if entry.dialect else entry.digest))
    return digest.digest()


def _built(query: Query, report: Report) -> Architecture:
    from lodemap_index.architecture import areas, communities, surprises, unused
    from lodemap_index.architecture.graph import graph_of

    graph = graph_of(query, report)
    lines = {path: query.snapshot.entries[path].lines for path in graph.paths}
    groups = communities.partition(graph, lines) if lines else []
    community_of = {path: number for number, group in enumerate(groups) for path in group}

    @cache
    def spot(node: Node) -> SymbolNode:
        symbol, users = node.symbol(query), graph.users[node]
        assert symbol is not None
        name, spread = query.outline(node.path).qualified(symbol), {community_of[p] for p in users}
        return SymbolNode(node.path, symbol.line, name, symbol.kind, len(users), len(spread))

    def standing(node: Node) -> float:
        """A community's own use of a symbol says more of it than everybody's."""
        users, weight = graph.users[node], 0.3 if spot(node).kind in DATA_KINDS else 1
        own = sum(community_of[path] == community_of[node.path] for path in users)
        return weight * (own + len(users) / 5)

    symbols = sorted(map(spot, graph.users), key=lambda each: (-each.users, each.path, each.line))
    key_symbols: list[list[SymbolNode]] = [[] for _ in groups]
    for node in sorted(graph.users, key=lambda node: (-standing(node), node)):
        if len(own := key_symbols[community_of[node.path]]) < _KEY_SYMBOLS:
            own.append(spot(node))
    names = communities.names(groups, lines, [each[0].name if each else "" for each in key_symbols])
    numbers = {path: number for number, path in enumerate(graph.paths)}
    weights = Counter((numbers[p], numbers[n.path]) for p, used in graph.uses.items() for n in used)
    users = Counter(target for _, target in weights)
    found = areas.areas(query, graph, community_of)
    handlers = {(point.path, point.handler) for area in found for point in area.entry_points}
    return Architecture(
        [FileNode(path, lines[path], community_of[path], users[n]) for path, n in numbers.items()],
        [Link(*pair, weight) for pair, weight in sorted(weights.items())],
        symbols,
        [
            Community(n, names[n], len(group), sum(map(lines.__getitem__, group)), key_symbols[n])
            for n, group in enumerate(groups)
        ],
        found,
        surprises.surprises(graph, community_of, names, spot),
        surprises.cycles(graph),
        unused.unused(query, graph, handlers),
        graph.unresolved,
    )


def between_communities(architecture: Architecture) -> list[Link]:
    """The weight is the number of links between their files."""
    files = architecture.files
    pairs = Counter(
        (files[n.source].community, files[n.target].community) for n in architecture.links
    )
    return [Link(a, b, weight) for (a, b), weight in sorted(pairs.items()) if a != b]
