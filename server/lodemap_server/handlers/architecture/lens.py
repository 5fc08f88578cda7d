"""Handle `lens`."""

from msgspec import structs

from lodemap_index.api.architecture import architecture_of, between_communities
from lodemap_index.api.types import Architecture, SymbolNode, printable
from lodemap_server.api.dashboard import CodeMap
from lodemap_server.api.lens import Lens, LensRequest, Suggestion
from lodemap_server.api.operation import Request
from lodemap_server.handlers.call import Call


def current_architecture(call: Call) -> tuple[Architecture, bool]:
    return architecture_of(call.side_query, call.workspace.store, call.report)


def lens(call: Call, request: LensRequest) -> Lens:
    (architecture, cached), most = current_architecture(call), request.limit
    hubs = sorted(architecture.symbols, key=lambda spot: -spot.users * spot.communities)
    return Lens(
        files=len(architecture.files),
        communities=architecture.communities,
        links=between_communities(architecture),
        hubs=hubs[:most],
        surprises=architecture.surprises[:most],
        cycles=architecture.cycles[:most],
        areas=architecture.areas,
        unused=architecture.unused[:most],
        unused_total=len(architecture.unused),
        suggestions=_suggestions(architecture, hubs),
        unresolved=architecture.unresolved,
        cached=cached,
    )


def _target(spot: SymbolNode) -> str:
    return f"{printable(spot.path)}#{spot.name}"


def _suggestions(architecture: Architecture, hubs: list[SymbolNode]) -> list[Suggestion]:
    found = []
    for hub in [hub for hub in hubs[:1] if hub.users > 1]:
        question = f"{hub.users} files use {hub.name}; what would a change to it break?"
        found.append(Suggestion(question, ["impact", _target(hub)]))
    for each in architecture.surprises[:1]:
        question = f"Should {printable(each.source)} use {each.target.name}?"
        found.append(
            Suggestion(question, ["references", _target(each.target), "--path", each.source])
        )
    for cycle in architecture.cycles[:1]:
        question = f"{cycle.files} files all depend on each other; can a link be cut?"
        found.append(Suggestion(question, ["graph", cycle.example[0]]))
    for file in sorted(architecture.files, key=lambda file: -file.lines * file.users)[:1]:
        if file.lines > 1000 and file.users > 5:
            question = (
                f"{printable(file.path)} has {file.lines} lines and {file.users} users; split it?"
            )
            found.append(Suggestion(question, ["outline", file.path]))
    for spare in [each.symbol for each in architecture.unused[:1] if each.certainty == "likely"]:
        found.append(
            Suggestion(
                f"Can {spare.name} go?", ["search", spare.name.rpartition(".")[2], "--mode", "text"]
            )
        )
    return found


_MOST_SYMBOLS = 10


def code_map(call: Call, request: Request) -> CodeMap:
    architecture, _ = current_architecture(call)
    trimmed = structs.replace(architecture, symbols=architecture.symbols[:_MOST_SYMBOLS])
    return CodeMap(picture=trimmed, between=between_communities(architecture))
