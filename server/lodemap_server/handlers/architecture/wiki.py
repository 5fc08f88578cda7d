"""Gather what the pages tell, in the daemon, and find the pages that tell of some files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from urllib.parse import quote, unquote

from lodemap_index.api.architecture import UseGraph, add_links, is_wiki_page, program_files
from lodemap_index.api.files import WIKI_FOLDER
from lodemap_index.api.navigation import outermost
from lodemap_index.api.types import Architecture
from lodemap_index.api.workspace import Query
from lodemap_memory.secrets import secret_in
from lodemap_server.api.wiki import Pages, PagesRequest
from lodemap_server.handlers.architecture.lens import current_architecture
from lodemap_server.handlers.architecture.wiki_pages import (
    FILES_HEADING,
    WikiInputs,
    Writer,
    basis_of,
)
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes import automatic
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.storage import wiki_folder
from lodemap_server.storage.notes.store import refusing
from lodemap_server.storage.wiki_folder import NOTES_HEADING

_LONGEST_NOTE = 400
_MOST_CITED = 2


@refusing()
def pages(call: Call, request: PagesRequest) -> Pages:
    query, snapshot = call.side_query, call.query.snapshot
    if request.if_enabled and not snapshot.settings.wiki:
        return Pages(folder="", pages={})
    place = request.folder or wiki_folder.inside(
        snapshot.root, snapshot.settings.wiki or WIKI_FOLDER
    )
    architecture, context = current_architecture(call)[0], NoteContext(call)
    to_root = wiki_folder.way(place, snapshot.root)
    notes = _notes(context, [file.path for file in architecture.files])
    inputs = WikiInputs(
        snapshot,
        architecture,
        to_root,
        _summaries(query, architecture),
        _tests(call, architecture),
        notes,
    )
    has_own_notes = any(note.scope == "project" for note in context.visible.notes)
    return Pages(folder=place, pages=Writer(inputs).pages(), has_own_notes=has_own_notes)


def _summaries(query: Query, architecture: Architecture) -> dict[tuple[str, int], str]:
    found = {}
    for path in {spot.path for spot in architecture.symbols}:
        language = query.snapshot.language(path)
        for symbol in outermost(query, path) if language else ():
            if symbol.doc and language:
                doc = language.clean_doc(query.source(path).text(*symbol.doc)).partition("\n\n")[0]
                found[path, symbol.line] = re.split(r"(?<=[a-z]\.) ", " ".join(doc.split()))[0]
    return found


def _tests(call: Call, architecture: Architecture) -> dict[str, Counter[str]]:
    linked = UseGraph([file.path for file in architecture.files])
    tests = sorted(set(program_files(call.side_query)) - set(linked.paths))
    add_links(call.side_query, linked, tests, call.report)
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for node, users in linked.users.items():
        found[node.path].update(users)
    return found


def _notes(context: NoteContext, paths: list[str]) -> dict[str, list[str]]:
    """Pages may be committed, so they hold only what is about the project and meant to last."""
    found = defaultdict(list)
    placed = automatic.in_files(context, set(paths))
    for note, place in sorted(placed, key=lambda p: (p[1].line, p[0].created, p[0].text)):
        if (
            note.scope in ("project", "team")
            and note.kind != "working"
            and not secret_in(note.prose)
        ):
            shown = context.shown(note, _LONGEST_NOTE)
            marks = [f"stale, as {shown.why}"] if shown.state == "stale" else []
            if note.source:
                marks.append("from the repository")
            head = f"{note.kind} on {place.name or place.path}"
            if marks:
                head += f" ({'; '.join(marks)})"
            found[place.path].append(f"{head}: {shown.text}")
    return found


def citations(query: Query, paths: Sequence[str]) -> dict[str, bool]:
    """The pages that list the first of some files, each with whether its files have changed."""
    snapshot = query.snapshot
    if not snapshot.settings.wiki or not paths:
        return {}
    start, found = f"{snapshot.settings.wiki}/", {}
    to_root = "../" * start.count("/")
    for page in [p for p in snapshot.code if p.startswith(start) and is_wiki_page(snapshot, p)]:
        text = snapshot.text(page)
        listed = text.partition(FILES_HEADING)[2].partition(NOTES_HEADING)[0]
        if f"]({quote(to_root + paths[0])})" in listed:
            files = [
                unquote(a).removeprefix(to_root) for a in re.findall(r"(?m)\]\((\S+)\)$", listed)
            ]
            found[page] = basis_of(snapshot, files) not in text.partition("\n")[0]
    return dict(list(found.items())[-_MOST_CITED:])
