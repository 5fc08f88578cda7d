"""Product areas: entry points that belong together, with the code that serves just them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from lodemap_index.architecture.entry_points import FoundEntryPoint, entry_points_in
from lodemap_index.architecture.graph import UseGraph
from lodemap_index.architecture.model import Area
from lodemap_index.db.query import Query
from lodemap_index.navigation import relations

_ROLE = re.compile(
    r"(?i)[._-]?(?:routes?|router|urls|views?|controllers?|handlers?|endpoints?|resources?"
    r"|commands?|management|sites?|options)$"
)
_PLAIN = re.compile(
    r"(?i)|_*(?:init|main)_*|app|api|v\d+|index|server|src|lib|cmd|cli|web|http|core|pages|page"
    r"|program|startup|internal|contrib|java|com|org|\+page|\[.*|\(.*"
)
_MOST_USERS = 12


def areas(query: Query, graph: UseGraph, community_of: Mapping[str, int]) -> list[Area]:
    grouped: dict[str, list[FoundEntryPoint]] = defaultdict(list)
    found = [each for path in query.each(graph.paths) for each in entry_points_in(query, path)]
    for entry in found:
        grouped[_name(entry)].append(entry)
    reached = {name: _reach(query, graph, group) for name, group in grouped.items()}
    shares = Counter(path for paths in reached.values() for path in paths)
    users = Counter(p for used in graph.uses.values() for p in {node.path for node in used})
    result = []
    for name, group in grouped.items():
        own = {each.point.path for each in group}
        own |= {
            node.path for each in group for node in each.leads_to if users[node.path] <= _MOST_USERS
        }
        own |= {
            path
            for path in reached[name]
            if shares[path] <= max(1, len(grouped) // 4) and users[path] <= _MOST_USERS
        }
        files = sorted(own.intersection(community_of))
        ranked = Counter(community_of[path] for path in files).most_common()
        result.append(Area(name, [each.point for each in group], files, [n for n, _ in ranked]))
    return sorted(result, key=lambda area: (-len(area.entry_points), area.name))


def _name(entry: FoundEntryPoint) -> str:
    """From the file if its name is telling, else from its folders or the route itself."""
    point = entry.point
    if point.kind == "main":
        return "programs"
    *folders, file = point.path.split("/")
    stem = _ROLE.sub("", file.rpartition(".")[0])
    above = [_ROLE.sub("", folder) for folder in reversed(folders[1:])]
    if point.kind == "command":
        is_own_file = point.label == file.rpartition(".")[0]
        steps = above if is_own_file else [stem, *above]
        return (
            f"{next((step for step in steps if not _PLAIN.fullmatch(step)), '')} commands".strip()
        )
    route = point.label.rpartition(" ")[2]
    segments = [step for step in route.split("/") if re.fullmatch(r"[\w-]+", step)]
    is_full = route.startswith("/")
    steps = [stem, *segments, *above] if is_full else [stem, *above, *folders[:1], *segments]
    return next((step for step in steps if not _PLAIN.fullmatch(step)), "root").lower()


def _reach(query: Query, graph: UseGraph, group: list[FoundEntryPoint]) -> set[str]:
    """What the handlers call, and what those files use in turn."""
    handlers = dict.fromkeys(node for each in group for node in each.leads_to)
    first = {node.path for handler in handlers for node in relations.callees(query, handler).nodes}
    first = {path for path in first if query.snapshot.language(path)}
    first -= {each.point.path for each in group}
    return first | {node.path for path in first for node in graph.uses.get(path, ())}
