"""The code as a graph: callers, callees, implementers, imports and call paths."""

from lodemap_index.navigation.call_paths import shortest_call_path
from lodemap_index.navigation.relations import (
    Node,
    Relation,
    callees,
    callers,
    decls_of,
    dependents,
    holder_of,
    implementers,
    imports,
    imports_in_brief,
    node_of,
    node_of_route,
    routes_around,
    uses_of_node,
)
