"""Handle an editor's call hierarchy."""

from lodemap_index.api import navigation, relations, targets
from lodemap_index.api.relations import Node
from lodemap_index.api.types import Location
from lodemap_index.api.workspace import Query
from lodemap_server.api.call_hierarchy import Calls, CallsRequest, Neighbour
from lodemap_server.handlers.call import Call


def call_hierarchy(call: Call, request: CallsRequest) -> Calls:
    query = call.query
    nodes = _nodes(query, request.target)
    if request.direction == "self":
        return Calls(neighbours=[Neighbour(node.declaration(query), []) for node in nodes])
    inward = request.direction == "callers"
    found = [
        Neighbour(
            other.declaration(query),
            [
                Location(*navigation.located(query, (other if inward else node).path, *s))
                for s in spans
            ],
        )
        for node in nodes[:1]
        for other, spans in (relations.callers if inward else relations.callees)(
            query, node
        ).nodes.items()
    ]
    return Calls(neighbours=found)


def _nodes(query: Query, target: str) -> list[Node]:
    if routes := targets.routes_meant(query, target):
        return [relations.node_of_route(query, number) for number in routes]
    place = targets.parse(query, target)
    if isinstance(place, targets.Whole):
        return [Node(place.path)]
    decls = [decl for thing in targets.subject_of(query, target).things for decl in thing]
    return list(dict.fromkeys(node for decl in decls if (node := relations.node_of(query, decl))))
