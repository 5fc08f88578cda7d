"""Handle `read`."""

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import libraries, navigation, relations, targets
from lodemap_index.api.relations import Node
from lodemap_index.api.types import Symbol, shortened
from lodemap_index.api.workspace import Query
from lodemap_server.api.read import Passage, Passages, ReadRequest, Section, Span
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import read_log
from lodemap_server.handlers.navigation import graph

_MOST_TARGETS = 100
_MOST_CANDIDATES = 20
_MOST_RELATED = 12
_LONGEST_DOC = 200
_LONGEST_COMMENT = 80
_DEFAULT_CHARS = 9000
_DEFAULT_LINES = 240


def read(call: Call, request: ReadRequest) -> Passages:
    if not 0 < len(request.targets) <= _MOST_TARGETS:
        raise Refusal(f"give from 1 to {_MOST_TARGETS} targets, each {targets.FORMS}")
    if request.max_chars is not None and request.max_chars < 1:
        raise Refusal(f"max_chars {request.max_chars} leaves no room; give 1 or more")
    query = call.query_with_unsaved() if request.unsaved else call.query
    passages = []
    for target in dict.fromkeys(request.targets):
        try:
            found = _passages(query, target, request.context)
            passages += _with_sections(query, found, request.include) if request.include else found
        except Refusal as refusal:
            passages.append(Passage(target, error=str(refusal)))
    if all(passage.error for passage in passages):
        raise Refusal("\n".join(passage.error for passage in passages))
    _fit(query, [passage for passage in passages if passage.text], request.max_chars)
    for passage in passages:
        if passage.path and not passage.library and not call.ask.from_editor:
            is_whole = (passage.line, passage.cut_end_line or passage.end_line) == _span(
                query, passage.path, None
            )[1:]
            call.usage.was_read(passage.path, narrowly=not is_whole)
    shown = [
        read_log.Shown(p.path, p.line, p.end_line, p.cut_end_line, bool(p.cut_line_chars))
        for p in passages
        if p.text is not None and not p.library
    ]
    read_log.note_shown(call, query, shown)
    for passage in passages:
        passage.path = query.snapshot.shown(passage.path)
    return Passages(passages=passages)


def _with_sections(query: Query, passages: list[Passage], include: list[Section]) -> list[Passage]:
    """Relations go with the last passage, since overloads make several of one target."""
    last = passages[-1]
    if not last.path or not query.snapshot.language(last.path):
        return passages
    node = _subject(query, last)
    for passage in passages:
        passage.text = passage.text if "body" in include else None
    if "signature" in include and "body" not in include and (symbol := node.symbol(query)):
        last.signature = navigation.signature(query, node.path, symbol)
        whole = navigation.documentation(query, relations.decls_of(query, node)[0])
        doc = whole.partition("\n\n")[0]
        last.doc = shortened(" ".join(doc.split()), _LONGEST_DOC)
    for name in [name for name in graph.RELATIONS if name in include]:
        of_file = name in ("imports", "dependents")
        if last.library and name != "callers":
            raise Refusal(f"{last.library.title} is a library, whose {name} are not followed")
        if of_file or node.symbol(query) or name == "callees":
            last.related.append(
                graph.tree(query, Node(node.path) if of_file else node, name, 1, _MOST_RELATED)
            )
    return passages


def _subject(query: Query, passage: Passage) -> Node:
    match targets.parse(query, passage.target, in_libraries=True):
        case targets.Whole():
            return Node(passage.path)
        case targets.Point(path, offset):
            return relations.holder_of(query, path, offset)
        case targets.Lines(path, first):
            found = [
                targets.FoundSymbol(path, symbol) for symbol in targets.on_line(query, path, first)
            ]
        case targets.Named() as target:
            found = _implemented(
                query, targets.by_name(query, target, in_libraries=True), target.path
            )
    path, symbol = found[-1] if found else (passage.path, None)
    return Node(path, query.outline(path).number_of(symbol)) if symbol else Node(path)


