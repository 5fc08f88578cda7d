"""Gather the symbols that a question calls for, by what kind of question it is."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.files.settings import WIKI_FOLDER
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation import relations, route_targets
from lodemap_index.navigation.relations import Node
from lodemap_index.search.by_intent import search_by_intent
from lodemap_index.search.purpose import Purpose, purpose_of
from lodemap_index.search.report import Report, read_report
from lodemap_index.search.search_index import SearchIndex

_MOST = {"lookup": 5, "flow": 14, "bug": 12, "change": 10}
_LEAD = 10
"""The best chunk scores 1, and one that the ranking has so far behind it scores 1 / e."""
_LISTED, _STRONG = 0.6, 0.8
_OF_POINTED = 0.7
"""The least score of what the question points at."""
_LEADING, _MOST_FILES = 3, 3
_FOLLOWED, _MOST_USERS, _MOST_URLS, _MOST_ROUTES = 4, 5, 3, 3
_POINTED = "the question points at it"

_Callees = Callable[[Node], list[Node]]


@dataclass
class Gathered:
    purpose: Purpose
    nodes: list[Node]
    """The best first."""
    left_out: int
    strong: set[Node]
    """Those that are worth their whole text."""
    calls: list[tuple[Node, Node]] = field(default_factory=list)
    imports: list[tuple[str, str]] = field(default_factory=list)
    users: list[Node] = field(default_factory=list)
    """For a bug or a change, some of what uses the first symbol, tests included."""
    users_total: int = 0
    possible_users: int = 0
    scores: dict[Node, float] = field(default_factory=dict)
    parts: dict[Node, dict[str, float]] = field(default_factory=dict)
    origins: dict[Node, str] = field(default_factory=dict)
    """For what is there for another reason than that it matches."""
    terms: Mapping[int, float] = field(default_factory=dict)
    """Those of the question, with their weights."""
    is_unsure: bool = False
    is_report: bool = False
    lists_users: bool = False


def gather(search_index: SearchIndex, query: Query, text: str, active: Collection[str]) -> Gathered:
    purpose, report = purpose_of(text)[0], read_report(text)
    ranking = search_by_intent(search_index, query, report, _outside_wiki(query), active)
    ranked = {Node(each.path, each.symbol): each for each in ranking.chunks}
    # What is left of a file, beside its symbols, is seldom worth room.
    useful = [n for place, n in enumerate(ranked) if n.number != NONE or place < _LEADING]
    scores = {n: math.exp((ranked[n].score - ranked[useful[0]].score) / _LEAD) for n in useful}
    origins = {n: _POINTED for n in useful if ranked[n].parts.keys() & {"pointed at", "message"}}
    scores |= {node: max(scores[node], _OF_POINTED) for node in origins}
    scores = {node: score for node, score in scores.items() if score >= _LISTED}
    for path in _other_files(query, report):
        scores[Node(path)], origins[Node(path)] = _OF_POINTED if report.is_long else 2, _POINTED

    def callees(node: Node) -> list[Node]:
        with_requests = purpose == "flow" or bool(report.urls)
        return list(relations.callees(query, node, with_requests).nodes)

    # A whole report has words enough for what it needs, and its budget goes to bodies.
    if not report.is_long:
        for url in report.urls[:_MOST_URLS]:
            for number in route_targets.routes_fitting(query, url)[:_MOST_ROUTES]:
                route = relations.node_of_route(query, number)
                scores[route], origins[route] = 2, _POINTED
        if purpose != "lookup":
            _follow_calls(query, callees, scores, origins)
    nodes = sorted(scores, key=lambda node: -scores[node])
    strong = {node for node in nodes if scores[node] >= _STRONG or report.is_long}
    found = Gathered(purpose, nodes[: _MOST[purpose]], len(nodes[_MOST[purpose] :]), strong)
    found.scores, found.origins, found.terms = scores, origins, ranking.terms
    found.parts = {node: each.parts for node, each in ranked.items()}
    found.is_unsure, found.is_report = ranking.is_unsure, report.is_long
    if report.is_long:
        _link(query, found, lambda node: relations.called_among(query, node, found.nodes))
    else:
        _link(query, found, callees)
    if purpose in ("bug", "change") and not report.is_long and nodes and nodes[0].number != NONE:
        found.lists_users = True
        users = relations.callers(query, nodes[0])
        tests = [node for node in users.nodes if is_test_file(node.path)]
        others = [node for node in users.nodes if not is_test_file(node.path)]
        found.users = others[:_MOST_USERS] + tests[: _MOST_USERS // 2 + 1]
        found.users_total, found.possible_users = len(users.nodes), users.possible
    return found


def _outside_wiki(query: Query) -> Callable[[str], bool]:
    """Its pages repeat every name, and are cited rather than quoted."""
    folders = f"{WIKI_FOLDER}/", f"{query.snapshot.settings.wiki}/"
    return lambda path: not path.startswith(folders)


def _other_files(query: Query, report: Report) -> list[str]:
    """Those that it names and that have no chunks, such as templates."""
    snapshot, found = query.snapshot, []
    for place in report.places[: 10 * _MOST_FILES]:
        ending = f"/{place.path}"
        fits = [p for p in snapshot.not_code if f"/{p}".endswith(ending)]
        found += fits if len(fits) == 1 else []
    return found[:_MOST_FILES]


def _follow_calls(
    query: Query, callees: _Callees, scores: dict[Node, float], origins: dict[Node, str]
) -> None:
    """What the best functions call is part of how they work, whatever it is named."""
    best = sorted(scores, key=lambda node: -scores[node])[:_FOLLOWED]
    for node in (pending := best[:]):
        if _is_function(query, node):
            called = [n for n in callees(node) if n != node and _is_function(query, n)]
            for other in [other for other in called[:8] if other not in best or node.route != NONE]:
                # A route only passes a request on, so what lies behind it is as near.
                is_near = other.path == node.path or other.route != NONE
                inherited = scores[node] * (
                    0.95 if node.route != NONE else 0.65 if is_near else 0.45
                )
                if other not in pending and max(node.route, other.route) != NONE:
                    pending.append(other)
                scores[other] = max(scores.get(other, 0), inherited)
                origins.setdefault(other, f"called by {node.declaration(query).name}")
            _join(query, node, called, best, scores, origins)


def _join(
    query: Query,
    start: Node,
    called: list[Node],
    best: list[Node],
    scores: dict[Node, float],
    origins: dict[Node, str],
) -> None:
    """What leads from one of the best to another is as good as the lesser of the two."""
    ends = [node for node in best if node != start and node not in called]
    for link in [node for node in called if node not in best] if ends else ():
        for end in relations.called_among(query, link, ends)[:1]:
            scores[link] = max(scores.get(link, 0), 0.99 * min(scores[start], scores[end]))
            names = (node.declaration(query).name for node in (start, end))
            origins[link] = "leads from {} to {}".format(*names)


def _link(query: Query, found: Gathered, callees: _Callees) -> None:
    chosen = set(found.nodes)
    for node in found.nodes:
        if _is_function(query, node):
            called = callees(node)
            found.calls += [(node, other) for other in called if other in chosen and other != node]
    files = list(dict.fromkeys(n.path for n in found.nodes if query.snapshot.language(n.path)))
    for path in files if files[1:] else ():
        found.imports += [(path, other) for other in relations.imported_among(query, path, files)]


def _is_function(query: Query, node: Node) -> bool:
    symbol = node.symbol(query)
    return symbol is not None and symbol.kind in (*FUNCTION_KINDS, "route")
