"""What a diff, or a question about some targets, touches in each file."""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lodemap_index.api import paths, relations, targets
from lodemap_index.api.files import BY_DIALECT, digest_of, read_bytes
from lodemap_index.api.navigation import Use, of_declarations, wired
from lodemap_index.api.relations import Node
from lodemap_index.api.syntax import CodeLines, code_of
from lodemap_index.api.text import NotText, Source, decode
from lodemap_index.api.types import Outline, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.navigation.start_node import Ambiguous
from lodemap_server.handlers.testing import alignment, git_diff
from lodemap_server.handlers.testing.alignment import Alignment, Hunk
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_verify import ids

_MOST_CANDIDATES = 10
_NOT_THE_USERS = ("ignored", "vendor or build", "nested repository")
_PATH_IN_STRING = re.compile(rb"""["'`][\w{}<>:-]{0,80}/""")
_WORD = re.compile(rb"[\w$]+")


@dataclass
class Change:
    path: str
    state: Literal["modified", "added", "deleted", "asked"]
    added: int = 0
    removed: int = 0
    is_code: bool = False
    is_whole: bool = False
    """Whether there is nothing to say of its parts."""
    base: bytes = b""
    """The old text's digest."""
    diff: Alignment | None = None
    edits: list[tuple[Node, Hunk]] = field(default_factory=list)
    """Inside functions' bodies. A question has only new lines."""
    declared: list[Node] = field(default_factory=list)
    """The symbols that are touched outside any body, or asked about as a whole."""
    gone: list[tuple[str, Symbol]] = field(default_factory=list)
    """Each removed symbol, after its qualified name."""
    routes: list[int] = field(default_factory=list)
    """Those whose declarations are touched, as are those of handlers that are written in line."""
    stranded: dict[str, list[Use]] = field(default_factory=dict)
    """The requests to each route that is no longer where it was. One change has them all."""
    imports: Literal["", "added", "changed"] = ""
    loading: str = ""
    """Why whatever loads the file may be affected."""

    @property
    def nodes(self) -> list[Node]:
        touched = [*self.declared, *[node for node, _ in self.edits]]
        return sorted({node for node in touched if node != Node(self.path)})

    @property
    def is_inert(self) -> bool:
        touched = self.edits or self.declared or self.gone or self.imports or self.loading
        return self.is_code and not touched and not self.is_whole


def current_code(query: Query, path: str) -> CodeLines:
    return code_of(query.snapshot.source(path).data, query.snapshot.entries[path].dialect)


def _symbol_at(outline: Outline, source: Source, line: int) -> Symbol | None:
    text = source.line(line)
    ends = len(text) - len(text.lstrip()) + 1, max(1, len(text.rstrip(" \t;,")))
    first, last = (outline.around(source.offset(line, column)) for column in ends)
    # A symbol may start after its keyword, as one of several in a declaration does.
    return last if last and last.line == line and (not first or first.line != line) else first


def node_at(query: Query, path: str, line: int) -> Node:
    outline = query.outline(path)
    symbol = _symbol_at(outline, query.snapshot.source(path), line)
    return Node(path, outline.number_of(symbol)) if symbol else Node(path)


def of_diff(call: Call, layout: ProjectLayout, base: str) -> list[Change]:
    query = call.query
    snapshot, found, old_texts = query.snapshot, [], {}
    for difference in git_diff.since(snapshot.root, base):
        path = difference.path
        skipped = snapshot.why_skipped(path)
        if not difference.is_tracked and (
            layout.is_output(path) or (skipped and skipped[1].cause in _NOT_THE_USERS)
        ):
            continue
        if compared := _compared(query, difference):
            found.append(compared[0])
            old_texts[path] = compared[1]
    code = {change.path: change for change in found if change.is_code}
    earlier = snapshot.with_buffers({path: old_texts[path] for path in code if old_texts[path]})
    before = call.query_of(earlier)
    before.deadline = query.deadline
    for path in query.in_time(list(code)):
        _classify(code[path], query, before, old_texts[path])
        code[path].is_whole = False
    if moving := [change for change in code.values() if _may_move_routes(query, change)]:
        moving[0].stranded = wired.stranded_requests(query, before)
    query.shown.update(change.path for change in found)
    return found


def _may_move_routes(query: Query, change: Change) -> bool:
    """It takes a second table of routes to tell, so only a likely change is asked about."""
    if (diff := change.diff) is None:
        return False
    lines = b"\n".join(diff.old.rows[line] for hunk in diff.hunks for line in hunk.old)
    is_outside_bodies = change.routes or change.loading or change.declared or change.gone
    return bool(_PATH_IN_STRING.search(lines)) or bool(
        is_outside_bodies and wired.declares_routes(query, change.path)
    )


def _compared(query: Query, difference: git_diff.Difference) -> tuple[Change, bytes] | None:
    snapshot, path = query.snapshot, difference.path
    whole = os.path.join(snapshot.root, path)
    exists = os.path.lexists(whole)
    if not exists and not difference.blob:
        return None
    state: Literal["modified", "added", "deleted"] = (
        "added" if not difference.blob else "modified" if exists else "deleted"
    )
    change = Change(os.fsencode(path).decode(errors="replace"), state, is_whole=True)
    if exists and path not in snapshot.entries:
        with contextlib.suppress(OSError):
            now = os.fsencode(os.readlink(whole)) if os.path.islink(whole) else read_bytes(whole)[1]
            if difference.old is not None and now == difference.old:
                return None
        return change, b""
    try:
        old = decode(difference.old or b"")
    except NotText:
        return change, b""
    new = snapshot.source(path).saved if exists else b""
    if old == new and state == "modified":
        return None
    change.added, change.removed = alignment.counts(old, new)
    language = BY_DIALECT.get(snapshot.settings.dialect(path, new or old))
    # Tests run a notebook by opening it, as they do any data file.
    change.is_code = language is not None and language.is_program and not path.endswith(".ipynb")
    change.base = digest_of(old)
    return change, old


