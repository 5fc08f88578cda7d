"""Handle `search`: by name, by intent, by text or by regex."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import libraries, navigation, paths
from lodemap_index.api.relations import Node
from lodemap_index.api.search import (
    LONGEST_REPORT,
    is_regex,
    line_finder,
    matching_lines,
    read_report,
    search_by_intent,
    search_symbols,
)
from lodemap_index.api.types import Declaration, shortened
from lodemap_index.api.workspace import Query
from lodemap_server.api.paging import Page
from lodemap_server.api.search import SearchHit, SearchHits, SearchRequest
from lodemap_server.handlers.call import Call

_NAME_LIKE = re.compile(r"[\w$#*]+(?:(?:\.|::)[\w$#*]+)*")
_PROSE = re.compile(r"[^\s=(){}\[\]<>;|\\*^$\"]+(?: +[^\s=(){}\[\]<>;|\\*^$\"]+)+")
_DECLARING = re.compile(
    r"(?:def|fn|func|function|class|struct|interface|import|from|new|raise|throw) \S+$"
)
_ASKING = re.compile(r"(?i)(?:how|where|what|which|why|when|who)\b")
_SOME_WORDS = re.compile(r"(?:\b[A-Za-z]{2,40} ){3}[A-Za-z]{2}")
"""Code seldom has four in a row, and the title of a report mostly does."""
_REGEX_LIKE = re.compile(r"\\[bwsd(.]|\.[*+]|\||^\^|\$$")
_LONGEST_QUERY = 2000
_BY_INTENT = 10
_LONGEST_LINE = 160
_LEAD = 60


def search(call: Call, request: SearchRequest) -> SearchHits:
    query, page, text = call.query, Page(request.cursor, request.limit or 20), request.query
    is_route = request.kind == "route" and request.mode != "intent"
    by_name = (
        is_route
        or request.mode == "symbol"
        or (request.mode == "auto" and request.kind is not None and " " not in text.strip())
    )
    if not (text.strip() if request.mode not in ("text", "regex") else text):
        raise Refusal("the query is empty; give a name or some text, or * for every symbol")
    longest = LONGEST_REPORT if request.mode in ("auto", "intent") else _LONGEST_QUERY
    if len(text) > longest:
        raise Refusal(f"the query {quoted(text)} is over {longest} characters; give a part of it")
    if request.kind is not None and request.mode in ("text", "regex"):
        raise Refusal(f"`kind` selects symbols, not lines; leave it out in mode {request.mode}")
    if len(text) > _LONGEST_QUERY:  # Only a report is so long.
        request, by_name = replace(request, mode="intent"), False
    modes = _modes(text) if request.mode == "auto" and request.kind is None else [request.mode]
    if request.mode == "auto" and navigation.route_targets.routes_fitting(query, text):
        modes = ["symbol"]
    elif (
        request.mode == "auto"
        and text.startswith("/")
        and _routes(query, request, query.snapshot.code)
    ):
        # A part of a route's path may be written nowhere. With a parameter, it means the route.
        modes = ["symbol"] if "{" in text else [*modes, "symbol"]
    modes = ["symbol"] if by_name else ["intent"] if request.kind else modes
    if request.library:
        query, library = libraries.searchable(query, request.library)
        within, modes = _inside_library(request.path), [m for m in modes if m != "intent"]
        if not modes:
            raise Refusal("a library is not searched by intent; give a name, a text or a regex")
    else:
        within, library = paths.selector(query, request.path), None
    for mode in modes:
        if mode == "symbol":
            code = query.snapshot.code
            answer = _symbols(
                query, request, list(filter(within, code)) if request.path else code, page
            )
        elif mode == "intent":
            answer = _by_intent(call, request, within, page)
        else:
            answer = _lines(
                query, request, list(filter(within, query.snapshot.ordered)), page, mode
            )
        if answer.total:
            break
    answer.cursor, answer.library = page.close(answer.total, call.warnings), library
    return answer


def _inside_library(given: str) -> Callable[[str], bool]:
    """Few know where a library lies, so any part of its files' paths will do."""
    return lambda path: fnmatchcase(f"{path}/", f"*/{given.strip('/') or '*'}/*")


