"""Find the symbol that an address of the dashboard names, in the file as it is now."""

from lodemap_index.api import navigation, paths, targets
from lodemap_index.api.types import Symbol, printable
from lodemap_index.api.workspace import Query
from lodemap_server.api.dashboard import AddressedSymbol, SymbolAnswer, SymbolRequest
from lodemap_server.handlers.call import Call


def find_symbol(call: Call, request: SymbolRequest) -> SymbolAnswer:
    query = call.query
    path = paths.required(query, request.path, in_libraries=True)
    if not query.snapshot.find(path) or (symbol := _chosen(query, path, request)) is None:
        return SymbolAnswer()
    name = query.outline(path).qualified(symbol)
    nth = [each.at for each in _named(query, path, name)].index(symbol.at) + 1
    shown, line, column, _ = navigation.located(query, path, symbol.at, symbol.name_end)
    is_alone = targets.on_line(query, path, symbol.line) == [symbol]
    target = f"{printable(shown)}:{line}" + ("" if is_alone else f":{column}")
    return SymbolAnswer(
        symbol=AddressedSymbol(name, nth, symbol.kind, symbol.line, symbol.end_line, target)
    )


def _chosen(query: Query, path: str, request: SymbolRequest) -> Symbol | None:
    if not request.name:
        is_in_file = 0 < request.line <= query.snapshot.entry(path).lines
        return next(iter(targets.on_line(query, path, request.line)), None) if is_in_file else None
    namesakes = _named(query, path, request.name)
    if request.line:
        return min(namesakes, key=lambda each: abs(each.line - request.line), default=None)
    return next(iter(namesakes[request.nth - 1 :]), None)


def _named(query: Query, path: str, name: str) -> list[Symbol]:
    outline = query.outline(path)
    found = [each for each in outline.symbols if outline.qualified(each) == name]
    return sorted(found, key=lambda each: each.at)
