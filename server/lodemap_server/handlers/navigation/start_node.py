"""Where a walk of the graph starts: a target, or words that describe a symbol."""

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import navigation, relations, targets
from lodemap_index.api.relations import Node
from lodemap_index.api.search import read_report, search_by_intent
from lodemap_index.api.types import NONE, Declaration
from lodemap_server.handlers.call import Call

_MOST_CANDIDATES = 20


class Ambiguous(Exception):
    def __init__(self, candidates: list[Declaration], total: int) -> None:
        self.candidates, self.total = candidates, total


def start_node(call: Call, text: str, guessed: list[str]) -> Node | str:
    """A node, or a folder's path. Only several words are taken for a description."""
    query = call.query
    if routes := targets.routes_meant(query, text):
        nodes = [relations.node_of_route(query, number) for number in routes]
        if nodes[1:]:
            raise Ambiguous([n.declaration(query) for n in nodes[:_MOST_CANDIDATES]], len(nodes))
        return nodes[0]
    target = targets.parse(query, text)
    if isinstance(target, targets.Whole) and target.path not in query.snapshot.entries:
        return target.path
    if isinstance(target, targets.Whole) and targets.is_template(query, target.path):
        return Node(target.path)
    try:
        things = targets.subject_of(query, text).things
    except Refusal:
        if not isinstance(target, targets.Named) or target.path or len(text.split()) < 2:
            raise
        return _described(call, text, guessed)
    if len(things) > 1:
        firsts = [thing[0] for thing in things[:_MOST_CANDIDATES]]
        raise Ambiguous(navigation.of_declarations(query, firsts), len(things))
    node = relations.node_of(query, things[0][0]) if things else None
    if node is None:
        raise Refusal(f"{quoted(text)} is no symbol of the workspace; `definition` says what it is")
    return node


def _described(call: Call, text: str, guessed: list[str]) -> Node:
    query = call.query
    call.mention_missing_runtime()
    ranking = search_by_intent(call.workspace.search_index, query, read_report(text))
    ranked = [each for each in ranking.chunks if each.symbol != NONE]
    if not ranked:
        raise Refusal(f"nothing fits {quoted(text)}; give a symbol's name")
    best, *others = [
        targets.label(query, r.path, query.outline(r.path).symbols[r.symbol]) for r in ranked[:3]
    ]
    rest = f"; next: {', '.join(others)}" if others else ""
    guessed.append(f"took {quoted(text)} for {best}{rest}")
    return Node(ranked[0].path, ranked[0].symbol)