def _passages(query: Query, text: str, context: int) -> list[Passage]:
    symbols: list[Symbol] = []
    match target := targets.parse(query, text, in_libraries=True):
        case targets.Whole(path):
            if not query.snapshot.find(path):
                raise Refusal(
                    f"{quoted(text)} is a folder; `outline` maps it, and #{text} is the name"
                )
            spans = [_span(query, path, None)]
        case targets.Lines(path, first, int(last)):
            spans = [(path, first, last)]
        case targets.Lines(path, first):
            spans = [_span(query, path, s) for s in targets.on_line(query, path, first)]
            spans = spans or [(path, first, first)]
        case targets.Point(path, offset):
            around, line = query.outline(path).around(offset), query.source(path).line_of(offset)
            spans = [_span(query, path, around) if around else (path, line, line)]
            symbols = [around] if around else []
        case targets.Named():
            found = targets.by_name(query, target, in_libraries=True)
            things = [thing[0] for thing in targets.things_of(query, found)]
            if len(things) > 1:
                candidates = navigation.of_declarations(query, things[:_MOST_CANDIDATES])
                return [Passage(text, candidates=candidates, candidates_total=len(things))]
            found = _implemented(query, found, target.path)
            spans = [_span(query, *each) for each in found]
            symbols = [each.symbol for each in found if each.symbol]
    is_exact = symbols and not context
    within = (min(s.start for s in symbols), max(s.end for s in symbols)) if is_exact else None
    return [_passage(query, text, span, context, within) for span in _joined(query, spans)]


def _implemented(
    query: Query, found: list[targets.FoundSymbol], place: str | None
) -> list[targets.FoundSymbol]:
    """The source in place of a library's stub, unless the target names that stub's file."""
    thing = targets.things_of(query, found)[0]
    is_wanted = thing[0].is_installed and place != thing[0].unit.path
    decls = libraries.implemented(query, thing) if is_wanted else []
    return [
        targets.FoundSymbol(d.unit.path, navigation.symbol_of(query, d)) for d in decls
    ] or found


def _span(query: Query, path: str, symbol: Symbol | None) -> Span:
    if symbol is None:
        return path, 1, max(1, query.snapshot.entry(path).lines)
    line_of = query.source(path).line_of
    first = line_of(symbol.start)
    # A library is read for its contract, which may be in the comment above.
    if symbol.doc and path not in query.snapshot.entries:
        above = line_of(symbol.doc[0])
        first = above if 0 < first - above <= _LONGEST_COMMENT else first
    return path, first, symbol.end_line


def _joined(query: Query, spans: list[Span]) -> list[Span]:
    """Overloads and accessors that follow each other make one passage."""
    joined = spans[:1]
    for path, first, last in spans[1:]:
        previous, start, end = joined[-1]
        if path == previous and not any(
            query.source(path).line(n).strip() for n in range(end + 1, first)
        ):
            joined[-1] = path, start, max(end, last)
        else:
            joined.append((path, first, last))
    return joined


def _passage(
    query: Query, target: str, span: Span, context: int, within: tuple[int, int] | None
) -> Passage:
    path, first, last = span
    first = max(1, first - context)
    last = max(first, min(query.snapshot.entry(path).lines, last + context))
    text = "\n".join(row.text for row in query.source(path).rows(first, last, within))
    unsaved, library = path in query.snapshot.buffers, libraries.library_of(query, path)
    return Passage(target, path, first, last, text, unsaved=unsaved, library=library)


def _fit(query: Query, passages: list[Passage], max_chars: int | None) -> None:
    """Share the room evenly, with what short passages leave going to the longer ones."""
    chars, lines = max_chars or _DEFAULT_CHARS, max_chars or _DEFAULT_LINES
    passages.sort(key=lambda passage: len(passage.text or ""))
    for position, passage in enumerate(passages):
        left, whole = len(passages) - position, passage.text or ""
        share = max(1, chars // left)
        rows = whole[: share + 1].split("\n")
        kept = (rows[:-1] if len(whole) > share else rows)[: max(1, lines // left)]
        text = "\n".join(kept) if kept else whole[:share]
        if text != whole:
            _cut(query, passage, text, len(kept))
        chars, lines = chars - len(text), lines - max(1, len(kept))


def _cut(query: Query, passage: Passage, text: str, whole_rows: int) -> None:
    """Stop at the end of one of the file's lines, unless even the first is too long."""
    rows = (passage.text or "").split("\n")
    lines = [row.line for row in query.source(passage.path).rows(passage.line, passage.end_line)]
    next_line = lines[whole_rows]
    kept = lines.index(next_line)
    passage.cut_end_line, passage.end_line = passage.end_line, next_line - bool(kept)
    passage.text = "\n".join(rows[:kept]) if kept else text
    passage.cut_line_chars = 0 if kept else len("\n".join(rows[: lines.count(next_line)]))