def _modes(text: str) -> list[str]:
    """The modes to try, until one finds something."""
    if _NAME_LIKE.fullmatch(text.strip()):
        return ["symbol", "text"]
    if "\n" in text:
        return ["intent"]
    if _PROSE.fullmatch(text.strip()) and not _DECLARING.match(text):
        # A sentence that occurs as it stands is a message that someone has seen.
        is_sentence = len(text.split()) > 3 and not _ASKING.match(text)
        return ["text", "intent"] if is_sentence else ["intent", "text"]
    if _REGEX_LIKE.search(text) and is_regex(text):
        return ["text", "regex"]
    return ["text", "intent"] if _SOME_WORDS.search(text) else ["text"]


def _by_intent(
    call: Call, request: SearchRequest, within: Callable[[str], bool], page: Page
) -> SearchHits:
    query = call.query
    call.mention_missing_runtime()
    page.stop = page.start + (request.limit or _BY_INTENT)
    report = read_report(request.query)
    ranking = search_by_intent(call.workspace.search_index, query, report, within)
    nodes = [Node(each.path, each.symbol) for each in ranking.chunks]
    if request.kind is not None:
        nodes = [
            node for node in nodes if (symbol := node.symbol(query)) and symbol.kind == request.kind
        ]
    hits = [_hit(node.declaration(query)) for node in nodes[page.start : page.stop]]
    return SearchHits(hits=hits, total=len(nodes), mode="intent", unsure=ranking.is_unsure)


def _hit(d: Declaration) -> SearchHit:
    return SearchHit(
        d.path, d.line, d.column, d.end_column, d.name, d.kind, d.end_line, d.signature
    )


def _symbols(query: Query, request: SearchRequest, code: Sequence[str], page: Page) -> SearchHits:
    query.sought.add(request.query.strip().rpartition(".")[2].strip("*"))
    routes, found = _routes(query, request, code), []
    if request.kind != "route" and not routes:
        found = search_symbols(query, request.query.strip(), code, request.kind)
    shown = [navigation.of_symbol(query, *each) for each in found[page.start : page.stop]]
    describe = navigation.route_targets.declaration_of
    shown += [describe(query, number) for number in routes[page.start : page.stop]]
    return SearchHits(hits=list(map(_hit, shown)), total=len(found or routes), mode="symbol")


def _routes(query: Query, request: SearchRequest, code: Sequence[str]) -> list[int]:
    if request.library or (request.kind != "route" and (request.kind or "/" not in request.query)):
        return []
    routes, within = navigation.route_targets, set(code)
    found = routes.search_routes(query, request.query)
    return [n for n in found if not request.path or routes.route_at(query, n).place.path in within]


def _lines(
    query: Query, request: SearchRequest, files: Sequence[str], page: Page, mode: str
) -> SearchHits:
    find = line_finder(request.query, mode == "regex", request.ignore_case)
    hits, total, matched = [], 0, set()
    for path, start, end in matching_lines(query, find, files):
        if page.start <= total < page.stop:
            hits.append(_line_hit(query, path, start, end))
        total += 1
        matched.add(path)
    return SearchHits(
        hits=hits, total=total, mode=mode, files=len(matched), highlight=request.highlight
    )


def _line_hit(query: Query, path: str, start: int, end: int) -> SearchHit:
    source, place = query.source(path), navigation.located(query, path, start, end)
    before = source.text(source.line_around(start)[0], start).lstrip()
    found = shortened(source.text(start, end), _LONGEST_LINE)
    after = source.text(end, source.line_around(start)[1]).rstrip()
    if len(before) > _LEAD and len(before + found + after) > _LONGEST_LINE:
        before = f"…{before[-_LEAD:]}"
    after = shortened(after, max(20, _LONGEST_LINE - len(before + found)))
    return SearchHit(*place, text=before + found + after, match=(len(before), len(before + found)))