def _classify(change: Change, query: Query, before: Query, old_text: bytes) -> None:
    path = change.path
    if change.state == "deleted":
        outline = before.outline(path) if old_text else None
        if outline is not None:
            change.gone = [(s.name, s) for s in outline.symbols if outline.parent(s) is None]
        return
    outline, new = query.outline(path), current_code(query, path)
    old = code_of(old_text, query.snapshot.entries[path].dialect)
    change.diff = alignment.aligned(old, new)
    if change.diff.hunks and outline.problem and not (old_text and before.outline(path).problem):
        change.loading = f"has a {outline.problem}" if "syntax" in outline.problem else "is unread"
    surviving = {outline.qualified(s): Node(path, n) for n, s in enumerate(outline.symbols)}
    for hunk in change.diff.hunks:
        _touch(change, query, hunk)
        for line in hunk.old:
            was = _symbol_at(before.outline(path), Source(old_text), line)
            name = before.outline(path).qualified(was) if was else ""
            if was is None:
                _touch_top_level(change, old, line, is_additive=_only_adds(change.diff, hunk))
            elif name not in surviving:
                if (name, was) not in change.gone:
                    change.gone.append((name, was))
            elif old.function(line) is None:
                if not _has(query, change, name):
                    change.declared.append(surviving[name])
            elif not any(each is hunk for _, each in change.edits):
                change.edits.append((surviving[name], hunk))
    change.declared = list(dict.fromkeys(change.declared))


def _has(query: Query, change: Change, name: str) -> bool:
    """Of overloads, the one that the new lines are in stands for the name."""
    outline = query.outline(change.path)
    return any(outline.qualified(outline.symbols[node.number]) == name for node in change.declared)


def _only_adds(diff: Alignment, hunk: Hunk) -> bool:
    words = [
        {word for line in lines for word in _WORD.findall(code.rows[line])}
        for code, lines in ((diff.old, hunk.old), (diff.new, hunk.new))
    ]
    return words[0] <= words[1]


def _touch(change: Change, query: Query, hunk: Hunk) -> None:
    code, edited = current_code(query, change.path), {}
    for line in hunk.new:
        node = node_at(query, change.path, line)
        change.routes += _routes_on(query, change.path, line)
        if node == Node(change.path):
            _touch_top_level(change, code, line, is_additive=True)
        elif code.function(line):
            edited[node] = hunk
        elif node not in change.declared[-1:]:
            change.declared.append(node)
    change.edits += edited.items()


def _routes_on(query: Query, path: str, line: int) -> list[int]:
    source = query.snapshot.source(path)
    end = source.offset(line, len(source.line(line).rstrip(" \t;,)}")))
    return [node.route for node in relations.routes_around(query, path, end)]


def _touch_top_level(change: Change, code: CodeLines, line: int, is_additive: bool) -> None:
    if line in code.imports or re.match(rb"(package|namespace|(pub )?mod) |\}$", code.rows[line]):
        change.imports = change.imports or "added" if is_additive else "changed"
    elif line in code.script:
        change.edits.append((Node(change.path), Hunk([], [], line)))
    else:
        change.loading = change.loading or "runs code as it is loaded"


def of_targets(query: Query, layout: ProjectLayout, given: Sequence[str]) -> list[Change]:
    """Raises Ambiguous."""
    found: dict[str, Change] = {}

    def change_of(path: str) -> Change:
        return found.setdefault(path, Change(path, "asked", is_code=layout.is_code(path)))

    for text in given:
        if paths.existing(query, text) is None and paths.existing(query, ids.file_of(text)):
            text = f"{ids.file_of(text)}#{'.'.join(ids.names_of(ids.without_parameters(text)))}"
        match target := targets.parse(query, text):
            case targets.Whole(place):
                for path in _files(query, place):
                    change_of(path).is_whole = True
            case targets.Lines(path, first, last) if not layout.is_code(path):
                change_of(path).is_whole = True
            case targets.Lines(path, first, last):
                rows = current_code(query, path).rows
                lines = [line for line in range(first, (last or first) + 1) if line in rows]
                _touch(change_of(path), query, Hunk([], lines, first))
            case _:
                for node in _nodes(query, text, target):
                    change = change_of(node.path)
                    change.is_whole |= node == Node(node.path)
                    if node != Node(node.path):
                        change.declared.append(node)
    query.shown.update(found)
    return list(found.values())


def _files(query: Query, place: str) -> Iterable[str]:
    return (p for p in query.snapshot.ordered if not place or f"{p}/".startswith(f"{place}/"))


def _nodes(query: Query, text: str, target: targets.Target) -> list[Node]:
    if isinstance(target, targets.Named):
        found = targets.by_name(query, target)
        if len(things := targets.things_of(query, found)) == 1:
            return [
                Node(path, query.outline(path).number_of(symbol)) if symbol else Node(path)
                for path, symbol in found
            ]
    else:
        things = targets.subject_of(query, text).things
    if things[1:]:
        every = of_declarations(query, [thing[0] for thing in things])
        raise Ambiguous(every[:_MOST_CANDIDATES], len(every))
    nodes = [node for thing in things if (node := relations.node_of(query, thing[0]))]
    if not nodes and isinstance(target, targets.Point):  # A local, or a library's name.
        return [relations.holder_of(query, target.path, target.offset)]
    return nodes
