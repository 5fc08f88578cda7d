"""Handle `lens`."""

from msgspec import structs

from lodemap_index.api.architecture import architecture_of, between_communities
from lodemap_index.api.types import Architecture, SymbolNode, printable
from lodemap_server.api.dashboard import CodeMap
from lodemap_server.api.lens import Lens, LensRequest, Suggestion
from lodemap_server.api.operation import Request
from lodemap_server.handlers.call import Call


def architecture(call: Call) -> tuple[Architecture, bool]:
    return architecture_of(call.side_query, call.workspace.store, call.report)


def lens(call: Call, request: LensRequest) -> Lens:
    (seen, cached), most = architecture(call), request.limit
    hubs = sorted(seen.symbols, key=lambda spot: -spot.users * spot.communities)
    return Lens(
        files=len(seen.files),
        communities=seen.communities,
        links=between_communities(seen),
        hubs=hubs[:most],
        surprises=seen.surprises[:most],
        cycles=seen.cycles[:most],
        areas=seen.areas,
        unused=seen.unused[:most],
        unused_total=len(seen.unused),
        suggestions=_suggestions(seen, hubs),
        unresolved=seen.unresolved,
        cached=cached,
    )


def _target(spot: SymbolNode) -> str:
    return f"{printable(spot.path)}#{spot.name}"


def _suggestions(seen: Architecture, hubs: list[SymbolNode]) -> list[Suggestion]:
    found = []
    for hub in [hub for hub in hubs[:1] if hub.users > 1]:
        question = f"{hub.users} files use {hub.name}; what would a change to it break?"
        found.append(Suggestion(question, ["impact", _target(hub)]))
    for each in seen.surprises[:1]:
        question = f"Should {printable(each.source)} use {each.target.name}?"
        found.append(
            Suggestion(question, ["references", _target(each.target), "--path", each.source])
        )
    for cycle in seen.cycles[:1]:
        question = f"{cycle.files} files all depend on each other; can a link be cut?"
        found.append(Suggestion(question, ["graph", cycle.example[0]]))
    for file in sorted(seen.files, key=lambda file: -file.lines * file.users)[:1]:
        if file.lines > 1000 and file.users > 5:
            question = (
                f"{printable(file.path)} has {file.lines} lines and {file.users} users; split it?"
            )
            found.append(Suggestion(question, ["outline", file.path]))
    for spare in [each.symbol for each in seen.unused[:1] if each.certainty == "likely"]:
        found.append(
            Suggestion(
                f"Can {spare.name} go?", ["search", spare.name.rpartition(".")[2], "--mode", "text"]
            )
        )
    return found


_MOST_SYMBOLS = 10


def code_map(call: Call, request: Request) -> CodeMap:
    seen, _ = architecture(call)
    trimmed = structs.replace(seen, symbols=seen.symbols[:_MOST_SYMBOLS])
    return CodeMap(picture=trimmed, between=between_communities(seen))
