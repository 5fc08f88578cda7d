"""Links that the rest of the graph does not lead one to expect, and cycles."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import networkx as nx

from lodemap_index.architecture.graph import UseGraph
from lodemap_index.architecture.model import Cycle, Surprise, SymbolNode
from lodemap_index.navigation.relations import Node

_MOST = 20
_FEW_LINKS = 2
_AGAINST = 4
_FEW_FOREIGN_USERS = 2


def surprises(
    graph: UseGraph,
    community_of: Mapping[str, int],
    names: Sequence[str],
    spot: Callable[[Node], SymbolNode],
) -> list[Surprise]:
    between: dict[tuple[int, int], dict[tuple[str, str], Node]] = defaultdict(dict)
    foreign_users: Counter[str] = Counter()
    for path, used in graph.uses.items():
        for node in used:
            pair = community_of[path], community_of[node.path]
            if pair[0] != pair[1] and (path, node.path) not in between[pair]:
                between[pair][path, node.path] = node
                foreign_users[node.path] += 1
    found = []
    for (ours, theirs), links in between.items():
        back = len(between.get((theirs, ours), ()))
        for (path, _), node in links.items() if len(links) <= _FEW_LINKS else ():
            if back >= _AGAINST * len(links):
                why = f"against the grain: {back} links run from {names[theirs]} to {names[ours]}"
                found.append((-back / len(links), Surprise(path, spot(node), why)))
            elif not back and len(links) == 1 and foreign_users[node.path] <= _FEW_FOREIGN_USERS:
                why = f"the only link between {names[ours]} and {names[theirs]}"
                found.append((-1, Surprise(path, spot(node), why)))
    found.sort(key=lambda pair: (pair[0], pair[1].source, pair[1].target.path))
    return [surprise for _, surprise in found[:_MOST]]


def cycles(graph: UseGraph) -> list[Cycle]:
    """Each knot of files, with a short way round it that crosses folders if any does."""
    network: nx.DiGraph[str] = nx.DiGraph()
    network.add_edges_from((path, node.path) for path, used in graph.uses.items() for node in used)
    knots = [sorted(knot) for knot in nx.strongly_connected_components(network) if len(knot) > 1]
    found = []
    for knot in sorted(knots, key=lambda knot: (-len(knot), knot))[:_MOST]:
        inside = set(knot)
        edges = [(a, b) for a in knot for b in network[a] if b in inside]
        crossing = [(a, b) for a, b in edges if a.rpartition("/")[0] != b.rpartition("/")[0]]
        ways = ([a, *nx.shortest_path(network, b, a)] for a, b in (crossing or edges)[:200])
        found.append(Cycle(len(knot), min(ways, key=lambda way: (len(way), way))))
    return found
