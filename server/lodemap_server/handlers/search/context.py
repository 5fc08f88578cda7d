"""Handle `context`: gather the code for a question, and fit it into the budget."""

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import paths
from lodemap_index.api.relations import Node
from lodemap_index.api.search import LONGEST_REPORT, Gathered, gather
from lodemap_index.api.types import FUNCTION_KINDS
from lodemap_server.api.context import CONTEXT, Bundle, CodeBody, ContextRequest
from lodemap_server.api.style import Style
from lodemap_server.handlers.architecture.wiki import citations
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import read_log
from lodemap_server.handlers.navigation.graph import row_of
from lodemap_server.handlers.notes.automatic import on_code
from lodemap_server.handlers.search.bodies import body_of

_LIST_SHARE, _FIRST_SHARE, _LATER_SHARE = 0.3, 0.4, 0.2
"""Of the budget, the most for the signatures and links, the first body, and each later one."""
_MOST_BODIES = {"lookup": 2, "flow": 4, "bug": 5, "change": 4}
_MOST_FOR_A_REPORT = 6
_SHORTEST_CUT = 8
_SMALL_TYPE = 15


def context(call: Call, request: ContextRequest) -> Bundle:
    bundle = bundled(call, gathered(call, request), request.max_chars)
    shown = [
        read_log.Shown(b.path, b.line, b.end_line, b.cut_end_line, lacks_start=bool(b.cut_line))
        for b in bundle.bodies
    ]
    read_log.note_shown(call, call.query, shown)
    return bundle


def gathered(call: Call, request: ContextRequest) -> Gathered:
    query, text = call.query, request.query
    if not text.strip() or len(text) > LONGEST_REPORT:
        raise Refusal(
            f"the query {quoted(text)} must be a question of 1 to {LONGEST_REPORT} characters"
        )
    active = {
        path for given in request.active_files[:100] if (path := paths.existing(query, given))
    }
    if unknown := [
        given for given in request.active_files[:100] if paths.existing(query, given) is None
    ]:
        call.warnings.append(
            f"{len(unknown)} of active_files not indexed, such as {quoted(unknown[0])}"
        )
    call.mention_missing_runtime()
    return gather(call.workspace.search_index, query, text, active | call.open_files)


def bundled(call: Call, found: Gathered, budget: int) -> Bundle:
    """Notes get up to a quarter of the budget, and the code is fitted again around them."""

    bundle = _Fitter(call, found, budget).fitted()
    notes, more = on_code(call, list(CONTEXT.shows(bundle)))
    noted = Bundle(purpose="", bodies=[], signatures=[], notes=notes, more_notes=more)
    bare = len(CONTEXT.text(Bundle(purpose="", bodies=[], signatures=[]), Style()))
    while (size := len(CONTEXT.text(noted, Style())) - bare) > budget / 4 and noted.notes:
        noted.notes.pop()
        noted.more_notes += 1
    call.annotate(bundle)
    if len(CONTEXT.text(bundle, Style())) + size > budget:
        bundle = _Fitter(call, found, budget - size).fitted()
    bundle.notes, bundle.more_notes = noted.notes, noted.more_notes
    return bundle


def _cited(call: Call, found: Gathered) -> dict[str, bool]:
    if not call.query.snapshot.settings.wiki or found.purpose == "lookup":
        return {}

    return citations(call.query, [node.path for node in found.nodes])


class _Fitter:
    """Builds the bundle, and measures it as it will be sent."""

    def __init__(self, call: Call, found: Gathered, budget: int) -> None:
        self._call, self._query, self._found, self._budget = call, call.query, found, budget
        self._listed = {node: node.declaration(call.query) for node in found.nodes}
        self._bodies: dict[Node, CodeBody] = {}
        self._has_links = True
        self._cited = _cited(call, found)

    def fitted(self) -> Bundle:
        while len(self._listed) > 1 and self._size() > _LIST_SHARE * self._budget:
            self._listed.popitem()
        self._has_links = self._size() <= self._budget
        if self._size() > self._budget:
            self._listed.clear()
        most = _MOST_FOR_A_REPORT if self._found.is_report else _MOST_BODIES[self._found.purpose]
        for node in [node for node in self._listed if node in self._found.strong]:
            if len(self._bodies) < most:
                self._expand(node)
        bundle = self._bundle()
        if self._size() > self._budget:
            raise Refusal(f"max_chars cannot hold even the notices; give {self._size()} or more")
        return bundle

    def _expand(self, node: Node) -> None:
        symbol, source = node.symbol(self._query), self._query.source(node.path)
        first = source.line_of(symbol.start) if symbol else 1
        last = symbol.end_line if symbol else self._listed[node].end_line
        is_alone = self._found.strong & self._listed.keys() == {node}
        share = 1 if is_alone else _LATER_SHARE if self._bodies else _FIRST_SHARE
        share = share if symbol else _LATER_SHARE
        room = min(self._budget - self._size() - 120, share * self._budget)
        # A stretch of a function says much; that of a long class, little that its methods do not.
        is_text = symbol is None or symbol.kind in (*FUNCTION_KINDS, "constructor", "section")
        name, terms = self._listed[node].name, self._found.terms if is_text else {}
        body = body_of(self._query, node.path, name, (first, last), room, terms)
        count = body.end_line - body.line + 1
        may_cut = count >= _SHORTEST_CUT and (is_text or self._found.purpose == "lookup")
        is_bulky = not is_text and last - first >= _SMALL_TYPE and self._bodies
        is_given = any(
            held.path == node.path and held.line <= body.end_line and body.line <= held.end_line
            for held in self._bodies.values()
        )
        if (may_cut or not body.cut_end_line) and not is_bulky and not is_given:
            self._bodies[node] = body
            if self._size() > self._budget:
                del self._bodies[node]

    def _size(self) -> int:
        return len(CONTEXT.text(self._bundle(), Style()))

    def _bundle(self) -> Bundle:
        found, listed = self._found, self._listed
        rest = [declared for node, declared in listed.items() if node not in self._bodies]
        files = list(dict.fromkeys(node.path for node in listed))
        bundle = Bundle(
            purpose=found.purpose,
            bodies=list(self._bodies.values()),
            signatures=sorted(rest, key=lambda declared: files.index(declared.path)),
            left_out=found.left_out + len(found.nodes) - len(listed),
            unsure=found.is_unsure and bool(listed),
        )
        if self._has_links and listed:
            bundle.calls = [
                (listed[a].name, listed[b].name)
                for a, b in found.calls
                if a in listed and b in listed
            ]
            bundle.imports = [pair for pair in found.imports if set(pair) <= set(files)]
            bundle.wiki = [page for page, is_stale in self._cited.items() if not is_stale]
            bundle.stale_wiki = [page for page, is_stale in self._cited.items() if is_stale]
            if found.lists_users:
                bundle.users_of = listed[found.nodes[0]].name
                bundle.users = [row_of(self._query, node, 1) for node in found.users]
                bundle.users_total, bundle.possible_users = found.users_total, found.possible_users
        self._call.annotate(bundle)
        return bundle
