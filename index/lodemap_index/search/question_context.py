"""Gather the symbols that a question calls for, by what kind of question it is."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.files.settings import WIKI_FOLDER
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation import paths, relations, route_targets
from lodemap_index.navigation.relations import Node
from lodemap_index.search.by_intent import search_by_intent
from lodemap_index.search.search_index import SearchIndex

Purpose = Literal["lookup", "flow", "bug", "change"]

_CUES: dict[Purpose, str] = {
    "change": r"^(?:(?:please|i (?:want|need) to|how (?:do|can|should) (?:i|we)) )?"
    r"(?:add|change|rename|refactor|implement|remove|replace"
    r"|extend|migrate|update|make|support|move)\b"
    r"|\bwhat (?:would )?breaks?\b",
    "bug": r"\b(?:why|bug|fix|debug|crash\w*|broken|fails|failing"
    r"|wrong|hangs|traceback|regression|leaks?)\b"
    r"|\b(?:does not|doesn't|won't|throws|raises)\b|\w(?:error|exception):",
    "lookup": r"^(?:where|find|show|which|what is|locate|definition)\b|^\S+$",
}
_FRAME = re.compile(r'([\w./\\-]+\.\w+)(?:", line |:)(\d{1,7})')
_QUOTED = re.compile(
    r"""(?<!\w)["'`]([^"'`\n]{12,200})["'`]|(?:Error|Exception): ([^\n]{12,200})"""
)
_URL = re.compile(r"""(?:\b[A-Z]{3,7} +|(?<![\w/.:]))/[^\s"'`,;]*[^\s"'`,;.?:)]""")
_MOST = {"lookup": 5, "flow": 14, "bug": 12, "change": 10}
_STRONG = 0.8
_MOST_USERS = 5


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


def purpose_of(text: str) -> tuple[Purpose, str]:
    """With the words that show it."""
    for purpose, cue in _CUES.items():
        if found := re.search(cue, text.strip().lower()):
            return purpose, found[0][:60]
    return "flow", ""


def gather(search_index: SearchIndex, query: Query, text: str, active: Collection[str]) -> Gathered:
    purpose = purpose_of(text)[0]
    ranked = search_by_intent(search_index, query, text, _outside_wiki(query), active, repeat=0.96)
    scores = {Node(r.path, r.symbol): r.score / ranked[0].score for r in ranked if r.symbol != NONE}
    scores = scores or {Node(r.path): r.score / ranked[0].score for r in ranked}
    scores = {node: score for node, score in scores.items() if score >= 0.55}
    origins = dict.fromkeys(_pointed_at(query, text), "the question points at it")
    scores |= {node: 2 - n / 100 for n, node in enumerate(origins)}
    if purpose != "lookup":
        _follow_calls(query, scores, origins)
    nodes = sorted(scores, key=lambda node: -scores[node])
    strong = {node for node in nodes if scores[node] >= _STRONG}
    found = Gathered(purpose, nodes[: _MOST[purpose]], len(nodes[_MOST[purpose] :]), strong)
    found.scores, found.origins = scores, origins
    found.parts = {Node(r.path, r.symbol): r.parts for r in ranked}
    _link(query, found)
    if purpose in ("bug", "change") and nodes and nodes[0].number != NONE:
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


def _pointed_at(query: Query, text: str) -> Iterator[Node]:
    """The frames of a traceback, the innermost first, and the code that holds a quoted message."""
    for url in _URL.findall(text)[:3]:
        routes = route_targets.routes_fitting(query, url)[:3]
        yield from (relations.node_of_route(query, number) for number in routes)
    frames = _FRAME.findall(text)
    for given, line in (frames[::-1] if "Traceback" in text else frames)[:6]:
        steps = given.replace("\\", "/").split("/")
        endings = (paths.existing(query, "/".join(steps[n:])) for n in range(len(steps)))
        path = next(filter(None, endings), "")
        if path in query.snapshot.entries and query.snapshot.language(path):
            yield relations.holder_of(query, path, query.source(path).offset(int(line), 10**6) - 1)
    for message in [a or b for a, b in _QUOTED.findall(text) if " " in (a or b)][:2]:
        holders = (p for p in query.snapshot.mentioning(message) if not is_test_file(p))
        found = [
            (p, at)
            for p in holders
            if (at := query.snapshot.source(p).data.find(message.encode())) >= 0
        ]
        yield from (relations.holder_of(query, *place) for place in found[:3])


def _follow_calls(query: Query, scores: dict[Node, float], origins: dict[Node, str]) -> None:
    """What the best functions call is part of how they work, whatever it is named."""
    best = sorted(scores, key=lambda node: -scores[node])[:4]
    for node in (pending := best[:]):
        if _is_function(query, node):
            called = [
                n
                for n in relations.callees(query, node).nodes
                if n != node and _is_function(query, n)
            ]
            for other in [other for other in called[:8] if other not in best or node.route != NONE]:
                # A route only passes a request on, so what lies behind it is as near.
                is_near = other.path == node.path or other.route != NONE
                inherited = scores[node] * (
                    0.95 if node.route != NONE else 0.65 if is_near else 0.45
                )
                if other not in pending and max(node.route, other.route) != NONE:
                    pending.append(other)
                scores[other] = max(scores.get(other, 0) + 0.1, inherited)
                origins.setdefault(other, f"called by {node.declaration(query).name}")


def _link(query: Query, found: Gathered) -> None:
    chosen = set(found.nodes)
    for node in found.nodes:
        if _is_function(query, node):
            called = relations.callees(query, node).nodes
            found.calls += [(node, other) for other in called if other in chosen and other != node]
    files = list(dict.fromkeys(n.path for n in found.nodes if query.snapshot.language(n.path)))
    for path in files if files[1:] else ():
        found.imports += [(path, other) for other in relations.imported_among(query, path, files)]


def _is_function(query: Query, node: Node) -> bool:
    symbol = node.symbol(query)
    return symbol is not None and symbol.kind in (*FUNCTION_KINDS, "route")
