"""Group files that belong together, and name the groups."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import networkx as nx

from lodemap_index.architecture.graph import UseGraph

_SEEDS = range(4)
"""One run joins some parts by chance, so files stay together only if all these runs agree."""
_FINEST, _LARGE = 1.3, 300
"""Louvain lumps the parts of a large graph together, so its resolution rises with the files."""
_KINSHIP = 1.5
"""The pull of a file's folder, against that of all that the file uses."""
_FOLDER_KINSHIP = 0.25
_LONGEST_LABEL = 36
_FILLING = 1.5
_SMALLEST_SHARE = 0.006


def folders_of(path: str) -> Iterator[str]:
    """From the innermost to the root, which is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def partition(graph: UseGraph, lines: Mapping[str, int]) -> list[list[str]]:
    """The largest first. Louvain, on references and, more weakly, on the tree of folders."""
    uses = tuple(
        tuple((node.path, len(graph.users[node])) for node in graph.uses.get(path, ()))
        for path in graph.paths
    )
    groups = _without_crumbs([*map(list, _agreed(tuple(graph.paths), uses))], lines)
    return sorted(groups, key=lambda group: (-sum(lines[path] for path in group), group))


@lru_cache(maxsize=1)
def _agreed(
    paths: tuple[str, ...], uses: tuple[tuple[tuple[str, int], ...], ...]
) -> list[tuple[str, ...]]:
    """For each symbol that a file uses, `uses` has its file and its number of users.

    Most edits change none of that.
    """
    numbers = {path: number for number, path in enumerate(paths)}
    network: nx.Graph[int] = nx.Graph()
    network.add_nodes_from(numbers.values())

    def pull(a: str, b: str, weight: float) -> None:
        ends = [numbers.setdefault(name, len(numbers)) for name in (a, b)]
        before = network.edges[ends[0], ends[1]]["weight"] if network.has_edge(*ends) else 0
        network.add_edge(*ends, weight=weight + before)

    for path, used in zip(paths, uses, strict=True):
        # What everything uses says little about where a file belongs.
        pulls: dict[str, float] = defaultdict(float)
        for other, users in used:
            pulls[other] += 1 / users
        for other, weight in pulls.items():
            pull(path, other, min(1, weight) / math.sqrt(len(pulls)))
        folder, *above = folders_of(path)
        pull(path, f"{folder}/", _KINSHIP if folder else _KINSHIP / 10)
        for outer in above[:-1]:
            if not network.has_edge(numbers[f"{folder}/"], numbers.get(f"{outer}/", -1)):
                pull(f"{folder}/", f"{outer}/", _FOLDER_KINSHIP)
            folder = outer
    resolution = 1 + (_FINEST - 1) * min(1, len(paths) / _LARGE)
    runs = [
        nx.community.louvain_communities(network, resolution=resolution, seed=s) for s in _SEEDS
    ]
    places = [{node: n for n, nodes in enumerate(run) for node in nodes} for run in runs]
    agreed = defaultdict(list)
    for number, path in enumerate(paths):
        agreed[tuple(place[number] for place in places)].append(path)
    return sorted(map(tuple, agreed.values()))


def _without_crumbs(groups: list[list[str]], lines: Mapping[str, int]) -> list[list[str]]:
    """The files of a very small group join the group that has most of the nearest folder."""
    least = _SMALLEST_SHARE * sum(lines.values())
    kept = [group for group in groups if sum(lines[path] for path in group) >= least] or groups
    owners: dict[str, Counter[int]] = defaultdict(Counter)
    for number, group in enumerate(kept):
        for folder in (folder for path in group for folder in folders_of(path)):
            owners[folder][number] += 1
    placed, rest = {path for group in kept for path in group}, list[str]()
    common = len(_common_folder(sorted(placed)))
    for path in sorted(lines.keys() - placed):
        near = next((f for f in folders_of(path) if f in owners and len(f) >= max(1, common)), None)
        is_apart = near is None or owners[near].most_common(1)[0][1] * 2 < owners[near].total()
        (rest if is_apart else kept[owners[near or ""].most_common(1)[0][0]]).append(path)
    return [sorted(group) for group in (*kept, rest) if group]


def _common_folder(paths: Sequence[str]) -> str:
    """The deepest folder that holds nearly everything, such as `src/app/`."""
    counts = Counter(folder for path in paths for folder in folders_of(path))
    deepest = max((f for f, n in counts.items() if n >= 0.9 * len(paths)), key=len, default="")
    return f"{deepest}/".lstrip("/")


def names(
    groups: Sequence[Sequence[str]], lines: Mapping[str, int], leading: Sequence[str]
) -> list[str]:
    """From the paths that a group has most of; `leading` symbols tell namesakes apart."""
    common = _common_folder(list(lines))
    whole = _sizes(list(lines), lines)
    found = []
    for group in groups:
        left, parts = list(group), list[str]()
        total = sum(lines[path] + 1 for path in group)
        while left and len(parts) < 3:
            own = _sizes(left, lines)
            # A folder names a group as far as it fills the group, and the group fills it.
            best = max(sorted(own), key=lambda f: own[f] / total * (own[f] / whole[f]) ** _FILLING)
            if parts and own[best] < total / 7:
                break
            parts.append(best)
            left = [path for path in left if not f"{path}/".startswith(f"{best}/".lstrip("/"))]
        labels = [_label(part, common, part in lines) for part in parts]
        is_mixed = sum(lines[path] + 1 for path in left) > total / 2
        found.append(", ".join(dict.fromkeys(labels)) + (" and others" if is_mixed else ""))
    repeats = Counter(found)
    return [
        f"{name} ({symbol or number + 1})" if repeats[name] > 1 else name
        for number, (name, symbol) in enumerate(zip(found, leading, strict=True))
    ]


def _sizes(paths: Sequence[str], lines: Mapping[str, int]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for path in paths:
        for holder in path, *folders_of(path):
            sizes[holder] += lines[path] + 1
    return sizes


def _label(place: str, common: str, is_file: bool) -> str:
    short = place.removeprefix(common)
    if is_file:
        short = (short.rpartition(".")[0] or short).removesuffix("/__init__")
    return (
        short if len(short) < _LONGEST_LABEL else "…/" + "/".join(short.split("/")[-2:])
    ) or "root"
